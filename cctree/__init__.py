"""Cluster joint categorical data without showing each other the records.

The names below are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cctree.api import fit_jointly as fit_jointly
    from cctree.api import save_results as save_results
    from cctree.estimator import CCTree as CCTree
    from cctree.joint.outcome import Outcome as Outcome
    from cctree.schema import Schema as Schema
    from cctree.study.party import Party as Party
    from cctree.tree.nodes import NO_CLUSTER as NO_CLUSTER
    from cctree.tree.tree import Tree as Tree
    from cctree.views.summary import summarise as summarise
    from protocols.errors import Error as Error
    from protocols.errors import InputError as InputError

_HOMES = {
    "CCTree": "cctree.estimator",
    "Error": "protocols.errors",
    "InputError": "protocols.errors",
    "NO_CLUSTER": "cctree.tree.nodes",
    "Outcome": "cctree.joint.outcome",
    "Party": "cctree.study.party",
    "Schema": "cctree.schema",
    "Tree": "cctree.tree.tree",
    "fit_jointly": "cctree.api",
    "save_results": "cctree.api",
    "summarise": "cctree.views.summary",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
