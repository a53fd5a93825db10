"""The privacy check, on a tree that gives a column away and on one that does not."""

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.composition.adversaries import adversaries
from cctree.composition.privacy import PrivacyCheck, TooFewRows, estimate_leaks
from cctree.criterion import Thresholds
from protocols.errors import InputError
from tests.composition.support import WARD_CHECK, WARDS, patients


def leak_of(codes, check=WARD_CHECK):
    (leak,) = estimate_leaks(central_tree(WARDS, Thresholds(50), codes), codes, check)
    return leak


def test_a_tree_that_gives_the_diagnosis_away_exceeds_the_limit():
    # Each ward splits on diagnosis, and only its own speciality has enough rows to split again.
    codes = patients(specialised=True)
    leak = leak_of(codes)
    best_possible = np.mean(codes[1] != codes[0] % 8)
    assert leak.error_with == pytest.approx(best_possible, abs=0.01)
    assert 0.3 < leak.interval[0] < leak.gain < leak.interval[1] < leak.gain + 0.03
    assert leak.exceeds(WARD_CHECK.limit)


def test_a_tree_that_says_nothing_of_the_diagnosis_is_within_the_limit():
    leak = leak_of(patients(specialised=False))
    assert leak.error_without == pytest.approx(7 / 8, abs=0.02)
    assert leak.interval[0] <= 0.005
    assert not leak.exceeds(0.01)


def test_an_adversary_with_many_samples_gains_nothing():
    leak = leak_of(patients(specialised=True), PrivacyCheck(("Diagnosis",), ("ward",), 1000))
    assert abs(leak.gain) < 0.005


def test_no_adversary_looks_at_columns_that_are_not_public():
    codes = patients(specialised=True)
    tree, hidden = central_tree(WARDS, Thresholds(50), codes), codes * [[1], [0], [0], [0]]
    samples, targets = np.arange(20), np.arange(20, 200)

    def guesses(table):
        blind, informed = adversaries(tree, table, [0], 1)
        return [guess(samples, codes[1, samples], targets).tolist() for guess in blind + informed]

    assert guesses(codes) == guesses(hidden)


def test_too_few_rows_are_refused():
    with pytest.raises(TooFewRows, match="Lower `samples`"):
        leak_of(patients(specialised=True)[:, :20])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sensitive": ()}, "needs a column to protect"),
        ({"sensitive": ("ward",), "public": ("Ward",)}, "both public and sensitive"),
        ({"sensitive": ("wart",)}, "'wart', which is not an attribute"),
        ({"sensitive": WARDS.names}, "needs a public one"),
        ({"sensitive": ("ward",), "samples": 0}, "from 1 to"),
        ({"sensitive": ("ward",), "limit": float("nan")}, "from 0 to 1"),
    ],
)
def test_an_unusable_check_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        PrivacyCheck(**settings).attributes(WARDS)
