"""How good K clusters are: beside other methods in the clear, and against epsilon in joint runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn import datasets as toy
from sklearn.metrics import adjusted_rand_score

from cctree.central import central_tree
from cctree.clusters.fit import explained_variance
from cctree.criterion import Thresholds
from experiments import peers
from experiments.cases import HORIZONTAL, Case, Contender, describe_tree
from experiments.charts import plot
from experiments.datasets import Dataset, load_sample
from experiments.options import USUAL_CLUSTERS
from experiments.output import Output
from experiments.runner import Runner
from experiments.synthetic import latent_classes, lettered
from experiments.tasks import LeftOut, Row, Task, spread
from protocols.arrays import Integers

PARTS = ("means", "epsilon")
TUNED = ("mushroom", "votes", "soybean", "zoo", "splice")  # the method was chosen on these
_SCORES = {"ari": "ARI", "explained": "Explained variance"}
_MIN_SIZE, _BINS = 5, 4


def thresholds_for_classes(runner: Runner, data: Dataset) -> Thresholds:
    """K is the number of classes. `min_size` is low, since zoo has classes of a few rows."""
    options = runner.options
    classes = USUAL_CLUSTERS if data.classes is None else len(np.unique(data.classes))
    return Thresholds(options.min_size or _MIN_SIZE, options.purity, options.clusters or classes)


def tasks(runner: Runner) -> Iterator[Task]:
    """Each method on each table; then each epsilon."""
    for group, data in _tables(runner):
        thresholds = thresholds_for_classes(runner, data)
        given = data, thresholds.n_clusters or 0, runner.options.seed
        methods: dict[str, Callable[[], Integers]] = {
            "K clusters": partial(_tree_labels, data, thresholds),
            "k-means": partial(peers.kmeans, *given),
            "k-modes": partial(peers.kmodes, *given),
            "latent classes": partial(peers.latent_classes, *given),
            "the papers' tree": partial(_tree_labels, data, runner.thresholds(data)),
        }
        for method, cluster in methods.items():
            key = {"part": "", "group": group, **describe_tree(data, thresholds), "method": method}
            yield Task(f"{data.name}, {method}", key, partial(_score, data, cluster))
    yield from _against_epsilon(runner)


def _tables(runner: Runner) -> Iterator[tuple[str, Dataset]]:
    for data in runner.datasets(*TUNED):
        yield "the five" if data.name in TUNED else "others", data
    if runner.chosen or runner.options.quick:
        return
    seed = runner.options.seed
    yield from (("others", load_sample(name, seed).rows(slice(5_000))) for name in ("car", "adult"))
    yield from (("others", _binned(name)) for name in ("iris", "wine", "breast_cancer", "digits"))
    for blur in (0.3, 0.5, 0.7):
        planted = latent_classes(3_000, [4] * 20, seed, kinds=5, blur=blur)
        yield "planted", replace(planted, name=f"planted, {blur:.0%} noise")


def _binned(name: str) -> Dataset:
    """One of scikit-learn's tables, each column cut at its quartiles into plain categories."""
    numbers, classes = getattr(toy, f"load_{name}")(return_X_y=True)
    edges = np.quantile(numbers, np.arange(1, _BINS) / _BINS, axis=0)
    bins = (numbers > edges[:, None]).sum(axis=0).T
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in bins], np.uint8)
    return Dataset(name.replace("_", " "), lettered(codes.max(axis=1) + 1), codes, classes)


def _tree_labels(data: Dataset, thresholds: Thresholds) -> Integers:
    return central_tree(data.schema, thresholds, data.codes).assign(data.codes)


def _score(data: Dataset, cluster: Callable[[], Integers]) -> list[Row]:
    labels = cluster()
    ari = None if data.classes is None else adjusted_rand_score(data.classes, labels)
    explained = explained_variance(data.schema, data.codes, labels)
    return [{"clusters": len(np.unique(labels)), "ari": ari, "explained": explained}]


def _against_epsilon(runner: Runner) -> Iterator[Task]:
    """Two processes, each with its own noise. `plain` runs the same circuit as `ot`, faster."""
    usual = runner.clustering(Contender(HORIZONTAL), noisy=True)
    assert usual.epsilon
    for data in runner.datasets("mushroom", "adult", "votes", "splice"):
        best = cache(partial(_kmeans_explains, data, usual.n_clusters or 0, runner.options.seed))
        for epsilon in sorted({usual.epsilon, *runner.options.sized((0.1, 0.3, 3, 10), ())}):
            real = epsilon == usual.epsilon and data.name in ("mushroom", "adult")
            contender = replace(usual, epsilon=epsilon, backend="ot" if real else "plain")
            runs = runner.options.repeats or runner.options.sized(5 if real else 3, 1)
            for case in runner.cases(data, [contender]):
                measure = partial(_with_noise, runner, case, best, runs)
                yield Task(str(case), {"part": "epsilon", **case.describe()}, measure)


def _kmeans_explains(data: Dataset, clusters: int, seed: int) -> float:
    return explained_variance(data.schema, data.codes, peers.kmeans(data, clusters, seed))


def _with_noise(runner: Runner, case: Case, best: Callable[[], float], runs: int) -> list[Row]:
    if not best():
        raise LeftOut("the rows are all alike")
    schema, codes = case.data.schema, case.data.codes
    trees = [runner.run(case)[0].tree for _ in range(runs)]
    explained = [explained_variance(schema, codes, tree.assign(codes)) for tree in trees]
    shares = spread("share", [100 * each / best() for each in explained])
    return [{**spread("explained", explained), "kmeans": best(), **shares}]


def report(rows: pd.DataFrame, output: Output) -> None:
    """Scores by table, their means by group, and the share of k-means' score against epsilon."""
    if len(noisy := rows[rows.part == "epsilon"]):
        headings = {
            "dataset": "Data",
            "epsilon": "Epsilon",
            "backend": "Backend",
            "repeats": "Runs",
        }
        share = {"share": "Share of k-means' (%)"}
        headings |= {"explained": "Explained", "kmeans": "By k-means, without privacy", **share}
        output.table(noisy, headings, "epsilon", show=True)
        ys = {"share": "Explained variance (% of k-means')"}
        figure = plot(noisy, "epsilon", ys, series="dataset", xlabel="Epsilon", log="x")
        output.figure(figure, "epsilon")
    if len(rows := rows[rows.part != "epsilon"]):
        leading = {"dataset": "Data", "method": "Method", "clusters": "Clusters"}
        output.table(rows, leading | _SCORES)
        means = rows.groupby(["group", "method"], sort=False)[["clusters", *_SCORES]].mean()
        leading = {"group": "Mean over", "method": "Method", "clusters": "Clusters"}
        output.table(means.reset_index(), leading | _SCORES, "means", show=True)
        output.figure(plot(rows.assign(all=""), "dataset", _SCORES, by="all"))
