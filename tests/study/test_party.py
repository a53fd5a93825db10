"""`cctree party` over TLS on loopback: real runs, and each way in which a peer can fail."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cctree import Party
from protocols.errors import PeerError
from protocols.network.frames import HEADER, MAX_PAYLOAD, Kind
from tests.study.support import cctree, process, root, run_together, side, write_study
from tests.test_docs import ROOT, run_examples


def test_the_walk_through(tmp_path):
    status, output = run_examples(ROOT / "docs" / "two-organisations.md", tmp_path)
    assert status == 0, output

    hospital, centre = tmp_path / "page" / "hospital", tmp_path / "page" / "centre"
    for name in ("tree.json", "profiles.csv", "record.json"):
        assert (hospital / "results" / name).read_text() == (centre / "results" / name).read_text()
    assert len(pd.read_csv(centre / "results/labels.csv")) == len(
        pd.read_csv(centre / "patients.csv")
    )

    left, right = (pd.read_csv(home / "columns.csv", dtype=str) for home in (hospital, centre))
    pd.merge(left, right, left_on="id", right_on="patient").to_csv(tmp_path / "pooled.csv")
    flags = f"--schema {hospital}/joined.json --clusters 3 --id id --out {tmp_path}/central"
    assert cctree(f"fit {tmp_path}/pooled.csv {flags}") == 0
    assert root(hospital / "joined") == root(centre / "joined") == root(tmp_path / "central")
    labels = pd.read_csv(tmp_path / "central/labels.csv")
    assert labels.cluster.nunique() == 3
    assert pd.read_csv(hospital / "joined/labels.csv").equals(labels)
    assert pd.read_csv(hospital / "new/labels.csv").equals(labels[:99])
    assert not (centre / "joined" / "labels.csv").exists()
    assert cctree(f"verify {hospital}/new {hospital}/joined.toml") == 0


@pytest.mark.parametrize(("flags", "names"), [("--protocol paper", "ab"), ("", "abc")])
def test_other_setups_give_the_central_tree(parties, capsys, flags, names):
    write_study(flags, helper="c" in names)
    assert cctree("fit all.csv --schema schema.json --out central") == 0
    capsys.readouterr()
    statuses, outputs = run_together(*map(side, names))
    assert set(statuses) == {0}, outputs
    assert all(root(f"out-{name}") == root("central") for name in names)
    shown = capsys.readouterr().err
    assert shown.index("Who will learn") < shown.index("Connected to b") < shown.index("Level 1")
    assert not Path("out-c/labels.csv").exists()


def test_compose_with_a_privacy_check(parties):
    write_study("--protocol compose")
    statuses, (output,) = run_together(side("a"), side("b", "--sensitive doors --privacy-limit 1"))
    assert statuses == [0, 0], output
    assert "b published" in output
    assert root("out-a") == root("out-b")
    assert "composed" in Path("out-a/tree.json").read_text()


def assert_clean_failure(shown, message):
    assert message in shown.splitlines()[-1]
    assert "Traceback" not in shown
    assert not [*Path().glob("out-a"), *Path().glob(".*")]


def join_as_b(**changes):
    party = Party("study.toml", "b", "b.csv")
    if changes:
        method = replace(party.study.plan.method, **changes)
        party.study = replace(party.study, plan=replace(party.study.plan, method=method))
    return party._connect(None, 60, print)


@pytest.mark.parametrize(
    ("sent", "hangs_up", "message"),
    [
        (b"", False, "b has been silent for 1 seconds"),
        (HEADER.pack(Kind.DATA, 1, 99) + b"half", True, "b closed the connection in the middle"),
        (HEADER.pack(Kind.DATA, 1, MAX_PAYLOAD + 1), False, "b sent a frame over the limit"),
        (HEADER.pack(77, 1, 0), False, "b sent a malformed frame"),
        (HEADER.pack(Kind.DATA, 1, 3) + b"odd", False, "b sent a m"),
    ],
    ids=["stalled", "truncated", "oversized", "malformed frame", "malformed message"],
)
def test_a_faulty_peer_ends_the_run_cleanly(parties, capsys, sent, hangs_up, message):
    def misbehave():
        link = join_as_b()._links[0]
        link.socket.setblocking(True)
        link._queue([memoryview(sent)])
        link.write()
        if hangs_up:
            link.stop_writing()
        with link.socket, suppress(ConnectionError):
            while link.socket.recv(1 << 16):
                pass

    write_study("--silence-limit 1")
    with ThreadPoolExecutor() as pool:
        peer = pool.submit(misbehave)
        assert cctree(side("a")) == 1
        peer.result()
    assert_clean_failure(capsys.readouterr().err, message)


def test_a_killed_peer_ends_the_run_cleanly(parties, capsys):
    def kill_once_connected(peer):
        next(line for line in peer.stdout if "Connected" in line)
        peer.kill()

    write_study("--protocol paper --backend paillier")  # slow enough to be caught in the middle
    with process(side("b", "--out killed/out")) as peer, ThreadPoolExecutor() as pool:
        pool.submit(kill_once_connected, peer)
        assert cctree(side("a")) == 1
    assert_clean_failure(capsys.readouterr().err, "b closed the connection")


def test_a_lost_peer_cuts_a_long_computation_short(parties, capsys, monkeypatch):
    write_study("--silence-limit 1")
    monkeypatch.setattr("cctree.joint.run.take_part", lambda *_, **__: time.sleep(60))
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: join_as_b()._links[0].socket.close())
        assert cctree(side("a")) == 1
    assert_clean_failure(capsys.readouterr().err, "b closed the connection")


def test_a_peer_that_never_comes_ends_the_wait(parties, capsys):
    write_study()
    assert cctree(side("a", "--wait 0.1")) == 1
    assert_clean_failure(capsys.readouterr().err, "b did not come within 0.1 seconds")


def test_another_study_is_refused_by_name(parties, capsys):
    write_study()
    with ThreadPoolExecutor() as pool:
        peer = pool.submit(join_as_b, reveal_sizes=True)
        assert cctree(side("a")) == 1
        assert "reveal_sizes" in str(peer.exception())
    assert_clean_failure(capsys.readouterr().err, "b disagrees with us on: reveal_sizes.")


def test_ctrl_c_ends_both_sides_cleanly(parties):
    write_study()
    with process(side("a")) as party:
        with pytest.raises(PeerError, match="a stopped the run"), join_as_b() as network:
            time.sleep(0.2)
            party.send_signal(signal.SIGINT)
            while True:
                network.receive(0)
        shown = party.communicate(timeout=10)[0]
    assert party.returncode == 130
    assert_clean_failure(shown, "Interrupted.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv --as d", "'d', who is not a party"),
        ("--as a", "name your table"),
        ("a.csv --as c", "c is a helper"),
        ("a.csv --as a --key b.key", "agreed certificate of a"),
        ("a.csv --as a --key no.key", "--key"),
        ("a.csv --as a --sensitive doors", "does not take --sensitive"),
        ("odd.csv --as a", "unheard-of"),
    ],
)
def test_local_faults_are_found_before_connecting(parties, capsys, arguments, message):
    write_study(helper=True)
    Path("odd.csv").write_text(Path("a.csv").read_text() + "unheard-of,low,2,2\n")
    for command in ("check study.toml {}", "party study.toml {} --out out-a --wait 0.1"):
        assert cctree(command.format(arguments)) == 1
        shown = capsys.readouterr().err
        assert_clean_failure(shown, message)
        assert "Waiting" not in shown


def test_earlier_results_are_kept(parties, capsys):
    write_study()
    Path("out-a").mkdir()
    Path("out-a/tree.json").write_text("earlier")
    assert cctree(side("a", "--wait 0.1")) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert cctree(side("a", "--wait 0.1 --overwrite")) == 1
    assert {file.read_text() for file in Path("out-a").iterdir()} == {"earlier"}


def test_check_forecasts_by_own_rows_but_keeps_them_off_the_page(parties, capsys):
    write_study("--budget 0.1")
    capsys.readouterr()
    assert cctree("check study.toml a.csv --as a --out briefing.html") == 0
    shown, page = capsys.readouterr().out, Path("briefing.html").read_text()
    assert "for 90 to 300 rows" in shown
    assert "for 150 to 300 rows" in page
    assert all("is enough" in text and "--budget" in text for text in (shown, page))


def test_too_few_rows_for_the_epsilon_are_pointed_out_before_the_run(parties, capsys):
    write_study("--clusters 2 --epsilon 0.1")
    for line, status in (("check study.toml a.csv --as a", 0), (side("a", "--wait 0.1"), 1)):
        capsys.readouterr()
        assert cctree(line) == status
        assert "this table has 90" in capsys.readouterr().err.partition("Waiting")[0]
