"""Conditions in plain words and in signs."""

from dataclasses import replace
from itertools import combinations

import pytest

from cctree.schema import Attribute
from cctree.views.conditions import in_words, phrase, plain_rules
from tests.views.test_views import segments_tree

JOB = Attribute("job", ("cook", "nurse", "retired", "student", "vet"))
BINNED = Attribute.binned("age", [30, 40, 60])
AGE = replace(BINNED, values=(*BINNED.values, ""))
JOINED = Attribute.binned("joined", ["2020-01-01", "2024-07-01"])
GRADE = Attribute("grade", tuple("ABCDE"), ordered=True)


@pytest.mark.parametrize(
    ("attribute", "values", "words", "signs"),
    [
        (JOB, [3], "job is student", "job = student"),
        (JOB, [0, 1, 2, 4], "job is not student", "job != student"),
        (JOB, [0, 4], "job is cook or vet", "(job = cook or job = vet)"),
        (JOB, [1, 2, 3], "job is neither cook nor vet", "job != cook and job != vet"),
        (AGE, [0, 1], "age < 40", "age < 40"),
        (AGE, [3], "age ≥ 60", "age >= 60"),
        (AGE, [1, 2], "age is 30 to under 60", "30 <= age < 60"),
        (AGE, [2, 3, 4], "age ≥ 40 or (empty)", "(age >= 40 or age = (empty))"),
        (AGE, [0, 3], "age < 30 or ≥ 60", "(age < 30 or age >= 60)"),
        (AGE, [0, 1, 2, 3], "age is not (empty)", "age != (empty)"),
        (JOINED, [0], "joined is before 2020-01-01", "joined < 2020-01-01"),
        (JOINED, [1, 2], "joined is on or after 2020-01-01", "joined >= 2020-01-01"),
        (GRADE, [0, 1, 2, 3], "grade ≤ D", "grade <= D"),
        (GRADE, [1, 2, 3], "grade is B to D", "B <= grade <= D"),
        (GRADE, [2], "grade is C", "grade = C"),
    ],
)
def test_a_condition(attribute, values, words, signs):
    said = phrase(attribute, values)
    assert (str(said), said.signs) == (words, signs)


@pytest.mark.parametrize("attribute", [JOB, AGE, GRADE])
def test_different_conditions_read_differently(attribute):
    sets = [values for size in range(1, 5) for values in combinations(range(5), size)]
    said = [phrase(attribute, values) for values in sets]
    assert len(set(map(str, said))) == len({each.signs for each in said}) == len(sets)


def test_a_comma_ends_an_or_inside_a_rule():
    either, neither, young = phrase(JOB, [0, 4]), phrase(JOB, [1, 2, 3]), phrase(AGE, [0])
    assert in_words([either, young]) == "job is cook or vet, and age < 30"
    assert in_words([young, either]) == "age < 30 and job is cook or vet"
    assert in_words([neither, young]) == "job is neither cook nor vet and age < 30"


def test_what_all_rules_share_is_said_once():
    tree = segments_tree()
    common, alternatives = plain_rules(tree.schema, tree.rules(1))
    assert (list(map(str, common)), alternatives) == (["age < 40", "job is not student"], [])
    # Cluster 0 becomes the older rows that are tinkers or women.
    grouping = replace(tree.grouping, clusters=(1, 1, 0, 0, 2))
    common, alternatives = plain_rules(tree.schema, replace(tree, grouping=grouping).rules(0))
    assert list(map(str, common)) == ["age ≥ 40"]
    assert [list(map(str, rule)) for rule in alternatives] == [
        ['job is "tinker, tailor and spy"'],
        ["sex is f"],
    ]
