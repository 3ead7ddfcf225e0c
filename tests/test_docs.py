import inspect
import re

import pytest

import matrix
from matrix.cli import COMMANDS
from matrix.harness import api
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_guides_example_holds_on_the_releases_that_it_names(cli):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/probes.md").read_text(), re.DOTALL)[1]
    rows = cli.json("verify", "--probes", cli.write("test_example.py", example))["results"]
    assert [row["status"] for row in rows] == ["fail", "pass"]


def test_the_reference_covers_the_whole_api():
    reference = (ROOT / "docs/api.md").read_text()
    names = set(api.__all__)
    for owner in (getattr(matrix, name) for name in api.__all__):
        members = vars(owner).items() if inspect.isclass(owner) or inspect.ismodule(owner) else ()
        home = owner.__name__ if inspect.ismodule(owner) else owner.__module__
        own = (
            name
            for name, one in members
            if isinstance(one, property) or (inspect.isfunction(one) and one.__module__ == home)
        )
        names.update(name for name in own if not name.startswith("_"))
    assert sorted(name for name in names if not re.search(rf"\b{name}\b", reference)) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(cli, command):
    manual = (ROOT / "docs/commands.md").read_text()
    assert f"`{command}" in manual
    options = set(re.findall(r"^  (?:-\w[^,\n]*, )?(--[\w-]+)", cli(command, "--help").stdout, re.MULTILINE))
    assert [option for option in options - {"--help"} if option not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", text) if not (page.parent / link).exists()] == []
    sources = "".join(path.read_text() for path in ROOT.glob("tests/test_*.py"))
    assert [name for name in re.findall(r"`(test_\w+)`", text) if f"def {name}(" not in sources] == []
