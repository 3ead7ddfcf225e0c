import inspect
import re

import pytest

import matrix
from matrix.analysis.changes import rules
from matrix.analysis.changes.deltas import Delta
from matrix.cli import COMMANDS, main
from matrix.harness import api
from tests.conftest import ROOT
from tests.helpers import contents
from tools.generated_docs import generated

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
REFERENCE = (ROOT / "docs/api.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"), re.DOTALL)


def code_in(text):
    """What a page shows as code, without its examples: a word that happens to be in a sentence documents nothing."""
    return re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def public_members(owner):
    if not (inspect.isclass(owner) or inspect.ismodule(owner)):
        return []
    home = owner.__name__ if inspect.ismodule(owner) else owner.__module__
    return [
        name
        for name, member in vars(owner).items()
        if not name.startswith("_")
        and (isinstance(member, property) or (inspect.isfunction(member) and member.__module__ == home))
    ]


@pytest.mark.parametrize("name", api.__all__)
def test_the_reference_has_each_name_and_has_its_members_together(name):
    sections = [set(re.findall(r"\w+", " ".join(code_in(text)))) for text in re.split(r"\n## ", REFERENCE)]
    assert any(name in words for words in sections)
    wanted = set(public_members(getattr(matrix, name)))
    assert min((wanted - words for words in sections), key=len) == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented_with_its_command_or_as_shared(command, capsys):
    manual = (ROOT / "docs/commands.md").read_text()
    (row,) = re.findall(rf"^\| `{command}[ `].*", manual, re.MULTILINE)
    shared = re.findall(r"^\| `(--[\w-]+)", manual, re.MULTILINE)
    documented = {"--help", *shared, *re.findall(r"--[\w-]+", " ".join(code_in(row)))}
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"^  (?:-\w[^,\n]*, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    assert "--help" in options
    assert options - documented == set()


def test_the_generated_pages_and_schemas_are_current():
    stored = {f"schema/{name}": content for name, content in contents(ROOT / "docs/schema").items()}
    stored |= {name: (ROOT / "docs" / name).read_bytes() for name in ("rules.md", "facts.md")}
    assert stored == generated(), "run ./nox -s schemas"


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
