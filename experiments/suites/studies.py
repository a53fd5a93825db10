"""What two organisations do: `cctree party` over TLS, on a slow link and to label new rows."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from cctree.tables import dump_schema
from cctree.tree.tree import Tree
from experiments.cases import HORIZONTAL, SLOW_LINKS, VERTICAL, Case, Contender
from experiments.commands import as_flags, cctree
from experiments.output import COSTS, Output
from experiments.ports import relayed_port
from experiments.runner import Runner
from experiments.synthetic import latent_classes, write_parts
from experiments.tasks import Row, Task

_NAMES = ("north", "south")


def tasks(runner: Runner) -> Iterator[Task]:
    """Both kinds of tree, with the first paper's protocol beside them on the slow link."""
    sized, plain = runner.options.sized, Contender(HORIZONTAL)
    lineup = [plain, Contender(HORIZONTAL, "paper", "mpyc"), runner.clustering(plain)]
    for case in runner.cases(runner.datasets("mushroom")[0], sized(lineup, [plain]), SLOW_LINKS[0]):
        yield Task(str(case), {**case.describe(), "work": "grow"}, partial(_grow, runner, case))
    new = latent_classes(sized(100_000, 500), [5] * 20)
    clustering = runner.clustering(Contender(VERTICAL))
    for case in runner.cases(new, sized([Contender(VERTICAL), clustering], [clustering])):
        case = replace(case, thresholds=replace(case.thresholds, min_size=len(new) // 100))
        key = {**case.describe(), "work": "label new rows"}
        yield Task(f"{case}, --assign", key, partial(_label, runner, case))


def _grow(runner: Runner, case: Case) -> list[Row]:
    folder = Path(mkdtemp(dir=runner.scratch))
    row = _run_study(case, folder, [], [])
    return [row | case.verdict([Tree.load(folder / name) for name in _NAMES])]


def _label(runner: Runner, case: Case) -> list[Row]:
    folder, schema = Path(mkdtemp(dir=runner.scratch)), case.data.schema
    terms: list[object] = ["--id", "id", "--reveal", "labels", "--labels-to", _NAMES[0]]
    for party, name in enumerate(_NAMES):
        own = schema.only([schema.names[j] for j in case.plan.attributes_of(party)])
        (folder / f"{name}.json").write_text(dump_schema(own), encoding="utf-8")
        terms += ["--holds", name, folder / f"{name}.json"]
    case.central.save(folder / "tree.json")
    row = _run_study(case, folder, terms, ["--assign", folder / "tree.json"])
    labels = pd.read_csv(folder / _NAMES[0] / "labels.csv").cluster
    right = np.array_equal(labels, case.central.assign(case.data.codes))
    return [row | {"fault": None if right else "the labels are wrong"}]


def _run_study(case: Case, folder: Path, terms: Sequence[object], flags: Sequence[object]) -> Row:
    """`terms` go to `cctree study`, and `flags` to each `cctree party`."""
    plan, study, schema = case.plan, folder / "study.toml", folder / "schema.json"
    files = write_parts(case.data, folder, vertical=plan.method.vertical)
    schema.write_text(dump_schema(plan.schema), encoding="utf-8")
    for name in _NAMES:
        cctree("keys", name, "--out", folder)
    settings = {name: value for name, value in vars(case.thresholds).items() if value is not None}
    settings |= {"partition": plan.method.partition, "protocol": plan.method.protocol}
    settings |= {"schema": schema, "max_rows": plan.max_rows, "out": study}
    with ExitStack() as cleanup:
        own, dialled = relayed_port(case.link.relay(), cleanup)
        first = "--party", _NAMES[0], f"127.0.0.1:{dialled}", folder / f"{_NAMES[0]}.crt"
        second = "--party", _NAMES[1], folder / f"{_NAMES[1]}.crt"
        cctree("study", "--exact", *first, *second, *as_flags(settings), *terms)

        def party(name: str, file: Path, listen: list[str]) -> float:
            mine = "--as", name, "--key", folder / f"{name}.key", "--out", folder / name
            return cctree("party", study, file, *mine, "--wait", 30, *listen, *flags).seconds

        with ThreadPoolExecutor() as threads:
            whole = max(threads.map(party, _NAMES, files, (["--listen", f"127.0.0.1:{own}"], [])))
    cost = json.loads((folder / _NAMES[0] / "cost.json").read_text(encoding="utf-8"))
    return {
        "repeats": 1,
        **{key: cost[key] for key in ("seconds", "bytes", "rounds")},
        "whole": whole,
    }


def report(rows: pd.DataFrame, output: Output) -> None:
    """A table only."""
    leading = {"work": "Work", "dataset": "Data", "network": "Network", "method": "Protocol"}
    output.table(rows, {**leading, **COSTS, "whole": "Whole command (s)"}, show=True)
