"""CCTree as a scikit-learn estimator, for one table in the clear."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cctree.api import fit_jointly
from cctree.criterion import Thresholds
from cctree.schema import Schema
from cctree.tables import encode, read_table
from protocols.arrays import Integers
from protocols.errors import InputError


class CCTree(ClusterMixin, BaseEstimator):
    """Clusters categorical rows by splitting on the attribute of highest entropy.

    Parameters
    ----------
    min_size : a node with fewer rows is a leaf.
    purity : a node whose mean entropy is at most this many bits is a leaf.
    schema : the attributes and their values, or a file of them. By default, those of the table.

    Attributes
    ----------
    tree_ : the `Tree`, with sizes.
    labels_ : each row's cluster, numbered as in the tree. Empty clusters leave gaps.
    n_features_in_ : the number of columns.
    feature_names_in_ : their names, if they are all strings.
    """

    def __init__(
        self,
        min_size: int = Thresholds.min_size,
        purity: float = Thresholds.purity,
        schema: Schema | str | Path | None = None,
    ) -> None:
        self.min_size = min_size
        self.purity = purity
        self.schema = schema

    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the tree of a DataFrame or a 2-D array. Every cell is taken as a category."""
        outcome = fit_jointly([X], min_size=self.min_size, purity=self.purity, schema=self.schema)
        self.tree_ = outcome.tree
        columns = list(getattr(X, "columns", ()))
        self.n_features_in_ = len(columns) or len(self.tree_.schema)
        if columns and all(isinstance(name, str) for name in columns):
            self.feature_names_in_ = np.array(columns, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        held = list(outcome.labels.values())  # none for a Dask DataFrame
        self.labels_ = held[0].clusters if held else self.predict(X)
        return self

    def predict(self, X: Any) -> Integers:
        """Each row's cluster, or -1 if its path asks about a value that the schema lacks.

        A DataFrame's columns match by name, an array's by their position during `fit`.
        """
        check_is_fitted(self)
        tree = self.tree_
        table = read_table(self._named(X), schema=tree.schema)
        pieces = (encode(piece, tree.schema, unseen="mark") for piece in table.pieces())
        return np.concatenate([tree.assign(codes) for codes in pieces])

    def _named(self, X: Any) -> Any:
        """A given schema may list the columns in another order than `fit` saw."""
        cells: Any = np.array(X, object) if isinstance(X, list | tuple) else X
        if getattr(cells, "ndim", 0) != 2:
            return X
        columns = pd.Index(getattr(cells, "columns", range(cells.shape[1])))
        if not columns.equals(pd.RangeIndex(len(columns))):
            return X
        if len(columns) != self.n_features_in_:
            raise InputError(
                f"X has {len(columns)} features, but CCTree is expecting {self.n_features_in_} "
                "features as input. Give the columns that it was fitted on."
            )
        if not hasattr(self, "feature_names_in_"):
            return X
        return pd.DataFrame(cells).set_axis(self.feature_names_in_, axis="columns")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags
