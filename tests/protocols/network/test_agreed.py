"""Builds whose constants differ cannot run together."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from protocols.errors import PeerError
from protocols.network.agreed import constants_in
from protocols.network.hello import Hello

ROOT = Path(__file__).parents[3]
PACKAGES = ("cctree", "protocols")


def test_every_constant_in_the_source_is_found_whole():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        lines, found = source.splitlines(), constants_in(source)
        for node in ast.parse(source).body:
            if not isinstance(node, ast.Assign | ast.AnnAssign):
                continue
            own = lines[node.lineno - 1 : node.end_lineno]
            name = own[0].split()[0].strip(",:")
            marked = any("# agreed" in line for line in own)
            if (name.isupper() or marked) and not any("# local" in line for line in own):
                code = [line.split("  # ")[0] for line in own if line.startswith((name, " "))]
                start = " ".join(" ".join(code).split())
                assert '"""' in start or any(text.startswith(start) for text in found), (path, name)


def test_comments_and_local_constants_do_not_count():
    source = "A, _B = 1, 2  # why\nC = 3  # local\nd = 4\nE: tuple = (\n    5,  # five\n)\nf()\n"
    assert constants_in(source) == ["A, _B = 1, 2", "E: tuple = ( 5, )"]


def hello_of(build):
    code = "from protocols.network.hello import Hello; print(Hello({}, ['cctree']).message.hex())"
    return bytes.fromhex(
        subprocess.check_output([sys.executable, "-c", code], cwd=build, text=True)
    )


@pytest.mark.parametrize("module", ["cctree/criterion.py", "protocols/backends/mpyc/ratios.py"])
def test_a_build_with_another_constant_is_refused(tmp_path, module):
    for package in PACKAGES:
        ignored = shutil.ignore_patterns("__pycache__", "data")
        shutil.copytree(ROOT / package, tmp_path / package, ignore=ignored)
    ours, source = Hello({}, ["cctree"]), (tmp_path / module).read_text(encoding="utf-8")
    (tmp_path / module).write_text(f"{source}# A comment.\n", encoding="utf-8")
    assert hello_of(tmp_path) == ours.message
    (tmp_path / module).write_text(f"{source}ADDED_LATER = 1\n", encoding="utf-8")
    with pytest.raises(PeerError, match="B runs another build"):
        ours.compare(hello_of(tmp_path), "B")
