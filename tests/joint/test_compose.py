"""Agents and their master, over real sockets."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.algebra import check_term, term_of
from cctree.central import central_tree
from cctree.composition import wire
from cctree.composition.merge import TooLarge, compose_trees, structure
from cctree.composition.privacy import PrivacyCheck
from cctree.composition.wire import pack_term, unpack_term
from cctree.criterion import PURE, SMALL, Thresholds
from cctree.joint.compose import protocol
from cctree.joint.method import Method
from cctree.joint.plan import Plan
from cctree.joint.progress import Watch
from cctree.joint.rows import OwnRows
from protocols.errors import Error, InputError, PeerError
from protocols.network.launch import launch
from tests.composition.support import SCHEMA, WARD_CHECK, WARDS, chain, patients, tree, trees
from tests.support import Recording, in_threads, sample

THRESHOLDS = Thresholds(50)
LEAKY, HARMLESS = patients(specialised=True), patients(specialised=False)


def agent(network, codes, check=None, schema=WARDS):
    plan = Plan(schema, Method(THRESHOLDS, protocol="compose"), 1 << 14, network.names)
    return plan.protocol.grow_horizontal(
        network, plan, OwnRows(codes), check, Watch(network, None, None)
    )


def run(tables, checks=None):
    pairs = zip(tables, checks or [None] * len(tables), strict=True)
    return in_threads([partial(agent, codes=codes, check=check) for codes, check in pairs])


def grown(codes, schema=WARDS):
    return central_tree(schema, THRESHOLDS, codes)


def seated_agent(worker, schema, codes):
    with worker.connect() as network:
        return agent(network, codes, schema=schema), network.finish()


def test_separate_processes_in_a_star_all_get_the_composed_tree():
    schema, codes = sample("mushroom")
    parts = [codes[:, i::3] for i in range(3)]
    results = launch([partial(seated_agent, schema=schema, codes=p) for p in parts], hubs=(0,))
    own = [grown(part, schema) for part in parts]
    expected = compose_trees(own)
    assert [composed.tree for composed, _ in results] == [expected] * 3
    payload = 2 * (len(own[1]) + len(own[2]) + 2 * len(expected))
    for _, cost in results:
        assert payload < cost.bytes < payload + 300
        assert cost.rounds == 4  # a term, the answer, and the two of `finish`


def test_what_an_agent_sends_depends_on_its_splits_alone():
    def master(network):
        agent(network, HARMLESS)
        return list(network.received)

    def heard(codes):
        return in_threads([master, partial(agent, codes=codes)], Recording)[0]

    other = np.random.default_rng(0).permutation(LEAKY[:, 1:], axis=1)
    assert heard(LEAKY) == heard(other) == [pack_term(structure(grown(LEAKY)))]
    assert pack_term(tree(SCHEMA, 0, SMALL, PURE)) == pack_term(tree(SCHEMA, 0, PURE, SMALL))


@pytest.mark.parametrize("leaky", [0, 1], ids=["the master", "another agent"])
def test_one_withdraws_and_the_others_carry_on(leaky):
    tables = [HARMLESS, HARMLESS[:, :1200]]
    expected = compose_trees([grown(codes) for codes in tables])
    tables.insert(leaky, LEAKY)
    results = run(tables, [WARD_CHECK, WARD_CHECK, None])
    assert [result.tree for result in results] == [expected] * 3
    assert "withdrew at a limit of 0.05" in results[leaky].notes[0]
    assert any(f"party {leaky}" in note and "withdrew" in note for note in results[0].notes)
    assert results[2].notes == ()  # only the master learns who withdrew


def failures(functions):
    def caught(function, network):
        with pytest.raises(Error) as failure:
            function(network)
        return failure.value

    return in_threads([partial(caught, function) for function in functions])


def test_if_all_withdraw_all_are_told():
    unable = PrivacyCheck(("diagnosis",), samples=len(LEAKY[0]))
    for failure in failures([partial(agent, codes=LEAKY, check=unable)] * 3):
        assert "Every agent withdrew" in str(failure)
        assert "samples" in str(failure)  # each is told its own reason


def test_past_the_node_limit_all_are_told(monkeypatch):
    monkeypatch.setattr(protocol, "compose_trees", partial(compose_trees, max_nodes=10))
    for failure in failures([partial(agent, codes=codes) for codes in (LEAKY, HARMLESS)]):
        assert isinstance(failure, TooLarge)


def test_an_agent_without_rows_changes_nothing():
    nothing = LEAKY[:, :0]
    results = run([nothing, LEAKY, nothing], [WARD_CHECK, None, None])
    assert [result.tree for result in results] == [structure(grown(LEAKY))] * 3
    assert "published" in results[0].notes[0]
    assert [len(result.tree) for result in run([nothing, nothing])] == [1, 1]


def test_the_master_refuses_a_term_over_another_schema():
    stranger = partial(agent, codes=np.zeros((len(SCHEMA), 5), int), schema=SCHEMA)
    with pytest.raises(PeerError, match=r"party 1 sent a term .* over another schema"):
        in_threads([partial(agent, codes=LEAKY), stranger])


@pytest.mark.parametrize(
    ("answer", "message"),
    [(pack_term(chain(WARDS, [2])), "does not refine ours"), (b"", "cut short")],
    ids=["too coarse", "empty"],
)
def test_an_agent_checks_the_answer(answer, message):
    def master(network):
        network.receive(1)
        network.send(1, answer)

    def checking(network):
        with pytest.raises(PeerError, match=message):
            agent(network, LEAKY)

    in_threads([master, checking])


@given(trees())
def test_a_term_survives_the_wire(one):
    assert unpack_term(pack_term(one), SCHEMA, THRESHOLDS) == structure(one)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([SMALL, SMALL, SMALL, 0, 2, 3, 5]), min_size=1, max_size=7))
def test_whatever_is_accepted_from_the_wire_is_a_cctree(verdicts):
    try:
        accepted = unpack_term(pack_term(tree(SCHEMA, *verdicts)), SCHEMA, THRESHOLDS)
    except InputError:
        return
    assert check_term(term_of(accepted)).is_cctree
    assert len(list(accepted.walk())) == len(verdicts)


@pytest.mark.parametrize(
    ("verdicts", "message"),
    [
        ([0, SMALL], "one branch for each value"),
        ([SMALL, 3], "one branch for each value"),
        ([5], "not in the schema"),
        ([0, 0, SMALL, SMALL, SMALL], "splits twice on 'a'"),
        ([*[3] * 6, SMALL], "more splits than"),
        ([SMALL] * 11, "limit of 10 nodes"),
    ],
)
def test_a_malformed_term_is_refused(verdicts, message, monkeypatch):
    monkeypatch.setattr(wire, "MAX_NODES", 10)
    with pytest.raises(InputError, match=message):
        unpack_term(pack_term(tree(SCHEMA, *verdicts)), SCHEMA, THRESHOLDS)
