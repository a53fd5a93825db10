"""The files that a run leaves behind."""

import json
import re
import unicodedata
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from cctree.joint.outcome import Outcome
from cctree.tables import write_labels
from cctree.tree.file import dump_tree
from cctree.views.report import render_report

_LONGEST_NAME = 50  # characters; at four bytes each, still a legal file name


def write_results(outcome: Outcome, folder: Path, id_column: str | None) -> None:
    """Fill `folder`, which should come from `output.new_results`."""
    texts = {
        "tree.json": dump_tree(outcome.tree),
        "cost.json": json.dumps(asdict(outcome.cost)) + "\n",
        "report.html": render_report(outcome),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    for party, name in label_files(outcome.labels).items():
        write_labels(folder / name, outcome.labels[party], id_column)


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
