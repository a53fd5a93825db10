"""Lining up rows by their IDs."""

from functools import partial

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cctree.joint.matching import matched_rows
from protocols.errors import InputError
from protocols.network.launch import launch
from tests.support import in_threads

LONG = "x" * 16
an_id = st.builds(
    str.__add__, st.sampled_from(["", LONG[1:], LONG * 2]), st.text("7é\0", max_size=2)
)
id_lists = st.lists(an_id, unique=True, max_size=25)


def matched(how, ids, network):
    column = pa.array(["sliced off", *ids], pa.string())[1:]
    return [ids[row] for row in matched_rows(network, how, column)]


def in_process(how, ids, worker):
    with worker.connect() as network:
        result = matched(how, ids, network)
        network.finish()
        return result


@settings(max_examples=12)
@given(id_lists, id_lists)
@example([], ["a"])
@example(["a"], [])
def test_intersection_lines_up_the_common_ids(ours, theirs):
    first, second = in_threads([partial(matched, "intersection", ids) for ids in (ours, theirs)])
    assert first == second
    assert sorted(first) == sorted(set(ours) & set(theirs))


@pytest.mark.parametrize(("parties", "hubs"), [(3, (0, 1)), (4, None), (8, (5, 2))])
def test_many_holders_get_only_the_ids_that_all_hold(parties, hubs):
    # Each set of parties has an ID that just they hold, and twenty more IDs are everybody's.
    everybody = [f"all {n}" for n in range(20)]
    lists = [
        [*everybody[me:], *(str(s) for s in range(2**parties - 1) if s >> me & 1), *everybody[:me]]
        for me in range(parties)
    ]
    jobs = [partial(in_process, "intersection", ids) for ids in lists]
    first, *others = launch(jobs, hubs=hubs, preload=["pandas", __name__])
    assert sorted(first) == sorted(everybody)
    assert others == [first] * (parties - 1)


@pytest.mark.parametrize("parties", [2, 3])
def test_the_same_ids_line_up_in_any_order(parties):
    ids = [f"{LONG}{n}" for n in range(50)]
    first, *others = in_threads(
        [partial(matched, "same", ids[me:] + ids[:me]) for me in range(parties)]
    )
    assert sorted(first) == sorted(ids)
    assert others == [first] * (parties - 1)


@pytest.mark.parametrize(
    "lists",
    [
        (["a", "bc"], ["ab", "c"]),
        (["a"], ["a\0"]),
        ([LONG + "a"], [LONG + "b"]),
        (["a"], []),
        (["a"], ["a"], ["a", "b"]),
    ],
)
def test_different_ids_are_refused_by_all(lists):
    def refuse(ids, network):
        with pytest.raises(InputError, match="do not hold the same IDs"):
            matched("same", ids, network)

    in_threads([partial(refuse, ids) for ids in lists])
