"""`stored/study-2/` holds the first study of format 2, and what its run left. Never change it."""

from cctree.study.file import load_study
from cctree.study.record import verify
from tests.test_stored import STORED

FOLDER = STORED / "study-2"


def test_a_stored_study_of_format_2_opens_whole():
    study = load_study(FOLDER / "study.toml")
    plan, method = study.plan, study.plan.method
    assert (method.thresholds.n_clusters, method.thresholds.epsilon) == (2, 0.5)
    assert (method.reveal_sizes, method.reveal_profiles) == (True, True)
    assert (plan.backend.name, plan.computing, study.contacts[0].address) == ("ot", (1, 2), None)
    assert [attribute.name for attribute in plan.schema if attribute.described] == ["cured"]


def test_a_stored_record_still_holds():
    record = verify(FOLDER, load_study(FOLDER / "study.toml"))
    assert list(record["signatures"]) == ["north", "south", "west"]
