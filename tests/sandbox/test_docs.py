import inspect
import re

import pytest

import matrix
from matrix.cli import COMMANDS, main
from matrix.harness import api
from tests.conftest import ROOT
from tests.helpers import contents
from tests.unit.test_docs import EXAMPLES
from tools.generated_docs import generated


@pytest.mark.long
def test_the_guides_example_holds_on_the_releases_that_it_names(cli):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/probes.md").read_text(), re.DOTALL)[1]
    rows = cli.json("verify", "--probes", cli.write("test_example.py", example))["results"]
    assert [row["status"] for row in rows] == ["fail", "pass"]


def test_the_contributors_probe_can_pass_and_can_fail(cli):
    rows = cli.json("verify", "--probes", cli.write("test_example.py", EXAMPLES[0]))["results"]
    assert [row["status"] for row in rows] == ["pass", "fail"]


@pytest.mark.long
def test_the_contributors_scenario_is_recorded(cli):
    cli.trim(probes=["exec-completes-a-turn"], scenarios=[])
    cli.write("matrix/harness/scenarios/exec_long_prompt.py", EXAMPLES[1]).chmod(0o644)
    cli("sweep", "--version=0.98.0", "--results=results")
    cli("check", "--version=0.98.0", "--uses=effect:a long prompt arrives whole @exec-long-prompt", "--results=results")


REFERENCE = (ROOT / "docs/api.md").read_text(encoding="utf-8")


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
    overview, *sections = manual.split("\n## ")
    own = [section for section in sections if section.startswith("Shared") or re.search(rf"`{command}[ `]", section)]
    pages = re.findall(rf"\[`{command}`]\(([\w-]+\.md)", overview)
    own += [(ROOT / "docs" / page).read_text() for page in pages]
    documented = {"--help", *(option for text in own for option in re.findall(r"--[\w-]+", " ".join(code_in(text))))}
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"^  (?:-\w[^,\n]*, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    assert "--help" in options
    assert options - documented == set()


def test_the_generated_pages_and_schemas_are_current():
    stored = {f"schema/{name}": content for name, content in contents(ROOT / "docs/schema").items()}
    stored |= {name: (ROOT / "docs" / name).read_bytes() for name in ("rules.md", "facts.md")}
    assert stored == generated(), "run ./nox -s schemas"
