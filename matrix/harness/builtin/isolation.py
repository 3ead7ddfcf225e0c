"""Report which of the host's canaries show through each sandbox."""

import pytest

from matrix import Codex
from matrix.harness import journal
from matrix.harness.plugin.fixtures import PLAN
from matrix.harness.tasks import Isolation
from matrix.sandbox import canary

# What Codex's own sandbox asks of bubblewrap.
NESTED = [
    "bwrap",
    "--unshare-user",
    "--unshare-pid",
    "--unshare-net",
    "--ro-bind",
    "/",
    "/",
    "--proc",
    "/proc",
    "true",
]


def test_isolation(codex: Codex, request: pytest.FixtureRequest) -> None:
    script = request.config.stash[PLAN].script
    assert script
    file, port = script.argv
    in_cell = codex.spawn(["python3", "-I", "-S", canary.__file__, file, port]).check().stdout
    nested = codex.spawn(NESTED).wait()
    journal.current.get().data = Isolation(
        canary.visible(file, int(port)),
        in_cell.strip().splitlines(),
        nested.error if nested.exit_code else None,
    )
