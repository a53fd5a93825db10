"""CCTree as a scikit-learn estimator, for one table in the clear."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from cctree.api import fit_jointly
from cctree.clusters.fit import explained_variance
from cctree.criterion import Thresholds
from cctree.drafting import Routine
from cctree.schema import Schema
from cctree.tables import encoder, read_table
from cctree.tables.frames import as_frame
from protocols.arrays import Integers
from protocols.errors import InputError


class CCTree(ClusterMixin, BaseEstimator):
    """Clusters rows by a tree of rules: `n_clusters` segments, or else the papers' tree.

    Parameters
    ----------
    min_size : in the papers' tree, a node with fewer rows is a leaf. With `n_clusters`, no leaf has
        fewer.
    purity : in the papers' tree, a node whose mean entropy is at most this many bits is a leaf.
    schema : the attributes and their values, or a file of them. By default, those of the table,
        with amounts and dates cut into bins, and identifiers left out.
    n_clusters : how many clusters to find, if the data allow it.
    epsilon : with `n_clusters`, makes the tree, sizes and profiles differentially private.
    describe, columns, ignore, bins, keep, merge, separator, max_rows : as for `fit_jointly`.

    Attributes
    ----------
    tree_ : the `Tree`, with sizes.
    labels_ : each row's cluster. In the papers' tree, empty clusters leave gaps.
    notes_ : what was done with the columns, and any caution. `fit` also warns of these.
    n_features_in_ : the number of columns.
    feature_names_in_ : their names, if they are all strings.
    """

    def __init__(
        self,
        min_size: int = Thresholds.min_size,
        purity: float = Thresholds.purity,
        schema: Schema | str | Path | None = None,
        *,
        n_clusters: int | None = None,
        epsilon: float | None = None,
        describe: Sequence[str] = (),
        columns: Sequence[str] | None = None,
        ignore: Sequence[str] = (),
        bins: Mapping[str, Sequence[float | str]] | None = None,
        keep: Sequence[str] = (),
        merge: Sequence[str] = (),
        separator: str | None = None,
        max_rows: int | None = None,
    ) -> None:
        self.min_size = min_size
        self.purity = purity
        self.schema = schema
        self.n_clusters = n_clusters
        self.epsilon = epsilon
        self.describe = describe
        self.columns = columns
        self.ignore = ignore
        self.bins = bins
        self.keep = keep
        self.merge = merge
        self.separator = separator
        self.max_rows = max_rows

    def fit(self, X: Any, y: Any = None) -> Self:
        """Grow the tree of a data frame, a 2-D array or a file."""
        X, self._columns = _with_columns(X)
        outcome = fit_jointly([X], **self.get_params(deep=False))
        self.tree_, self.notes_ = outcome.tree, outcome.notes
        self._columns = self._columns or list(self.tree_.schema.names)
        self.n_features_in_ = len(self._columns)
        if all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        held = list(outcome.labels.values())  # none for a table that Dask counts
        self.labels_ = held[0].clusters if held else self.predict(X)
        if doubts := [note for note in self.notes_ if not isinstance(note, Routine)]:
            warnings.warn("\n".join(doubts), stacklevel=2)
        return self

    def predict(self, X: Any) -> Integers:
        """Each row's cluster. In the papers' tree, -1 if its path meets a value never seen.

        A frame's columns match by name, and it needs only those that the tree splits on. An array's
        match by their position during `fit`.
        """
        check_is_fitted(self)
        return np.concatenate(list(map(self.tree_.assign, self._codes(X, self.tree_.used))))

    def score(self, X: Any, y: Any = None) -> float:
        """The share of the rows' variance that their clusters explain, from 0 to 1."""
        check_is_fitted(self)
        schema = self.tree_.schema
        clustered = [index for index, attribute in enumerate(schema) if not attribute.described]
        codes = np.hstack(list(self._codes(X, clustered)))
        _, labels = np.unique(self.tree_.assign(codes), return_inverse=True)
        return explained_variance(schema, codes, labels)

    @property
    def profiles_(self) -> pd.DataFrame:
        """With `n_clusters`, each cluster's share of each value, as in `profiles.csv`."""
        check_is_fitted(self)
        if (shares := self.tree_.profiles) is None:
            raise AttributeError("Only a tree of K clusters has profiles. Set `n_clusters`.")
        values = [(a.name, value) for a in self.tree_.schema for value in a.values]
        rows = [(cluster, *value) for cluster in range(len(shares)) for value in values]
        names = ["cluster", "attribute", "value"]
        return pd.DataFrame(rows, columns=names).assign(share=shares.ravel())

    def _codes(self, X: Any, attributes: list[int]) -> Iterator[Integers]:
        """The codes of these attributes, piece by piece."""
        is_array = not hasattr(X, "columns")
        X, columns = _with_columns(X)
        numbered = bool(columns) and columns == list(range(len(columns)))
        if numbered and (is_array or hasattr(self, "feature_names_in_")):
            if len(columns) != self.n_features_in_:
                raise InputError(
                    f"X has {len(columns)} features, but CCTree is expecting {self.n_features_in_} "
                    "features as input. Give the columns that it was fitted on."
                )
            X = X.rename(columns=dict(enumerate(self._columns)))
        schema = self.tree_.schema
        names = [schema.names[index] for index in attributes]
        table = read_table(
            X, schema=schema, ignore=self.ignore, columns=names, separator=self.separator
        )
        encode = encoder(table, schema, attributes, unseen="mark", lenient=True)
        return map(encode, table.pieces())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.non_deterministic = self.epsilon is not None
        return tags


def _with_columns(X: Any) -> tuple[Any, list[Any]]:
    """An array as a frame with numbered columns, and any table's column labels; none for a file."""
    if isinstance(X, str | os.PathLike):
        return X, []
    if issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 2):  # refuses in the usual words
        check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=0)
    frame = X if hasattr(X, "dask") and hasattr(X, "columns") else as_frame(X)
    return frame, list(
        frame.column_names if hasattr(type(frame), "column_names") else frame.columns
    )
