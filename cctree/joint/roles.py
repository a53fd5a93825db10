"""Who computes, on which backend, and who connects to whom."""

from collections.abc import Sequence
from typing import NamedTuple

from cctree.joint.method import Method
from protocols.backends import Backend, Task, backends_for
from protocols.errors import InputError


class Roles(NamedTuple):
    """These follow from the method and the number of parties, so no table need be read."""

    backend: Backend | None
    computing: tuple[int, ...]  # on a two-party backend, the two; otherwise empty
    hubs: tuple[int, ...]  # everyone connects to these, and the others to nobody else


def assign_roles(
    task: Task, method: Method, holders: int, helpers: int, computing: Sequence[int]
) -> Roles:
    """`computing` may be empty. Then helpers compute before the first holders do."""
    everyone = tuple(range(holders + helpers))
    named = bool(computing) and len(everyone) > 2
    # Two holders need no help to compute, so their helpers are there to make an honest majority.
    majority = bool(helpers) and not named and (holders == 2 or method.vertical)
    backend = _backend(task, method, len(everyone), majority)
    if not backend.two_party:
        if named:
            raise InputError(f"On backend {backend.name} all compute. Leave out `computing`.")
        return Roles(backend, (), everyone)
    pair = tuple(sorted(computing or [*everyone[holders:], 0, 1][:2]))
    if len(pair) != 2 or len(set(pair) & set(everyone)) != 2:
        raise InputError("`computing` must name two different parties of the run.")
    if helpers and method.vertical:
        raise InputError(
            f"On backend {backend.name}, vertical data take no helper. "
            "Leave it out, or use `backend='mpyc'`."
        )
    if not set(everyone[holders:]) <= set(pair):
        raise InputError(
            f"On backend {backend.name}, a helper must be one of the two parties that compute. "
            "Leave out any other, or use `backend='mpyc'`."
        )
    return Roles(backend, pair, pair)


def _backend(task: Task, method: Method, parties: int, majority: bool) -> Backend:
    able = backends_for(task, parties)
    if method.backend in able:
        return able[method.backend]
    if method.backend is not None:
        raise InputError(
            f"Backend {method.backend!r} cannot run protocol {method.protocol} "
            f"with {parties} parties. Choose from: {', '.join(able)}."
        )
    for backend in able.values():
        if backend.private and not (majority and backend.two_party):
            return backend
    raise InputError(f"No private backend serves {parties} parties like these. Use fewer helpers.")
