"""Figure 2 of the second paper: agents publish their trees' terms, and a master composes them.

Holds:  every party is an agent with rows of its own; party 0 is also the master.
Learns: the master, who withdrew and every other agent's splits; all, the composed tree.
        No count, leaf mark or privacy estimate leaves an agent.
Costs:  one message from each agent and one back, at two bytes a node.
"""

from collections.abc import Iterator

from cctree.composition.homogenise import homogenise
from cctree.composition.merge import TooLarge, compose_trees
from cctree.composition.privacy import PrivacyCheck, TooFewRows, estimate_leaks
from cctree.composition.wire import pack_term, unpack_term
from cctree.joint.pacing import paced_own_tree
from cctree.joint.plan import EVERYONE, Grown, Plan, Protocol
from cctree.joint.progress import Watch
from cctree.joint.rows import OwnRows
from cctree.joint.shapes import Layer, large_shape, small_shape
from cctree.joint.work import Outlook, Work
from cctree.tree.nodes import MAX_NODES
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import Error, InputError, PeerError
from protocols.network.mesh import Network

MASTER = 0
# In place of a term. From an agent, NO_TERM is a withdrawal; from the master, everyone's.
NO_TERM, TOO_LARGE = b"", b"!"


class Compose(Protocol):
    """Each agent grows its own tree in the clear, and the master merges those published."""

    name = "compose"
    max_holders = {"horizontal": 64}  # noqa: RUF012
    options = frozenset({"check"})

    def disclosures(self, plan: Plan) -> Iterator[tuple[str, str]]:
        yield EVERYONE, "the composed tree, in which many of the agents' own splits show"
        yield (
            plan.names[MASTER],
            "who withdrew, and each other agent's splits, without sizes or leaf marks",
        )

    def outlook(self, plan: Plan, least: int, most: int) -> Outlook:
        """The composed tree refines every agent's, so it can be far larger than any."""

        def work(layers: list[Layer], growth: int) -> Work:
            own = 1 + sum(layer.nodes for layer in layers)
            composed = min(own * growth, MAX_NODES)
            sent = (plan.holders - 1) * (2 * (own + composed) + 100)
            return Work(sent, 4, composed * plan.holders * 2e-6)

        low = work(small_shape(plan.problem, least // plan.holders), 1)
        high = work(large_shape(plan.problem, most), 5 * plan.holders)
        return Outlook(low, high, high)

    def grow_horizontal(
        self,
        network: Network,
        plan: Plan,
        own: OwnRows,
        check: PrivacyCheck | None,
        watch: Watch,
    ) -> Grown:
        if check and own.codes is None:
            raise InputError(
                "The privacy check needs the rows in memory. Give the table as one file."
            )
        if check:
            check.attributes(plan.schema)  # refuses a misspelt column before any work is done
        own_tree = paced_own_tree(plan.problem, own.counter(plan.schema), watch)
        withdrew, notes = False, list[str]()
        if check and own.codes is not None:
            withdrew, notes = _decide(network.names[network.me], own_tree, own.codes, check)
        published = None if withdrew else own_tree
        if network.me == MASTER:
            tree, absent = _as_master(network, plan, published)
            notes += [f"The tree was composed without {name}, who withdrew." for name in absent]
        else:
            tree = _as_agent(network, plan, published)
        if tree is None:
            raise Error(
                f"Every agent withdrew, so there is nothing to compose. {notes[0]} "
                "Try a higher min_size or other settings with `cctree privacy`."
            )
        return Grown(tree, notes=tuple(notes))


def _decide(name: str, own: Tree, codes: Integers, check: PrivacyCheck) -> tuple[bool, list[str]]:
    """Whether to withdraw, and why. An agent that cannot tell keeps its tree to itself."""
    if len(own) == 1:  # it has no split to learn from, and may have no rows to check
        return False, [f"{name} published a tree of one cluster, which helps no adversary."]
    try:
        leaks = estimate_leaks(own, codes, check)
    except TooFewRows as reason:
        return True, [f"{name} withdrew. {reason}"]
    withdrew = any(leak.exceeds(check.limit) for leak in leaks)
    decision = f"{name} {'withdrew' if withdrew else 'published'} at a limit of {check.limit:g}."
    return withdrew, [" ".join([decision, *map(str, leaks)])]


def _as_master(network: Network, plan: Plan, own: Tree | None) -> tuple[Tree | None, list[str]]:
    """The composed tree, if anyone published, and the other agents that withdrew."""
    trees, absent = [own] if own else [], []
    for peer in network.peers:
        if (message := network.receive(peer)) == NO_TERM:
            absent.append(network.names[peer])
        else:
            trees.append(_read_term(network, plan, peer, message))
    if not trees:
        _tell_all(network, NO_TERM)
        return None, absent
    try:
        composed = compose_trees(trees)
    except TooLarge:
        _tell_all(network, TOO_LARGE)
        raise
    _tell_all(network, pack_term(composed))
    return composed, absent


def _as_agent(network: Network, plan: Plan, own: Tree | None) -> Tree | None:
    answer = network.exchange(MASTER, pack_term(own) if own else NO_TERM)
    if answer == TOO_LARGE:
        raise TooLarge.past(MAX_NODES)
    if answer == NO_TERM and not own:
        return None
    composed = _read_term(network, plan, MASTER, answer)
    if own:
        try:
            homogenise(own, composed)
        except InputError:
            raise network.malformed(MASTER, "a tree that does not refine ours") from None
    return composed


def _read_term(network: Network, plan: Plan, peer: int, message: bytes) -> Tree:
    try:
        return unpack_term(message, plan.schema, plan.method.thresholds)
    except InputError as fault:
        raise PeerError(
            f"{network.names[peer]} sent a term that cannot be used. {fault} "
            "Check that all run the same cctree with the same schema."
        ) from None


def _tell_all(network: Network, message: bytes) -> None:
    for peer in network.peers:
        network.send(peer, message)
