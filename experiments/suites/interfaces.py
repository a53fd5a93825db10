"""Every feature, from the command line and from Python, on tables of four shapes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cctree import CCTree, fit_jointly, save_results
from cctree.composition.merge import compose_trees
from cctree.criterion import Thresholds
from cctree.tables import draft_schema, read_table, settle_schema
from experiments.cases import HORIZONTAL, Case, Contender
from experiments.commands import as_flags, cctree
from experiments.datasets import Dataset
from experiments.output import Output
from experiments.runner import Runner
from experiments.synthetic import latent_classes, lettered, write_parts
from experiments.tasks import LeftOut, Row, Task, seconds

Timed = tuple[list[object], Callable[[], object]]  # a command's arguments, and the same in Python
_VERTICAL: dict[str, Any] = {"partition": "vertical", "id_column": "id"}
_FITS: dict[str, dict[str, Any]] = {
    "one table": {"holders": 1},
    "horizontal": {},
    "vertical": _VERTICAL,
    "vertical, sizes and labels": {**_VERTICAL, "reveal": ["sizes", "labels"]},
    "vertical, intersection": {**_VERTICAL, "match": "intersection"},
    "three holders": {"holders": 3},
    "6 clusters, one table": {"holders": 1, "n_clusters": 6},
    "6 clusters, horizontal": {"n_clusters": 6},
    "6 clusters, epsilon 1, profiles": {"n_clusters": 6, "epsilon": 1, "reveal": "profiles"},
    "6 clusters, vertical": {"n_clusters": 6, **_VERTICAL},
    "oblivious on mpyc, with a helper": {"backend": "mpyc", "helpers": 1},
    "paper on mpyc": {"protocol": "paper"},
    "paper on mpyc, vertical": {"protocol": "paper", **_VERTICAL},
    "paper on paillier": {"protocol": "paper", "backend": "paillier"},
    "compose": {"protocol": "compose"},
}
_SMALL_ONLY = ("read xlsx", "paper on paillier")


@dataclass(frozen=True)
class _Shape:
    """A table's features, each made ready to be timed."""

    make: Callable[[], Dataset]
    thresholds: dict[str, Any]
    folder: Path
    runner: Runner

    @cached_property
    def data(self) -> Dataset:
        return self.make()

    @cached_property
    def file(self) -> Path:
        return write_parts(self.data, self.folder, 1)[0]

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.read_csv(self.file)

    def out(self, name: str) -> list[object]:
        return ["--overwrite", "--out", self.folder / name]

    def saved_model(self, step: int = 1) -> tuple[CCTree, Path]:
        model = CCTree(schema=self.data.schema, **self.thresholds).fit(self.frame[::step])
        model.tree_.save(path := self.folder / f"tree{step}.json", overwrite=True)
        return model, path

    def read(self, suffix: str) -> Timed:
        frame, path = self.frame, self.folder / f"whole.{suffix}"
        write = {"parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(suffix, frame.to_csv)
        write(path, index=False, **({"compression": _FAST_GZIP} if "gz" in suffix else {}))
        command = ["schema", path, *self.out("schema.json")]
        return command, lambda: settle_schema([draft_schema(read_table(path))])

    def assign(self) -> Timed:
        model, path = self.saved_model()
        return ["assign", path, self.file], partial(model.predict, self.frame)

    def report(self) -> Timed:
        outcome = fit_jointly([self.frame], **self.thresholds)
        save = partial(save_results, outcome, self.folder / "out", overwrite=True)
        return ["show", self.saved_model()[1], *self.out("tree.html")], save

    def compose_files(self) -> Timed:
        (first, one), (second, other) = self.saved_model(), self.saved_model(2)
        compose = partial(compose_trees, [first.tree_, second.tree_])
        return ["compose", one, other, *self.out("composed.json")], compose

    def afford(self, holders: int, settings: dict[str, Any]) -> None:
        protocol, helped = settings.get("protocol", "oblivious"), "helpers" in settings
        if holders > 1 and (helped or "n_clusters" in settings):  # the others are never slow
            partition = settings.get("partition", HORIZONTAL)
            contender = Contender(partition, protocol, "mpyc" if helped else "ot", holders + helped)
            thresholds = Thresholds(**self.thresholds, n_clusters=settings.get("n_clusters"))
            self.runner.afford(Case(self.data, contender, thresholds))

    def fit(self, holders: int = 2, **settings: Any) -> Timed:
        self.afford(holders, settings)
        self.folder.mkdir(exist_ok=True)
        files = write_parts(self.data, self.folder / "parts", holders, "partition" in settings)
        frames, settings = [pd.read_csv(file) for file in files], self.thresholds | settings
        command = ["fit", *files, *self.out("out"), *as_flags(settings)]
        return command, partial(fit_jointly, frames, **settings)


_FAST_GZIP = {"method": "gzip", "compresslevel": 1}
_FEATURES: dict[str, Callable[[_Shape], Timed]] = {
    **{f"read {s}": partial(_Shape.read, suffix=s) for s in ("csv", "csv.gz", "parquet", "xlsx")},
    "assign, predict": _Shape.assign,
    "report": _Shape.report,
    "compose offline": _Shape.compose_files,
    **{name: partial(_Shape.fit, **settings) for name, settings in _FITS.items()},
}


def _chain(attributes: int, copies: int) -> Dataset:
    """Each split peels off one kind of row, so there is a level for each attribute."""
    codes = np.tile(np.eye(attributes, dtype=np.uint8), copies)
    return Dataset("chain", lettered([2] * attributes), codes)


_SHAPES: dict[str, tuple[Callable[[], Dataset], dict[str, Any]]] = {
    "small: 300 x 6": (partial(latent_classes, 300, [3] * 6, 1), {"min_size": 40}),
    "large: 500,000 x 16": (
        partial(latent_classes, 500_000, [2, 3, 4, 7] * 4, 2),
        {"min_size": 25_000},
    ),
    "wide: 5,000 x 500": (partial(latent_classes, 5_000, [3] * 500, 3), {"min_size": 250}),
    "deep: 5,000 x 100": (partial(_chain, 100, 50), {"min_size": 20, "purity": 0.0}),
}


def tasks(runner: Runner) -> Iterator[Task]:
    """Each feature on each shape."""
    for index, name in enumerate(list(_SHAPES)[: runner.options.sized(None, 1)]):
        shape = _Shape(*_SHAPES[name], runner.scratch / f"shape{index}", runner)
        for feature in _FEATURES:
            measure = partial(_time, shape, feature, too_slow=index > 0 and feature in _SMALL_ONLY)
            yield Task(f"{name}, {feature}", {"dataset": name, "feature": feature}, measure)


def _time(shape: _Shape, feature: str, too_slow: bool) -> list[Row]:
    if too_slow:
        raise LeftOut("it suits only small tables")
    command, call = _FEATURES[feature](shape)
    return [{**cctree(*command)._asdict(), "in_python": seconds(call)}]


def report(rows: pd.DataFrame, output: Output) -> None:
    """Features by shapes, in seconds: command line / Python."""
    cells = rows.seconds.map("{:.1f} / ".format) + rows.in_python.map("{:.2f}".format)
    table = rows.assign(cell=cells).pivot(index="feature", columns="dataset", values="cell")
    headings = {"feature": "Seconds: command line / Python", **{n: n for n in rows.dataset}}
    output.table(table.loc[rows.feature.unique()].reset_index(), headings, show=True)
