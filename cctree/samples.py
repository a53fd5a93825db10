"""The UCI tables that ship with cctree. `data/CREDITS.md` names their donors."""

from pathlib import Path

from protocols.errors import InputError

SAMPLES = ("zoo", "votes", "soybean", "car", "splice", "mushroom", "nursery", "adult")
LABEL = "class"
_ADULT_NUMBERS = (
    "age",
    "fnlwgt",
    "education-num",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
)


def sample_path(name: str) -> Path:
    if name not in SAMPLES:
        raise InputError(f"No bundled table is called {name!r}. Choose from: {', '.join(SAMPLES)}.")
    return Path(__file__).parent / "data" / f"{name}.csv.gz"


def ignored_columns(name: str) -> tuple[str, ...]:
    """The label, and any column that is not categorical."""
    return (LABEL, *_ADULT_NUMBERS) if name == "adult" else (LABEL,)
