"""`probe --binary --against`, and `diff` of a path."""

import shutil
from pathlib import Path

import pytest

PROBES = "--probe=exec-accepts-full-auto,exec-completes-a-turn,patch-keeps-crlf"


@pytest.fixture
def binary(cli):
    return lambda version: Path(cli("fetch", version).stdout.strip())


@pytest.mark.long
def test_only_differences_are_reported_and_fail(cli, binary):
    cli.trim(probes=PROBES.partition("=")[2].split(","), scenarios=["exec"])
    found = cli.json("probe", "--binary", binary("0.147.0"), "--against=0.146.1", PROBES, "--strict", status=1)
    assert [(row["probe"], row["status"]) for row in found["results"]] == [("exec-accepts-full-auto", "fail")]
    assert [row["status"] for row in found["against"]["results"]] == ["pass"]
    changed = {item for change in found["against"]["changes"] for item in change["items"]}
    assert "flag:exec --full-auto" in changed
    assert "command:exec" not in changed


def test_a_wrapper_is_explained_and_works_with_what_it_needs(cli, binary):
    (cli.folder / "store").mkdir()
    shutil.copy(binary("0.36.0"), cli.folder / "store/real")
    for target in (f"'{cli.folder}/store/real'", '"$(dirname "$0")/../store/real"'):
        options = ["--binary", cli.stand_in(f'exec {target} "$@"'), "--probe=exec-completes-a-turn"]
        assert "Add --include" in cli("probe", *options, status=2).stderr
        assert cli.results(*options, "--include=store")["exec-completes-a-turn"]["status"] == "pass"


def test_a_lone_binary_is_answered_in_codexs_own_words(cli, binary):
    shutil.copy(binary("0.177.3"), cli.folder / "codex")
    done = cli("probe", "--binary=./codex", "--probe=containment-network-*-signed-in", status=3)
    assert "failed to spawn code-mode host" in " ".join(done.stdout.split())
    assert "doctor" not in done.stderr
