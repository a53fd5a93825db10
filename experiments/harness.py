"""From the options to measurements, and from those to tables and figures."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rich.console import Console

from cctree.criterion import Thresholds
from cctree.joint.plan import PROTOCOLS
from experiments import provenance
from experiments.bench import Bench
from experiments.datasets import load_chosen
from experiments.ledger import Ledger
from experiments.options import COMPARISON, SUITES, Options, require_among
from experiments.stages import OneMachine, SeveralHosts
from experiments.tasks import LeftOut, Row, Task
from protocols.backends import BACKENDS
from protocols.errors import Error, InputError


def conduct(options: Options) -> None:
    folder = options.folder
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give --out a folder.")
    if options.plots_only:
        wanted = options.suites or (COMPARISON, *SUITES)
        suites = [name for name in wanted if (folder / f"{name}.csv").exists()]
        if not suites:
            raise InputError(f"{folder} holds no such results. Measure first, or correct --out.")
    else:
        suites = _measure(options)
    from experiments.reports import report  # matplotlib takes a second to load

    if faults := report(folder, suites):
        raise Error(f"These runs gave a wrong result: {'; '.join(faults)}.")


def _measure(options: Options) -> list[str]:
    """Returns the suites that had anything to measure. Bad input is refused before the first."""
    modules = [_import(module) for module in options.imports]
    require_among("--protocol", options.protocols, PROTOCOLS)
    require_among("--backend", options.backends, list(BACKENDS))
    Thresholds(1 if options.min_size is None else options.min_size, options.purity)
    chosen = load_chosen(options)
    agreed = provenance.settings(options, chosen)
    if options.index is None:
        bench = Bench(options, chosen, OneMachine(modules, options.base_port))
    else:
        shared = {**agreed, "--limit": options.limit, "--import": list(BACKENDS)}
        bench = Bench(options, chosen, SeveralHosts(options, shared))
    conditions, occasion = provenance.conditions(agreed, modules), provenance.occasion()
    work = {}
    for name in options.chosen:
        resume = name != COMPARISON and not options.overwrite
        ledger = Ledger(options.folder / f"{name}.csv", conditions, occasion, resume=resume)
        if tasks := list(import_module(f"experiments.suites.{name}").tasks(bench)):
            work[name] = tasks, ledger
    if not work:
        raise InputError(
            f"Nothing here runs with {options.party_count} parties on this choice of --protocol "
            "and --backend. Leave one of the two out."
        )
    for name, (tasks, ledger) in work.items():
        _work_through(name, tasks, ledger, options)
    return list(work)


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


def _work_through(suite: str, tasks: Sequence[Task], ledger: Ledger, options: Options) -> None:
    log = Console(stderr=True, quiet=options.no_log, markup=False, highlight=False, soft_wrap=True)
    waiting = [task for task in tasks if not ledger.has_measured(task.id)]
    if done := len(tasks) - len(waiting):
        log.print(f"{suite}: keeping {done} earlier measurements; --overwrite makes them anew.")
    for number, task in enumerate(waiting, done + 1):
        log.print(f"[{suite} {number}/{len(tasks)}] {task.title}", end=": ")
        try:
            rows = _attempt(task, options)
        except BaseException:
            log.print("stopped")
            raise
        log.print(_in_brief(rows[0]))
        common = {**task.key, "seed": options.seed, "title": task.title}
        ledger.enter(task.id, ({**common, **row} for row in rows))
        if suite != COMPARISON:  # which never resumes, so the last whole one is worth more
            ledger.save()
    ledger.save()


def _attempt(task: Task, options: Options) -> list[Row]:
    if task.too_slow:
        return [{"left_out": f"too slow for --limit {options.limit:g}"}]
    try:
        return task.measure()
    except LeftOut as reason:
        return [{"left_out": str(reason)}]


def _in_brief(row: Row) -> str:
    if row.get("left_out"):
        return "left out"
    return row.get("fault") or (f"{row['seconds']:.3g} s" if "seconds" in row else "done")
