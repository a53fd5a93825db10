"""Each setting's disclosure is stated, and no other's."""

import numpy as np
import pytest

from cctree.criterion import Thresholds
from cctree.joint.disclosure import disclosures
from tests.parties import deal
from tests.reference import schema_of

PHRASES = {
    "exact": "read the others' records",
    "bound": "hold more than",
    "private": "differentially private at epsilon 0.5",
    "little": "little about",
    "weak": "possibly much",
    "outside": "outside epsilon",
    "guessed": "invented IDs",
    "profiles": "share of every value",
    "pair": "party 0 and party 1, who compute",
    "majority": "Any 2 parties",
}
NOISY = Thresholds(n_clusters=2, epsilon=0.5)
COMMON = {"owners": [0, 1], "match": "intersection"}


@pytest.mark.parametrize(
    ("thresholds", "how", "expected"),
    [
        (Thresholds(), {}, {"exact", "bound"}),
        (Thresholds(), {"protocol": "compose"}, {"exact"}),
        (Thresholds(), {"protocol": "paper", "helpers": 1}, {"exact", "majority"}),
        (Thresholds(), COMMON, {"exact", "guessed"}),
        (NOISY, {"reveal_profiles": True}, {"private", "little", "profiles"}),
        (NOISY, {"cuts": [0, 0]}, {"private", "little", "pair"}),
        (NOISY, COMMON, {"private", "little", "outside", "guessed"}),
        (Thresholds(n_clusters=2, epsilon=50), {}, {"weak"}),
        (NOISY, {"backend": "plain"}, set()),
    ],
)
def test_what_is_stated(thresholds, how, expected):
    plan, _ = deal(schema_of([2, 2]), thresholds, np.zeros((2, 1), np.uint8), **how)
    text = " ".join(f"{who}: {what}" for who, what in disclosures(plan))
    assert {key for key, phrase in PHRASES.items() if phrase in text} == expected
