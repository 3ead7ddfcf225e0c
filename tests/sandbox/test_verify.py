"""`verify` must doubt the probes of 1.1.0 that were found to be wrong."""

import pytest

from tests.conftest import unpacked

WRONG = {
    "sandbox-exec-defaults-to-read-only": "it does not try: untrusted project",
    "exec-accepts-leading-full-auto": "it passes without `--full-auto` too",
    "app-server-accepts-on-failure": "rests on `on-failure` being spelled in another way",
    "mcp-keeps-text-beside-structured-content": "with its gate off",
    "subagent-receives-its-task": "just as these go: feature:collab",
    "compaction-shortens-history": "sent Codex's own input back",
    "hooks-trust-bypass-works": "names no front end",
    "app-server-fork-branches-history": "its mutation changes the probe's own action",
    "exec-completes-a-turn": "`assert run.exit_code == 0` has never been seen to fail",
    "config-accepts-chat-wire-api": "applied before the bug has happened",
}


@pytest.mark.long
def test_each_attack_catches_a_probe_that_was_wrong(cli, tmp_path):
    old = unpacked("1.1.0", tmp_path)
    answer = cli.json("verify", "--probes", old / "probes", "--results", old / "site/data", "--probe", ",".join(WRONG))
    doubts = {name: [doubt["reason"] for doubt in answer["doubts"] if doubt["probe"] == name] for name in WRONG}
    assert {name: doubts[name] for name, words in WRONG.items() if words not in " ".join(doubts[name])} == {}


UNMEASURABLE = """
    from matrix import not_measured

    def test_health(codex):
        said = codex.run().stdout.strip()
        if said == "old":
            not_measured("we cannot ask it")
        assert said == "good", "it is unwell"
"""


def test_what_the_harness_lacks_is_no_verdict_no_error_and_may_be_affected(cli, registry):
    for minor, word in enumerate(["old", "bad", "good"], 1):
        registry.publish_script(f"0.{minor}.0", f"echo {word}")
    own, stored = ["--probes", cli.write("test_health.py", UNMEASURABLE)], "--results=results"
    assert cli.results(*own, "--version=0.1.0")["health"]["status"] == "not measured"
    assert "we cannot ask it" in cli("probe", *own, "--version=0.1.0", "--strict", status=1).stderr
    cli("sweep", *own, stored)
    assert cli.json("sweep", *own, stored)["cells"] == 0
    assert ['"schema": 3' in (cli.folder / f"results/0.{minor}.0.json").read_text() for minor in (1, 2)] == [
        True,
        False,
    ]
    (reason,) = cli.json("check", "--probe=health", "--version=0.1.0", stored, status=1)["gate"][0]["reasons"]
    assert (reason["answer"], reason["why"]) == ("unmeasured", "not measured: we cannot ask it")
    cli("site", stored)
    page = (cli.folder / "_site/probes/health/index.html").read_text()
    assert "and those that may be" in page
    assert "&gt;=0.1.0 &lt;=0.2.0" in page
