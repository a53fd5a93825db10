"""What a vertical run tells its user about columns that both tables have."""

from collections.abc import Sequence

from cctree.spelling import listed, name_key


def overlap_notes(headers: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """For vertical tables, where two columns may share a name and nothing else."""
    earlier = {name_key(name) for header in headers[:-1] for name in header}
    if not (shared := [name for name in headers[-1] if name_key(name) in earlier]):
        return ()
    return (
        f"Both tables have {listed(shared)}, so only the second's is used. "
        "If they mean different things, rename one.",
    )
