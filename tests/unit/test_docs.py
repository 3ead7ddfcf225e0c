import re

import pytest

from matrix.analysis.changes import rules
from matrix.analysis.changes.deltas import Delta
from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"), re.DOTALL)


def test_the_contributors_rule_holds_of_its_example_and_names_its_mirror():
    rule = eval(EXAMPLES[2], vars(rules))
    example = rule.example
    assert rule.when(Delta(example.fact, "", "added", example.before, example.after))
    assert rules.rule_for(Delta(example.fact, "", "removed", example.after, example.before)).id == rule.mirror


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", text) if not (page.parent / link).exists()] == []
    sources = "".join(path.read_text() for path in ROOT.glob("tests/*/test_*.py"))
    assert [name for name in re.findall(r"`(test_\w+)`", text) if f"def {name}(" not in sources] == []
