"""What all reports on seconds, bytes and rounds share."""

import pandas as pd

MEASURES = {"seconds": "Time (s)", "megabytes": "Sent (MB)", "rounds": "Rounds"}


def with_series(rows: pd.DataFrame, *, parties: bool = True) -> pd.DataFrame:
    """Adds each row's name in a legend, and its megabytes."""

    def name(row: pd.Series) -> str:
        return "".join(
            [
                row.protocol + (f" on {row.backend}" if row.backend else ""),
                f", {row.parties:.0f} parties" if parties and row.parties > 2 else "",
                ", sizes revealed" if row.reveal_sizes else "",
            ]
        )

    return rows.assign(series=rows.apply(name, axis=1), megabytes=rows.bytes / 1e6)


def cost_table(rows: pd.DataFrame, /, **leading: str) -> pd.DataFrame:
    """`leading` gives the headings of the columns that come before the costs."""

    def tree(row: pd.Series) -> str:
        if row.equals_central:
            return "central"
        return "WRONG" if row.must_equal else "differs"

    table = rows[list(leading)].rename(columns=leading)
    return table.assign(
        Protocol=rows.series,
        Seconds=rows.seconds,
        MB=rows.megabytes,
        Rounds=rows.rounds.astype(int),
        Tree=rows.apply(tree, axis=1),
    )
