from pathlib import Path

import pandas as pd
import pytest

from cctree.samples import sample_path
from cctree.schema import Schema
from cctree.tables import dump_schema
from tests.study.support import cctree
from tests.test_docs import ROOT


@pytest.fixture
def parties(tmp_path, monkeypatch):
    """Parties a and b hold halves of all.csv; c has only a key."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    table = pd.read_csv(sample_path("car"), dtype=str).iloc[::7, :4]
    for name, rows in (("all", table), ("a", table[:90]), ("b", table[90:])):
        rows.to_csv(f"{name}.csv", index=False)
    Path("schema.json").write_text(dump_schema(Schema.of({c: table[c].unique() for c in table})))
    for name in "abc":
        assert cctree(f"keys {name}") == 0
    return tmp_path
