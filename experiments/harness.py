"""From the options to measurements, and from those to tables and figures."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from cctree.cli import in_flags
from cctree.criterion import Thresholds
from cctree.joint import PROTOCOLS
from experiments import provenance
from experiments.datasets import load_chosen
from experiments.hosts import Hosts, OneMachine, SeveralHosts
from experiments.measurements import Measurements, read_frame
from experiments.options import COMPARISON, SETTINGS, SUITES, USUAL_CLUSTERS, Options, require_among
from experiments.output import Output, say
from experiments.runner import Runner
from experiments.tasks import LeftOut, Row, Task
from protocols.backends import BACKENDS
from protocols.errors import Error, InputError


def conduct(options: Options) -> None:
    """Do what the command line asks. Each suite is drawn as soon as it is measured."""
    folder, faults = options.folder, []
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give --out a folder.")
    if options.plots_only:
        wanted = options.suites or (COMPARISON, *SUITES)
        if not (suites := [name for name in wanted if (folder / f"{name}.csv").exists()]):
            raise InputError(f"{folder} holds no such results. Measure first, or correct --out.")
        faults = [fault for suite in suites for fault in _report(folder, suite)]
    else:
        with TemporaryDirectory() as scratch:
            for suite, (tasks, measurements) in _prepare(options, Path(scratch)).items():
                _work_through(suite, tasks, measurements, options)
                faults += _report(folder, suite)
    say(f"The measurements are in {folder}, with figures and tables.")
    if faults:
        raise Error(f"These went wrong: {'; '.join(faults)}.")


def _prepare(options: Options, scratch: Path) -> dict[str, tuple[list[Task], Measurements]]:
    """The suites that have anything to measure. Bad input is refused here, before the first."""
    modules = [_import(module) for module in options.imports]
    require_among("--protocol", options.protocols, list(PROTOCOLS))
    require_among("--backend", options.backends, list(BACKENDS))
    min_size = 1 if options.min_size is None else options.min_size
    clusters = USUAL_CLUSTERS if options.clusters is None else options.clusters
    Thresholds(min_size, options.purity, clusters, options.epsilon)
    chosen = load_chosen(options)
    settings = provenance.settings(options, chosen)
    hosts: Hosts = OneMachine(modules, options.base_port)
    if options.index is not None:
        hosts = SeveralHosts(options, settings)
    runner = Runner(options, chosen, hosts, scratch)
    conditions, work = provenance.conditions(modules), {}
    for suite in options.chosen:
        measurements = Measurements(options.folder / f"{suite}.csv", settings, conditions)
        if not options.overwrite:
            measurements.take_over(resume=suite != COMPARISON)
        if tasks := list(import_module(f"experiments.suites.{suite}").tasks(runner)):
            work[suite] = tasks, measurements
    if not work:
        raise InputError(
            f"Nothing here runs with {options.party_count} parties on these tables with this "
            "choice of --protocol, --backend and --clusters. Leave one of them out."
        )
    return work


def _import(given: str) -> str:
    """A module's name or its file. The parties' processes inherit `sys.path`."""
    path = Path(given)
    home, module = (path.parent, path.stem) if path.suffix == ".py" else (Path(), given)
    sys.path.append(str(home.absolute()))
    try:
        import_module(module)
    except Exception as error:
        raise InputError(f"Cannot import {given!r} ({error!r}). Correct it or --import.") from None
    return module


def _work_through(
    suite: str, tasks: Sequence[Task], measurements: Measurements, options: Options
) -> None:
    log = Console(stderr=True, quiet=options.no_log, markup=False, highlight=False, soft_wrap=True)
    waiting = [task for task in tasks if task.id not in measurements]
    if done := len(tasks) - len(waiting):
        log.print(f"{suite}: keeping {done} earlier measurements; --overwrite makes them anew.")
    for number, task in enumerate(waiting, done + 1):
        log.print(f"[{suite} {number}/{len(tasks)}] {task.title}", end=": ")
        try:
            rows = _attempt(task, options)
        except BaseException:
            log.print("stopped")
            raise
        first = rows[0]
        brief = f"{first['seconds']:.3g} s" if "seconds" in first else "done"
        log.print(first.get("fault") or ("left out" if first.get("left_out") else brief))
        common = {**task.key, "seed": options.seed, "title": task.title}
        measurements.add(task.id, ({**common, **row} for row in rows))
        if suite != COMPARISON:  # which never resumes, so the last whole one is worth more
            measurements.save()
    measurements.save()


def _attempt(task: Task, options: Options) -> list[Row]:
    try:
        return task.measure()
    except LeftOut as reason:
        return [{"left_out": str(reason)}]
    except Exception as error:  # one failure must not cost the other measurements
        if options.index is not None:  # the hosts would no longer be in step
            raise
        return [{"left_out": "it failed", "fault": _explain(error)}]


def _explain(error: Exception) -> str:
    return in_flags(str(error), SETTINGS).rstrip(".") if isinstance(error, Error) else repr(error)


def _report(folder: Path, suite: str) -> list[str]:
    """Draw a suite from its CSV file alone. Returns what went wrong in it."""
    rows, module = read_frame(folder / f"{suite}.csv"), import_module(f"experiments.suites.{suite}")
    output, missing = Output(folder, suite), rows.left_out != ""
    output.clear(getattr(module, "PARTS", ()))
    faults = [f"{row.title} ({row.fault})" for row in rows[rows.fault != ""].itertuples()]
    try:
        if not missing.all():
            module.report(rows[~missing], output)
    except Exception as error:  # the suites that follow are still measured
        faults.append(f"drawing {suite} ({_explain(error)})")
    for reason, omitted in rows[missing].groupby("left_out", sort=False):
        say(f"Left out of {suite} ({reason}):", *(f"  {title}" for title in omitted.title))
    return faults
