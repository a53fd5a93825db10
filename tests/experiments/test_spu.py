from pathlib import Path

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.criterion import PURE, SMALL, Thresholds
from cctree.schema import Schema
from experiments.spu import MAX_ROWS, cluster_on_spu, spu_python
from protocols.errors import InputError, PeerError

SCHEMA = Schema.of({"colour": "rgb", "size": "sl"})
THRESHOLDS = Thresholds(min_size=5)
CODES = np.repeat([[0, 0, 1, 2], [0, 1, 0, 1]], [7, 4, 9, 3], axis=1).astype(np.uint8)


def grow(python, codes=CODES):
    return cluster_on_spu(python, SCHEMA, THRESHOLDS, codes, vertical=True)


@pytest.mark.skipif(spu_python() is None, reason="SPU's environment is not installed")
def test_cheetah_grows_the_central_tree():
    run = grow(spu_python())
    central = central_tree(SCHEMA, THRESHOLDS, CODES).verdicts.tolist()
    assert run.answer == central == [0, 1, PURE, SMALL, PURE, SMALL]
    assert run.seconds > 0
    assert run.bytes > run.messages > 0


def test_the_variable_comes_before_the_local_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CCTREE_SPU_PYTHON", raising=False)
    assert spu_python() is None
    local = tmp_path / ".venv-spu/bin/python"
    local.parent.mkdir(parents=True)
    local.touch()
    assert spu_python() == local
    monkeypatch.setenv("CCTREE_SPU_PYTHON", "other/python")
    assert spu_python() == tmp_path / "other/python"


def test_a_missing_python_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot run .*absent.*CCTREE_SPU_PYTHON"):
        grow(tmp_path / "absent")


def test_a_failure_comes_back_as_one_line(tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nprintf 'Traceback\\nNo module named jax\\n' >&2\nexit 1\n")
    python.chmod(0o700)
    with pytest.raises(PeerError, match=r"\(No module named jax\).*requirements\.txt"):
        grow(python)


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="at most 16,777,216 rows"):
        grow(Path("unused"), np.broadcast_to(0, (2, MAX_ROWS + 1)))
