import json

import pytest

from tests.helpers import HEALTH_PROBE, contents, publish_history

AGENTS = "resume-agents-md-edit-not-duplicated"


def test_a_real_regression_from_end_to_end(cli):
    done = cli("probe", "--version", "codex-cli 0.158.0", "--probe", AGENTS, "--json", "out.json", "--keep")
    assert "AGENTS.md sent 2 times, expected 1" in done.stdout
    assert "https://github.com/openai/codex/issues/43295" in done.stdout
    answer = json.loads((cli.folder / "out.json").read_text())
    (row,) = answer["results"]
    assert (answer["schema"], row["version"], row["probe"], row["status"]) == (1, "0.158.0", AGENTS, "fail")
    assert row["seconds"] > 0
    kept = contents(cli.folder / "codex-matrix-evidence/0.158.0" / AGENTS)
    assert len(json.loads(kept["01-requests.json"])) == 3
    assert b"Reply number 1." in kept["03-command.txt"]


def test_a_real_binary_with_its_own_sandbox(cli):
    binary = cli("fetch", "0.158.0").stdout.strip()
    probe = "containment-writes-stay-in-workspace"
    assert cli.results("--binary", binary, "--probe", probe)[probe]["status"] == "pass"
    assert f"{probe} gives pass on 0.158.0" in cli("doctor", "--version", "0.158.0").stdout


def test_exit_codes(cli, registry):
    publish_history(registry, "good bad broken")
    probe = ["probe", "--probes", cli.write("test_health.py", HEALTH_PROBE), "--version"]
    cli(*probe, "0.2", status=0)
    cli(*probe, "0.1", "--strict", status=0)
    cli(*probe, "0.1", "--version", "0.2", "--strict", status=1)
    cli(*probe, "0.4", status=2)
    cli(*probe, "0.3", status=3)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--probe", "resume-agents-md-edit-aplied"], "Did you mean 'resume-agents-md-edit-applied'"),
        (["--probe", "nothing-*"], "No probe matches"),
        (["--binary", "missing"], "no such file"),
        (["--binary", "x", "--version", "0.1"], "one or the other"),
        (["--json", "no/such/folder.json"], "Cannot write"),
        (["--json", "--markdown"], "same place"),
        (["--timeout", "soon"], "not a time"),
    ],
)
def test_bad_usage_is_refused_before_any_download(cli, registry, arguments, said):
    assert said in cli("probe", *arguments, status=2).stderr
    assert registry.requests == []


def test_pdb_stops_in_the_probe_with_its_cell_alive(cli):
    probe = cli.write("test_stop.py", "def test_stop(codex):\n    codex.project.write('f', 'alive')\n    assert 0")
    commands = "p codex.project.read('f').upper()\nc\n"
    done = cli("probe", "--binary", cli.stand_in("true"), "--probes", probe, "--pdb", stdin=commands)
    assert "'ALIVE'" in done.stderr
    assert "fail" in done.stdout


def test_own_probes_may_have_helpers_and_fixtures(cli):
    cli.write("mine/conftest.py", "import pytest\n@pytest.fixture\ndef word(): return 'hi'")
    cli.write("mine/shouting.py", "def shout(text): return text.upper()")
    cli.write(
        "mine/one.py",
        "from shouting import shout\ndef test_one(codex, word): assert codex.run() and shout(word) == 'HI'",
    )
    for path in ("mine", "mine/one.py"):
        assert cli.results("--binary", cli.stand_in("true"), "--probes", path)["one"]["status"] == "pass"


def test_the_starter_runs_and_is_never_overwritten(cli):
    cli("new", "my-first-probe")
    rows = cli.results("--probes", "test_my_first_probe.py", "--version", "0.36.0")
    assert rows["my-first-probe"]["status"] == "pass"
    assert "exists" in cli("new", "my-first-probe", status=2).stderr
    cli("new", "../escape", status=2)


def test_a_disagreement_with_the_results_is_pointed_out_and_not_written(cli, registry):
    publish_history(registry, "good")
    shared = ["--probes", cli.write("test_health.py", HEALTH_PROBE), "--results", "results"]
    cli("sweep", *shared)
    before = contents(cli.folder / "results")
    assert "disagrees" not in cli("probe", *shared).stdout
    registry.publish_script("0.1.0", "echo bad")
    assert "disagrees with the published results" in cli("probe", *shared).stdout
    assert contents(cli.folder / "results") == before


def test_markdown_names_both_sides_of_a_change(cli, registry):
    publish_history(registry, "good bad")
    report = cli("probe", "--probes", cli.write("test_health.py", HEALTH_PROBE), "--version=all", "--markdown").stdout
    assert "**Last good:** 0.1.0 (2026-01-02)\n- **First bad:** 0.2.0 (2026-01-02)" in report
    assert "compare/rust-v0.1.0...rust-v0.2.0" in report
