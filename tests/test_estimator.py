import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.estimator_checks import check_estimator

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


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_other_libraries_frames_match_by_name(library):
    answers = {"a": list("yynn"), "b": list("nyyy")}
    model = fitted(library(answers))
    assert list(model.feature_names_in_) == ["a", "b"]
    reordered = library(dict(reversed(answers.items())))
    assert model.predict(reordered).tolist() == model.labels_.tolist() == [1, 2, 0, 0]


def test_an_array_matches_by_position_even_if_the_names_were_numbers():
    frame = pd.DataFrame([["y", "n"], ["n", "y"]], columns=[1, 0])
    model = fitted(frame)
    assert model.labels_.tolist() == model.predict(frame.to_numpy()).tolist() == [1, 0]
    assert model.predict(frame[[0, 1]]).tolist() == [1, 0]


def test_predict_needs_only_the_columns_that_the_tree_uses():
    model = CCTree(min_size=3, purity=0).fit(SHAPES)
    assert model.predict(SHAPES[["colour"]]).tolist() == [0, 0, 1, 2]
    assert CCTree().fit(SHAPES).predict(SHAPES[["size"]]).tolist() == [0] * 4


def test_k_clusters_with_their_score_and_profiles(votes):
    model = CCTree(n_clusters=3, describe=[LABEL]).fit(votes)
    X = votes.drop(columns=LABEL)
    assert set(model.labels_) == {0, 1, 2}
    assert np.array_equal(model.labels_, model.predict(X))
    one_hot = pd.get_dummies(X, dtype=float)
    within = one_hot - one_hot.groupby(model.labels_).transform("mean")
    assert model.score(X) == pytest.approx(1 - within.var().sum() / one_hot.var().sum())
    shares = model.profiles_.set_index(["attribute", "cluster", "value"])["share"]
    expected = pd.crosstab(model.labels_, votes[LABEL], normalize="index")
    assert np.allclose(shares[LABEL].unstack(), expected, atol=1e-4)
    assert not hasattr(CCTree().fit(X), "profiles_")


def test_a_score_takes_values_never_seen():
    assert fitted().score(SHAPES) == pytest.approx(1)
    assert 0 < fitted().score([["pink", "big"], ["grey", "tiny"], ["red", "big"]]) < 1


def test_epsilon_adds_noise_and_says_what_it_does_not_cover(votes):
    with pytest.warns(UserWarning, match="Epsilon does not cover"):
        models = [CCTree(n_clusters=2, epsilon=5).fit(votes) for _ in range(2)]
    assert not models[0].profiles_.equals(models[1].profiles_)


def test_amounts_are_cut_and_identifiers_left_out():
    amounts = np.random.default_rng(0).normal(size=99)
    X = np.array([[f"patient {n}" for n in range(99)], amounts], object).T
    with pytest.warns(UserWarning, match="'0'"):
        model = CCTree(n_clusters=2).fit(X)
    assert (model.tree_.schema.names, model.n_features_in_) == (("1",), 2)
    assert np.array_equal(model.predict(X), model.labels_)
    assert amounts[model.labels_ == 0].max() < amounts[model.labels_ == 1].min()


def test_a_file_is_read_with_its_separator_and_only_the_wanted_columns(tmp_path):
    (file := tmp_path / "t.csv").write_text("a:b:c\n" + "x:p:u\ny:p:v\nx:q:v\n" * 9)
    model = CCTree(1, n_clusters=2, columns=["a"], separator=":").fit(file)
    assert model.tree_.schema.names == ("a",)
    assert np.array_equal(model.predict(file), model.labels_)


@pytest.mark.filterwarnings("error")
def test_cutting_an_amount_is_noted_without_a_warning():
    assert "Cut '0' at" in CCTree(n_clusters=2).fit(np.arange(99).reshape(-1, 1) / 7).notes_[0]


@pytest.mark.filterwarnings("ignore")
def test_passes_scikit_learns_checks():
    results = check_estimator(CCTree())
    assert sum(result["status"] == "passed" for result in results) > 40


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
        (CCTree(epsilon=1), SHAPES, "n_clusters"),
    ],
)
def test_refuses(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)
