import re

import pytest

from tests.conftest import ROOT
from tests.unit.test_docs import EXAMPLES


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
    cli.write("matrix/harness/scenarios/exec_long_prompt.py", EXAMPLES[1])
    cli("sweep", "--version=0.98.0", "--results=results")
    cli("check", "--version=0.98.0", "--uses=effect:a long prompt arrives whole @exec-long-prompt", "--results=results")
