"""The folder in which a run leaves its results.

Only another joint run could bring a result back, and every rerun discloses more. So the folder is
tested before the run, and after it nothing that can be saved is given up.
"""

import json
import os
import re
import shutil
import signal
import tempfile
import threading
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pyarrow as pa

from cctree.files import new_file, refuse_existing
from cctree.joint.outcome import Outcome
from cctree.tables import as_cells, write_labels
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from cctree.views.report import render_report
from cctree.views.wording import byte_size
from protocols.errors import Error, InputError

TREE, PROFILES, RECORD = "tree.json", "profiles.csv", "record.json"
_SHARED = (TREE, RECORD, "cost.json")  # any other file may tell of own rows, so it is private
_FIXED_NAMES = (*_SHARED, "labels.csv", PROFILES, "report.html")
# Lists a run's other files, so that replacing its results removes those and nobody else's.
_MANIFEST = ".cctree-files"
_LONGEST_NAME = 50  # characters; at four bytes each, still a legal file name
_TRIAL_BYTES = 2_000_000  # the tree and the report of some ten thousand nodes

_Files = dict[str, Callable[[Path], object]]  # by name, what writes each; the most precious first


class ResultsFolder:
    """Making one refuses a folder that holds earlier results, unless they may be overwritten."""

    def __init__(self, path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
        self.path, self._overwrite, self._inputs = path, overwrite, tuple(inputs)
        refuse_existing(self._earlier_results(), overwrite, self._inputs)

    def check_room(self, label_bytes: int = 0) -> None:
        """Before a run, refuse a place that could not take its results. This leaves no trace."""
        try:
            home = next(filter(os.path.lexists, [self.path, *self.path.absolute().parents]))
            if not home.is_dir():
                what = "a file" if home.exists() else "a link that leads nowhere"
                raise InputError(f"{home} is {what}. Write elsewhere.")
            free, needed = shutil.disk_usage(home).free, _TRIAL_BYTES + label_bytes
            if free < needed:
                raise InputError(
                    f"The disk of {self.path} has {byte_size(free)} free, and the results may "
                    f"take {byte_size(needed)}. Make room, or write elsewhere."
                )
            with tempfile.TemporaryFile(dir=home) as trial:  # only writing shows a quota
                trial.write(bytes(_TRIAL_BYTES))
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path} ({error.strerror}). Write elsewhere."
            ) from None

    def save(self, outcome: Outcome, *, report: bool = True) -> None:
        """Write the results. If they do not all go here, save them elsewhere and raise an Error."""
        files = _files(outcome, report)
        with uninterrupted():
            if not (failures := self._write(files)):
                return
            saved = {name: self.path for name in files if name not in failures}
            saved |= _save_elsewhere(files, self.path, missing=failures.keys())
            raise Error(
                f"The run finished, but {self.path} did not take its results "
                f"({next(iter(failures.values()))}). {_whereabouts(files, saved, outcome)}"
            )

    def _write(self, files: _Files) -> dict[str, str]:
        """Write all that can be written, and return why each other file could not be."""
        try:
            stale = self._earlier_results()
        except OSError as error:
            return dict.fromkeys(files, _cause(error))
        if stale and not self._overwrite:
            return dict.fromkeys(files, f"{stale[0].name} appeared there meanwhile")
        failures = {}
        for name, write in files.items():
            options = {"overwrite": self._overwrite, "private": name not in _SHARED}
            try:
                with new_file(self.path / name, inputs=self._inputs, **options) as scratch:
                    write(scratch)
                while stale:  # earlier results go as soon as the new tree is safe
                    if (file := stale.pop()).name != name:
                        file.unlink(missing_ok=True)
            except (OSError, InputError, MemoryError) as error:
                if stale:  # never mix two runs' files
                    return dict.fromkeys(files, _cause(error))
                failures[name] = _cause(error)
        return failures

    def _earlier_results(self) -> list[Path]:
        names = {*_FIXED_NAMES, _MANIFEST}
        if (manifest := self.path / _MANIFEST).is_file():
            names.update(manifest.read_text("utf-8", "replace").splitlines())
        files = sorted(self.path.iterdir(), reverse=True) if self.path.is_dir() else []
        return [file for file in files if file.name in names]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C, a closed terminal and a request to end, for a last and short piece of work."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    in_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers if in_main}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _files(outcome: Outcome, report: bool) -> _Files:
    files: _Files = {TREE: _text(lambda: dump_tree(outcome.tree))}
    for party, name in label_files(outcome.labels).items():
        labels = outcome.labels[party]
        files[name] = partial(write_labels, labels=labels, id_column=labels.id_column)
    if outcome.tree.profiles is not None:
        files[PROFILES] = _text(lambda: dump_profiles(outcome.tree))
    if record := outcome.record:
        files[RECORD] = _text(lambda: record)
    files["cost.json"] = _text(lambda: json.dumps(asdict(outcome.cost)) + "\n")
    if others := sorted(files.keys() - _FIXED_NAMES):
        files[_MANIFEST] = _text(lambda: "\n".join(others))
    if report:
        files["report.html"] = _text(lambda: render_report(outcome))
    return files


