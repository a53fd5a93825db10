"""Where a suite's figures and tables are put: as PDF and PNG, as CSV and LaTeX, and on screen."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Self

import pandas as pd
from matplotlib.figure import Figure
from pandas.api.types import is_numeric_dtype
from rich import box
from rich.console import Console
from rich.table import Column, Table

from cctree.files import new_file

_LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}


@dataclass(frozen=True)
class Desk:
    folder: Path
    suite: str = ""

    def of(self, suite: str) -> Self:
        return replace(self, suite=suite)

    def clear(self, parts: Iterable[str]) -> None:
        """So that no figure outlives the measurements that it shows."""
        files = (("figures", "png"), ("figures", "pdf"), ("tables", "csv"), ("tables", "tex"))
        for part, (kind, suffix) in product(("", *parts), files):
            self._path(kind, part, suffix).unlink(missing_ok=True)

    def figure(self, figure: Figure, part: str = "") -> None:
        with new_file(self._path("figures", part, "png"), overwrite=True) as scratch:
            figure.savefig(scratch)
        figure.set_layout_engine("none")  # the layout is the slow step, and it is done
        with new_file(self._path("figures", part, "pdf"), overwrite=True) as scratch:
            figure.savefig(scratch, metadata={"CreationDate": None})

    def table(self, table: pd.DataFrame, part: str = "", *, show: bool = False) -> None:
        with new_file(self._path("tables", part, "csv"), overwrite=True) as scratch:
            table.to_csv(scratch, index=False, float_format="%.6g")
        cells = [[_text(value) for value in row] for row in table.itertuples(index=False)]
        numeric = [is_numeric_dtype(table[name]) for name in table]
        with new_file(self._path("tables", part, "tex"), overwrite=True) as scratch:
            scratch.write_text(_latex(list(table), numeric, cells), encoding="utf-8")
        if show:
            sides = ["right" if number else "left" for number in numeric]
            columns = [Column(n, justify=side) for n, side in zip(table, sides, strict=True)]  # type: ignore[arg-type]
            shown = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for row in cells:
                shown.add_row(*row)
            _console().print(shown)

    def say(self, *lines: str) -> None:
        _console().print(*lines, sep="\n", soft_wrap=True)

    def _path(self, kind: str, part: str, suffix: str) -> Path:
        return self.folder / kind / f"{'-'.join(filter(None, (self.suite, part)))}.{suffix}"


def _console() -> Console:
    """Wide, since a line that the terminal wraps is better than a figure cut short."""
    return Console(markup=False, highlight=False, emoji=False, width=200)


def _text(value: object) -> str:
    """Three significant digits, and never an exponent."""
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value:
        return f"{value:,.{min(max(2 - math.floor(math.log10(abs(value))), 0), 6)}f}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)


def _latex(header: list[str], numeric: list[bool], cells: list[list[str]]) -> str:
    """A tabular for the booktabs package."""

    def line(row: list[str]) -> str:
        return " & ".join(map(_escaped, row)) + r" \\"

    columns = "".join("r" if number else "l" for number in numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header), r"\midrule"]
    return "\n".join([*lines, *map(line, cells), r"\bottomrule", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^<>&%$#_{}]", lambda m: _LATEX_WORDS.get(m[0], "\\" + m[0]), text)
