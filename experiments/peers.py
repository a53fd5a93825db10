"""Other ways to cluster one table in the clear. Each returns the rows' labels."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np
from sklearn.cluster import KMeans

from experiments.datasets import Dataset
from experiments.tasks import LeftOut
from protocols.arrays import Integers


def kmeans(data: Dataset, clusters: int, seed: int) -> Integers:
    """scikit-learn's, on the one-hot table, with ten starts."""
    one_hot = np.zeros((len(data), data.schema.columns), np.float32)
    np.put_along_axis(one_hot, data.codes.T + data.schema.offsets, 1, axis=1)
    return KMeans(clusters, n_init=10, random_state=seed).fit_predict(one_hot)


def kmodes(data: Dataset, clusters: int, seed: int) -> Integers:
    """From Cao's start, which makes no random choice."""
    model = _package("kmodes.kmodes").KModes(clusters, init="Cao", n_init=1, random_state=seed)
    return model.fit_predict(data.codes.T).astype(int)


def latent_classes(data: Dataset, clusters: int, seed: int) -> Integers:
    """StepMix's, with five starts."""
    model = _package("stepmix").StepMix(
        clusters,
        measurement="categorical",
        n_init=5,
        abs_tol=1e-4,
        random_state=seed,
        progress_bar=0,
    )
    with warnings.catch_warnings(action="ignore"):  # a start that does not converge is outscored
        return model.fit(rows := data.codes.T.astype(int)).predict(rows)


def _package(module: str) -> ModuleType:
    if not find_spec(name := module.partition(".")[0]):
        raise LeftOut(f"{name} is not installed; run pip install {name}")
    return import_module(module)