def _text(make: Callable[[], str]) -> Callable[[Path], object]:
    return lambda path: path.write_text(make(), encoding="utf-8", newline="\n")


def _save_elsewhere(files: _Files, wanted: Path, missing: Collection[str]) -> dict[str, Path]:
    """Try a new private folder in one place after another. Return where each file went."""
    saved: dict[str, Path] = {}
    missing = set(missing)
    # None is the folder for temporary files. The last is in memory, for when the one disk is full.
    for home in (wanted.parent, Path(), os.environ.get("HOME"), None, "/dev/shm"):
        with suppress(OSError):
            folder = Path(tempfile.mkdtemp(prefix="cctree-results-", dir=home)).absolute()
            written = files.keys() - ResultsFolder(folder)._write(files)
            if not written & missing:
                shutil.rmtree(folder)
                continue
            saved |= dict.fromkeys(written, folder)
            if not (missing := missing - written):
                break
    return saved


def _whereabouts(files: _Files, saved: dict[str, Path], outcome: Outcome) -> str:
    names = [name for name in files if name != _MANIFEST]
    sentences = [
        f"Saved in {folder}: {', '.join(name for name in names if saved.get(name) == folder)}."
        for folder in dict.fromkeys(saved[name] for name in names if name in saved)
    ]
    if lost := [name for name in names if name not in saved]:
        sentences.append(f"No other place took {', '.join(lost)}.")
    if TREE in lost:
        sentences.append(f"Copy the tree from here:\n{dump_tree(outcome.tree)}")
    else:
        sentences.append("Move what was saved to a safe place; there is no need to run again.")
    return " ".join(sentences)


def _cause(error: Exception) -> str:
    first_sentence = str(error).partition(". ")[0]
    return getattr(error, "strerror", None) or first_sentence or "out of memory"


def dump_profiles(tree: Tree) -> str:
    """CSV of each cluster's share of each value."""
    assert tree.profiles is not None
    names = as_cells(pa.array([a.name for a in tree.schema for _ in a.values])).to_pylist()
    values = as_cells(pa.array([value for a in tree.schema for value in a.values])).to_pylist()
    return "cluster,attribute,value,share\n" + "".join(
        f"{cluster},{name},{value},{round(share, 6):g}\n"
        for cluster, shares in enumerate(tree.profiles.tolist())
        for name, value, share in zip(names, values, shares, strict=True)
    )


def label_files(parties: Collection[str]) -> dict[str, str]:
    """A file name for each party, distinct even on a disk that ignores letter case."""
    if len(parties) == 1:
        return dict.fromkeys(parties, "labels.csv")
    files: dict[str, str] = {}
    for party in parties:
        stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFKC", party))[:_LONGEST_NAME]
        taken = {name.casefold() for name in files.values()}
        name, copies = f"labels-{stem}.csv", 1
        while name.casefold() in taken:
            copies += 1
            name = f"labels-{stem}-{copies}.csv"
        files[party] = name
    return files
