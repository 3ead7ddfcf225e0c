"""The table of grading rules, against its own examples."""

import pytest

from matrix.analysis.changes.deltas import Delta, Given, differences
from matrix.analysis.changes.rules import RULES, rule_for

BY_ID = {rule.id: rule for rule in RULES}


def rules_that_grade(example, before, after):
    given = example.given if before is example.before else Given.NOTHING
    seen = tuple(filter(None, [example.scenario]))
    whats = differences(example.fact, before, after)
    return [rule_for(Delta(example.fact, example.owner, what, before, after, seen, given)).id for what in whats]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_each_example_is_graded_by_its_rule(rule):
    assert rules_that_grade(rule.example, rule.example.before, rule.example.after) == [rule.id]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_each_rule_has_a_mirror_image_or_says_why_not(rule):
    assert bool(rule.mirror) != bool(rule.no_mirror)
    if rule.mirror:
        assert rules_that_grade(rule.example, rule.example.after, rule.example.before) == [rule.mirror]


def test_no_two_rules_share_an_id():
    assert len(BY_ID) == len(RULES)
