"""A finished result is never thrown away: each fault strikes a real process of party a."""

import json
import re
import resource
import shutil
import stat
from pathlib import Path

import pytest

from protocols.errors import PeerError
from protocols.network.mesh import Network
from tests.study.support import cctree, process, root, side, write_study

ALL = {"tree.json", "labels.csv", "cost.json", "record.json", "report.html"}
CTRL_C_WHILE_WRITING = """
import os, signal, cctree.views.results as results
dump_tree = results.dump_tree
results.dump_tree = lambda tree: os.kill(os.getpid(), signal.SIGINT) or dump_tree(tree)
"""


def run_with(fault=lambda party: None, prelude=""):
    """The fault comes once a has tested its folder. Return a's exit status and output."""
    write_study("--min-size 100")
    with process(side("a"), prelude) as party:
        next(line for line in party.stdout if "Listening" in line)
        fault(party)
        assert cctree(side("b")) == 0
        shown = party.communicate(timeout=60)[0]
    assert "Traceback" not in shown
    return party.returncode, shown


def names_in(folder):
    return {file.name for file in Path(folder).iterdir()}


def test_a_removed_folder_is_made_again_and_ctrl_c_waits_for_the_write(parties):
    Path("out-a").mkdir()
    status, shown = run_with(lambda _: shutil.rmtree("out-a"), CTRL_C_WHILE_WRITING)
    assert (status, names_in("out-a")) == (0, ALL), shown
    assert root("out-a") == root("out-b")
    for name in ("labels.csv", "report.html"):
        assert stat.S_IMODE(Path("out-a", name).stat().st_mode) == 0o600


def test_neither_a_lost_last_frame_nor_a_closed_pipe_costs_the_result(parties, monkeypatch):
    def vanish_unheard(network, **_):
        raise PeerError("The link is gone.")

    monkeypatch.setattr(Network, "finish", vanish_unheard)  # for b, which runs in this process
    write_study("--min-size 100")
    with process(side("a")) as party:
        party.stdout.close()
        assert cctree(side("b")) == 1
        assert party.wait(60) == 0
    assert names_in("out-a") == ALL
    assert "split" in root("out-a")
    assert list(json.loads(Path("out-a/record.json").read_text())["signatures"]) == ["a"]


def test_a_file_that_appears_is_kept_and_so_are_the_results(parties):
    Path("out-a").mkdir()
    status, shown = run_with(lambda _: Path("out-a/tree.json").write_text("another's"))
    (place,) = re.findall(r"Saved in (\S+):", shown)
    assert (status, names_in(place), root(place)) == (1, ALL, root("out-b"))
    assert [file.read_text() for file in Path("out-a").iterdir()] == ["another's"]


def test_a_disk_that_fills_keeps_the_tree_and_the_labels(parties):
    limit = (5000, 5000)  # bytes a file, which only the report passes
    status, shown = run_with(lambda a: resource.prlimit(a.pid, resource.RLIMIT_FSIZE, limit))
    assert (status, names_in("out-a")) == (1, ALL - {"report.html"})
    assert root("out-a") == root("out-b")
    assert "No other place took report.html" in shown
    assert not list(Path().glob("cctree-results-*"))


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda out: out.symlink_to("unmounted/disk"), "a link that leads nowhere"),
        (lambda out: out.write_text(""), "is a file"),
    ],
)
def test_an_unusable_folder_is_refused_before_connecting(parties, capsys, prepare, message):
    write_study()
    prepare(Path("out-a"))
    assert cctree(side("a", "--wait 0.1")) == 1
    shown = capsys.readouterr().err
    assert message in shown
    assert "Waiting" not in shown
