"""Scenarios are found by being there, and are due again when their own code changes."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

BASES = """
import json
from matrix.harness.readers import all_readers
print(json.dumps({name: reader.basis("tarball") for name, reader in all_readers().items()}))
"""


@pytest.fixture
def due_after(tmp_path):
    """The readers whose basis changes when text is added to a file, in a copy of the package."""
    harness = shutil.copytree(ROOT / "matrix", tmp_path / "matrix") / "harness"

    def bases():
        return json.loads(subprocess.check_output([sys.executable, "-c", BASES], cwd=tmp_path))

    def add(name, text):
        before = bases()
        with (harness / name).open("a") as file:
            file.write(text)
        return [name for name, basis in bases().items() if basis != before.get(name)]

    return add


def test_only_the_scenario_that_was_edited_or_added_is_due(due_after):
    assert due_after("scenarios/compaction.py", "# a comment\n") == []
    assert due_after("scenarios/compaction.py", "LIMIT = 1\n") == ["compaction"]
    assert due_after("scenarios/exec_again.py", (ROOT / "matrix/harness/scenarios/exec.py").read_text()) == [
        "exec-again"
    ]


def test_a_shared_helper_counts_for_the_scenarios_that_use_it(due_after):
    due = due_after("recording/calls.py", "LIMIT = 1\n")
    assert "app-server-calls" in due
    assert "exec" not in due
