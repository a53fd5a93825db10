"""Where a suite's figures and tables go: to PDF and PNG; to CSV, Markdown, LaTeX and the screen."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from pandas.api.types import is_numeric_dtype

from cctree.files import new_file
from experiments.charts import STYLE

COSTS = {"seconds": "Seconds", "megabytes": "MB", "rounds": "Rounds"}  # columns, and their headings
_FOLDERS = {"png": "figures", "pdf": "figures", "csv": "tables", "md": "tables", "tex": "tables"}
_LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}


@dataclass(frozen=True)
class Output:
    """Files are named after the suite, and after the `part` if it has several."""

    folder: Path
    suite: str

    def clear(self, parts: Iterable[str]) -> None:
        """So that no figure outlives the measurements that it shows."""
        for part, suffix in product(("", *parts), _FOLDERS):
            self._path(part, suffix).unlink(missing_ok=True)

    def figure(self, figure: Figure, part: str = "") -> None:
        """Save one that `charts.plot` made."""
        with matplotlib.rc_context(STYLE):
            with new_file(self._path(part, "png"), overwrite=True) as scratch:
                figure.savefig(scratch)
            figure.set_layout_engine("none")  # the layout is the slow step, and it is done
            with new_file(self._path(part, "pdf"), overwrite=True) as scratch:
                figure.savefig(scratch, metadata={"CreationDate": None})

    def table(
        self, rows: pd.DataFrame, headings: Mapping[str, str], part: str = "", *, show: bool = False
    ) -> None:
        """Save the columns that have a heading. `show` prints them too."""
        table = rows.reindex(columns=list(headings)).rename(columns=headings)
        numeric = [is_numeric_dtype(table[name]) for name in table]
        columns = [[name, *_texts(table[name])] for name in table]
        markdown = _markdown(columns, numeric)
        texts = {"csv": table.to_csv(index=False, float_format="%.6g"), "md": markdown}
        for suffix, text in {**texts, "tex": _latex(columns, numeric)}.items():
            with new_file(self._path(part, suffix), overwrite=True) as scratch:
                scratch.write_text(text, encoding="utf-8")
        if show:
            say("", markdown)

    def _path(self, part: str, suffix: str) -> Path:
        name = f"{self.suite}-{part}" if part else self.suite
        return self.folder / _FOLDERS[suffix] / f"{name}.{suffix}"


def say(*lines: str) -> None:
    """On the standard output."""
    print(*lines, sep="\n", flush=True)


def _texts(column: pd.Series) -> list[str]:
    """Whole numbers in full, others to three significant digits, and never an exponent."""
    if not is_numeric_dtype(column):
        return column.fillna("").astype(str).tolist()
    whole = not (column.dropna() % 1).any()

    def text(value: float) -> str:
        places = 0 if whole or not value else 2 - math.floor(math.log10(abs(value)))
        return f"{value:,.{min(max(places, 0), 4)}f}"

    return ["" if pd.isna(value) else text(value) for value in column]


def _markdown(columns: list[list[str]], numeric: list[bool]) -> str:
    """Padded, so that it reads as well in a terminal."""
    padded = []
    for (heading, *cells), number in zip(columns, numeric, strict=True):
        width = max(3, *map(len, [heading, *cells]))
        texts = [heading, "-" * (width - 1) + "-:"[number], *cells]
        padded.append([text.rjust(width) if number else text.ljust(width) for text in texts])
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*padded, strict=True))


def _latex(columns: list[list[str]], numeric: list[bool]) -> str:
    """A tabular for the booktabs package."""
    header, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in zip(*columns, strict=True))
    sides = "".join("r" if number else "l" for number in numeric)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^<>&%$#_{}]", lambda m: _LATEX_WORDS.get(m[0], "\\" + m[0]), text)
