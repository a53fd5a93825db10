"""Files in `stored/` were written in the first released formats. Never change them."""

from pathlib import Path

from cctree.study.file import load_study
from cctree.tables import load_schema
from cctree.tree.tree import Tree

STORED = Path(__file__).parent / "stored"


def test_a_stored_schema_opens_whole():
    smoker, age, genotype = load_schema(STORED / "schema.json")
    assert (smoker.spellings, genotype.spellings) == ("merge", "keep")
    assert (age.bins, age.values) == ((18, 65), ("<18", "18 to <65", ">=65", ""))


def test_a_stored_study_opens_whole():
    study = load_study(STORED / "study.toml")
    plan, method = study.plan, study.plan.method
    assert plan.schema == load_schema(STORED / "schema.json")
    assert (plan.names, plan.owners, plan.max_rows) == (("north", "south"), (0, 0, 1), 100)
    assert (method.reveal_sizes, method.label_receivers, method.id_column) == (True, (1,), "id")
    assert str(study.contacts[1].address) == "south.example:7400"


def test_a_stored_tree_opens_whole():
    tree = Tree.load(STORED / "tree.json")
    assert tree.schema == load_schema(STORED / "schema.json")
    assert (tree.thresholds.min_size, tree.sizes.tolist()) == (2, [4, 1, 1, 1, 1])
