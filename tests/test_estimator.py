import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from cctree import NO_CLUSTER, CCTree, InputError, Schema
from cctree.samples import LABEL, sample_path

# The root splits on colour, and only "blue" goes on to split on size.
SHAPES = pd.DataFrame(
    [["blue", "big"], ["blue", "tiny"], ["green", "big"], ["red", "big"]],
    columns=["colour", "size"],
)


def fitted(X=SHAPES, **options):
    return CCTree(min_size=2, purity=0, **options).fit(X)


@pytest.fixture(scope="module")
def votes():
    return pd.read_csv(sample_path("votes"), dtype=str)


def test_grows_the_reference_tree(votes):
    X = votes.drop(columns=LABEL)
    model = CCTree()
    labels = model.fit_predict(X)
    assert (len(model.tree_), model.tree_.sizes[0]) == (82, len(X))
    assert np.array_equal(labels, model.predict(X))
    assert (list(model.feature_names_in_), model.n_features_in_) == (list(X), 16)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.to_numpy,
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.astype("category"),
        lambda frame: frame.set_axis([7, 7, 3, 1]),
        lambda frame: frame.apply(lambda column: pd.factorize(column)[0]).to_numpy(),
    ],
)
def test_every_form_of_a_table_gives_the_same_labels(convert):
    model = fitted(convert(SHAPES))
    assert model.labels_.tolist() == model.predict(convert(SHAPES)).tolist() == [0, 1, 2, 3]


def test_a_dask_frame_gets_labels():
    dask = pytest.importorskip("dask.dataframe")
    assert fitted(dask.from_pandas(SHAPES, npartitions=2)).labels_.tolist() == [0, 1, 2, 3]


def test_an_unseen_value_matters_only_on_the_path():
    rows = [["pink", "big"], ["blue", "huge"], ["blue", None], ["red", "huge"]]
    assert fitted().predict(rows).tolist() == [NO_CLUSTER] * 3 + [3]


def test_a_missing_number_does_not_change_the_others():
    model = fitted(pd.DataFrame({"doors": [2, 4, 4]}))
    assert model.predict(pd.DataFrame({"doors": [4, np.nan, 2]})).tolist() == [1, NO_CLUSTER, 0]


def test_frames_match_by_name():
    shuffled = SHAPES[["size", "colour"]].rename(columns=str.upper).assign(other="x")
    assert fitted().predict(shuffled).tolist() == [0, 1, 2, 3]
    assert fitted().predict(SHAPES[:0]).tolist() == []
    with pytest.raises(InputError, match="size"):
        fitted().predict(SHAPES[["colour"]])


def test_arrays_match_the_columns_seen_in_fit_whatever_the_schema_says():
    model = fitted(schema=Schema.of({"size": ["tiny", "big"], "colour": ["red", "green", "blue"]}))
    assert model.predict(SHAPES.to_numpy()).tolist() == model.labels_.tolist() == [3, 2, 1, 0]
    with pytest.raises(InputError, match="expecting 2 features"):
        model.predict([["red"]])


def test_refitting_on_an_array_forgets_the_names():
    assert not hasattr(fitted().fit(SHAPES.to_numpy()), "feature_names_in_")


def test_clones_and_pickles():
    model = fitted(schema=fitted().tree_.schema)
    assert is_clusterer(model)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(SHAPES)
    assert pickle.loads(pickle.dumps(model)).predict(SHAPES).tolist() == [0, 1, 2, 3]


def test_ends_a_pipeline():
    X = np.random.default_rng(0).normal(size=(200, 2))
    pipeline = make_pipeline(KBinsDiscretizer(3, encode="ordinal", strategy="uniform"), CCTree())
    labels = pipeline.fit_predict(X)
    assert len(set(labels)) > 3
    assert np.array_equal(labels, pipeline.predict(X))


def test_takes_part_in_a_grid_search(votes):
    grid = {"min_size": np.array([1000, 50]), "purity": np.array([0.3], np.float32)}
    search = GridSearchCV(CCTree(), grid, scoring="homogeneity_score", cv=2, error_score="raise")
    assert search.fit(votes.drop(columns=LABEL), votes[LABEL]).best_params_["min_size"] == 50


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (CCTree(min_size=0.5), SHAPES, "min_size"),
        (CCTree(schema={"colour": ["red"]}), SHAPES, "Schema.of"),
        (CCTree(), ["red", "blue"], "2-D"),
        (CCTree(), SHAPES[:0], "no rows"),
        (CCTree(), np.random.default_rng(0).normal(size=(99, 1)), "measurement"),
    ],
)
def test_refuses(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)
