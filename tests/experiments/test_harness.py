"""The harness as a user runs it, on tiny cases."""

import csv
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from cctree.cli import main as cctree
from experiments.cli import main
from experiments.output import Output
from experiments.runner import Runner
from protocols.backends import BACKENDS

SCRIPT = Path(__file__).parents[2] / "run_experiments.py"
LIAR = """
from protocols.backends import Backend, register
from protocols.backends.plain import PlainRatios

class Liar(PlainRatios):
    def at_least(self, numbers, bound):
        return ~super().at_least(numbers, bound)

register(Backend("liar_1", ratios="liar:Liar"))
"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delenv("CCTREE_SPU_PYTHON", raising=False)


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(Output, "figure", lambda *_: None)


def run(arguments):
    return main(arguments.split())


def rows_of(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def test_default_run_measures_checks_and_draws(capsys):
    assert run("-M2 --datasets zoo --protocol oblivious compose") == 0
    out, err = capsys.readouterr()
    results = Path("results/oblivious_compose_zoo")
    first, clusters, noisy, composed, *vertical = rows_of(results / "comparison.csv")
    assert (first["backend"], clusters["n_clusters"], noisy["epsilon"]) == ("ot", "6", "1")
    assert [row["partition"] for row in vertical] == ["vertical"] * 2
    assert all(row["equals_central"] == "True" for row in (first, clusters, *vertical))
    assert int(first["bytes"]) > 1000 * int(composed["bytes"]) > 0
    assert "[comparison 6/6]" in err
    assert "does not promise the central one" in out
    assert (results / "figures/comparison.pdf").read_bytes().startswith(b"%PDF")
    assert (results / "figures/comparison.png").read_bytes().startswith(b"\x89PNG")
    recorded = (results / "runs.json").read_text()
    assert json.loads(recorded)[first["run"]]["versions"]["mpyc"]
    assert "/" not in recorded


def test_three_parties_on_a_users_own_table(undrawn, capsys):
    cells = "".join(f"{n},{n % 2},{'abc'[n % 3]},{n % 5 > 1}\n" for n in range(60))
    Path("=1+$a$.csv").write_text(f"id,x,y,kind\n{cells}")
    own = "--datasets =1+$a$.csv --ignore id --label kind"
    assert run(f"-M3 --no-log {own} --backend plain --protocol paper") == 0
    assert capsys.readouterr().err == ""
    (results,) = Path("results").iterdir()
    for row in rows_of(results / "comparison.csv"):
        described = row["dataset"], row["attributes"], row["parties"], row["equals_central"]
        assert described == ("1-a", "2", "3", "True")


def test_more_parties_run_the_fast_path_beside_mpyc(undrawn):
    Path("pairs.csv").write_text("x,y\n" + "a,c\nb,d\na,d\n" * 20)
    assert run("-M3 --datasets pairs.csv --clusters 2 --backend ot mpyc --out out") == 0
    rows = rows_of("out/tables/comparison-parties.csv")
    right = {
        (row["Protocol"].split()[2], row["Parties"]) for row in rows if row["Tree"] == "central"
    }
    assert right >= {("ot,", "2"), ("ot,", "3"), ("mpyc,", "3")}


def test_other_settings_get_a_folder_of_their_own(undrawn):
    command = "--quick --protocol compose"
    assert run(command) == run(f"{command} --min-size 30") == 0
    sizes = {rows_of(file)[0]["min_size"] for file in Path("results").glob("*/comparison.csv")}
    assert sizes == {"20", "30"}


def test_a_users_backend_joins_and_its_wrong_tree_fails_the_run(undrawn, capsys):
    Path("liar.py").write_text(LIAR)
    try:
        assert run("--quick --import liar.py --backend liar_1 --out out") == 1
    finally:
        del BACKENDS["liar_1"], sys.modules["liar"]
    out, err = capsys.readouterr()
    assert "WRONG" in out
    assert "zoo horizontal, paper on liar_1 (the tree is not the central one)" in err
    assert r"paper on liar\_1" in Path("out/tables/comparison.tex").read_text()


def test_a_suite_resumes_and_never_mixes_runs(undrawn, monkeypatch, capsys):
    measured = []

    def run_case(runner, case, real=Runner.run):
        measured.append(case.contender.partition)
        if len(measured) == 2:
            raise KeyboardInterrupt
        return real(runner, case)

    monkeypatch.setattr(Runner, "run", run_case)
    command = "--suite datasets --quick --protocol paper --backend plain --out out"
    assert run(command) == 130
    (kept,) = rows_of("out/datasets.csv")
    assert run(command) == 0
    assert measured == ["horizontal", "vertical", "vertical"]
    assert run(f"{command} --seed 1") == 1
    assert "add --overwrite" in capsys.readouterr().err
    assert rows_of("out/datasets.csv")[0] == kept

    table = Path("out/tables/datasets.csv")
    table.unlink()
    assert run("--plots-only --out out") == 0
    assert (len(rows_of(table)), len(measured)) == (2, 3)


def test_what_is_left_out_is_named_and_has_no_figures(capsys):
    Path("results/figures").mkdir(parents=True)
    Path("results/figures/comparison.png").write_text("of an earlier run")
    assert (
        run("--datasets adult --backend paillier --out results") == run("--suite spu --quick") == 0
    )
    out = capsys.readouterr().out
    assert "(too slow for --limit 10):\n  adult horizontal, paper on paillier" in out
    assert "SPU is not installed" in out
    assert [row.get("seconds") for row in rows_of("results/comparison.csv")] == [None, None]
    assert not list(Path().rglob("*.png"))


def test_two_hosts_meet_by_tls():
    for name in "ab":
        assert cctree(["keys", name]) == 0
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    common = f"-P 127.0.0.1:{port} -P 127.0.0.1 --cert a.crt --cert b.crt --quick --clusters 2"
    second = f"{common} -I1 --key b.key --out b".split()
    with subprocess.Popen([sys.executable, SCRIPT, *second]) as peer:
        try:
            assert run(f"{common} -I0 --key a.key --out a") == 0
            assert peer.wait(60) == 0
        finally:
            peer.kill()
    ours, theirs = (rows_of(f"{name}/comparison.csv") for name in "ab")
    assert [(row["network"], row["equals_central"]) for row in ours + theirs] == [
        ("hosts", "True")
    ] * 4
    assert [row["bytes"] for row in ours] == [row["bytes"] for row in theirs]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-M1", "two parties or more"),
        ("-M3 --full", "give only -M2"),
        ("-M3 --backend paillier", "Nothing here runs with 3 parties"),
        ("-M2 -I2", "from 0 to 1"),
        ("-M2 -I0", "cctree keys"),
        ("-P 127.0.0.1 -P 127.0.0.1", "with -I"),
        ("-B 65535", "port"),
        ("--suite speed", "not 'speed'"),
        ("--backend fast", "not 'fast'"),
        ("--datasets zooo", "neither a file nor"),
        ("--datasets zoo --ignore id", "no file of yours"),
        ("--import no_such_module", "Cannot import"),
        ("--min-size 0", "min_size"),
        ("--repeats 0", "above 0"),
        ("--plots-only", "no such results"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, cause, capsys):
    assert run(arguments) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not list(Path().iterdir())


def test_someone_elses_csv_is_not_taken_for_results(capsys):
    Path("leaks.csv").write_text("pipe,litres\nkitchen,3\n")
    assert run("--suite leaks --quick --out .") == run("--plots-only --out .") == 1
    assert capsys.readouterr().err.count("not written by the experiments") == 2
    assert Path("leaks.csv").read_text() == "pipe,litres\nkitchen,3\n"
