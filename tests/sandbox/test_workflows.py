"""The workflows cannot run here, so these tests play their steps, read from the YAML itself."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.conftest import ROOT
from tests.helpers import contents

JOBS = yaml.safe_load((ROOT / ".github/workflows/matrix.yml").read_text())["jobs"]
DEPLOY = yaml.safe_load((ROOT / ".github/workflows/site.yml").read_text())["jobs"]["deploy"]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]


def play(cli, job, command, *, status=0, results="results", **variables):
    (line,) = [step["run"] for step in job["steps"] if re.search(rf'codex-matrix"? {command}', step.get("run", ""))]
    env = cli.env | variables | {"PATH": f"{Path(sys.executable).parent}:{cli.env['PATH']}"}
    script = line + (f" --results {results}" if results else "")
    done = subprocess.run(["bash", "-ec", script], cwd=cli.folder, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stderr


def undated(folder):
    return {name: re.sub(rb"\d{4}-\d\d-\d\dT[\d:.]+", b"", content) for name, content in contents(folder).items()}


@pytest.mark.long
def test_plan_shards_merge_and_render_give_what_one_sweep_gives(cli):
    versions, probes = (
        "0.20.0,0.25.0,0.34.0,0.36.0",
        "mcp-tool-schema-without-type resume-unknown-id-fails exec-completes-a-turn",
    )

    def plan():
        play(
            cli,
            JOBS["plan"],
            "plan",
            VERSION=versions,
            PROBE=probes,
            GITHUB_OUTPUT="output",
            results="results --shards 2",
        )
        return json.loads((cli.folder / "output").read_text().splitlines()[-1].removeprefix("shards="))

    shards = plan()
    assert [shard["versions"] for shard in shards] == ["0.36.0,0.34.0", "0.25.0,0.20.0"]
    (cli.folder / "shards").mkdir()
    for shard in shards:
        play(cli, JOBS["shard"], "sweep", VERSIONS=shard["versions"], PROBE=probes)
        (cli.folder / "shard").rename(cli.folder / f"shards/shard-{shard['name']}")
    play(cli, JOBS["publish"], "merge", GITHUB_STEP_SUMMARY="summary.md")
    play(
        cli,
        DEPLOY,
        "site",
        BASE_URL="https://example.org/matrix",
        GITHUB_SERVER_URL="https://example.org",
        GITHUB_REPOSITORY="a/b",
    )

    cli("sweep", "--version", versions, "--probe", probes, "--results", "whole")
    assert undated(cli.folder / "results") == undated(cli.folder / "whole")
    assert "| `mcp-tool-schema-without-type` | fixed |" in (cli.folder / "summary.md").read_text()
    assert "https://example.org/matrix/versions/0.36.0/" in (cli.folder / "_site/sitemap.xml").read_text()
    assert plan() == []


@pytest.mark.long
def test_the_action_measures_a_release_that_the_results_lack(cli):
    cli("sweep", "--version=0.20.0", "--results=results", "--probe=exec-completes-a-turn")
    before = contents(cli.folder / "results")
    cli.write("package.json", '{"devDependencies": {"@openai/codex": "0.36.0"}}')
    cli.write("codex-needs.toml", 'uses = ["command:exec resume"]\nprobes = ["resume-unknown-id-fails"]')
    (cli.folder / "codex-matrix").symlink_to(Path(sys.executable).parent.parent)
    inputs = {"VERSION": "pinned", "NEEDS": "codex-needs.toml", "RESULTS": "results", "RUNNER_TEMP": str(cli.folder)}
    inputs |= {"BIN": "bin", "GITHUB_ACTION_PATH": str(ROOT)}
    play(cli, ACTION, "check", status=1, results=None, GITHUB_STEP_SUMMARY="summary.md", **inputs)
    summary = (cli.folder / "summary.md").read_text()
    assert summary.startswith("## Codex 0.36.0 does not meet these needs")
    assert "an unknown id started a blank session" in summary
    assert "command:exec resume" not in summary
    assert contents(cli.folder / "results") == before


@pytest.mark.long
def test_the_action_runs_a_command_on_each_pin_and_the_newest(cli):
    cli.write("my project/package.json", '{"devDependencies": {"@openai/codex": "0.172.0"}}')
    cli.write("my project/requirements.txt", "openai-codex==0.171.0")
    (cli.folder / "codex-matrix").symlink_to(Path(sys.executable).parent.parent)
    inputs = {"VERSION": "pinned", "NEWEST": "0.177.3", "RESULTS": "", "JUNIT": "", "SCRIPT": ""}
    inputs |= {"COMMAND": "codex --help | grep '^  apply'", "RUNNER_TEMP": str(cli.folder)}
    cli.trim(probes=["exec-completes-a-turn"], scenarios=["exec"])
    inputs["PYTHONPATH"] = str(cli.folder)
    cli.folder /= "my project"
    play(cli, ACTION, "bisect", status=1, results=None, GITHUB_STEP_SUMMARY="../summary.md", **inputs)
    play(cli, ACTION, "diff", results=None, GITHUB_STEP_SUMMARY="../summary.md", **inputs)
    ran, _, changes = (cli.folder / "../summary.md").read_text().partition("## From Codex 0.172.0 to 0.177.3")
    assert "| exit 0 | 0.171.0, 0.172.0 |" in ran
    assert "## From Codex 0.171.0 to 0.177.3" in ran
    assert "| 0.177.3 | exit 1 |" in ran
    assert "apply" in changes.partition("### Headlines")[2]


@pytest.mark.parametrize(("status", "calls"), [(0, "ran"), (1, "ran"), (3, "ran enabled ran")])
def test_the_runner_is_changed_only_after_a_fault(cli, status, calls):
    script = shutil.copy(ROOT / ".github/with-sandbox-if-needed", cli.folder)
    cli.write("enable-sandbox", "#!/bin/sh\necho enabled", executable=True)
    command = [script, "sh", "-c", f"echo ran; exit {status}"]
    done = subprocess.run(command, env=cli.env | {"RUNNER_OS": "Linux"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (status, calls.split())


def test_results_are_pushed_on_top_of_other_commits(tmp_path):
    def shell(script):
        identity = 'git() { command git -c user.name=u -c user.email=u@localhost "$@"; }; '
        return subprocess.check_output(["bash", "-ec", identity + script], cwd=tmp_path, text=True)

    shell("git init -q --bare origin; git clone -q origin a 2>&1; cd a; git commit -qm one --allow-empty; git push -q")
    shell("git clone -q origin b; cd a; git commit -qm two --allow-empty; git push -q")
    script = ROOT / ".github/commit-results"
    shell(f"cd b; mkdir -p site/data; echo 1 > site/data/x; '{script}'; '{script}'")
    assert shell("git -C origin log --format=%s").splitlines() == ["Update the measured results", "two", "one"]


@pytest.mark.parametrize("path", [ROOT / "action.yml", *sorted(ROOT.glob(".github/*s/**/*.yml"))], ids=str)
def test_actions_are_pinned_and_no_input_reaches_a_shell_as_code(path):
    document = yaml.safe_load(path.read_text())
    jobs = [job for job in document.get("jobs", {}).values() if "uses" not in job]
    assert not jobs or document["permissions"] == {}
    assert all("timeout-minutes" in job for job in jobs)
    for step in (step for job in jobs or [document["runs"]] for step in job["steps"]):
        assert re.fullmatch(r"\./.*|.*@[0-9a-f]{40}", step.get("uses", "./"))
        assert "${{" not in step.get("run", "")


@pytest.mark.parametrize(("pin", "status"), [("0.145.0", 0), ("0.146.1", 0), ("0.147.0", 1)])
def test_the_action_annotates_a_project_and_gates_a_pull_request_that_moves_the_pin(cli, frozen, pin, status):
    manifest = '{"devDependencies": {"@openai/codex": "PIN"}}'
    cli.write("apps/a/package.json", manifest.replace("PIN", "0.145.0"))
    cli.write("apps/a/run.sh", "codex exec --full-auto")
    commit = "git init -q; git add .; git -c user.name=u -c user.email=u@localhost commit -qm one"
    subprocess.run(["bash", "-ec", commit], cwd=cli.folder, check=True)
    cli.write("apps/a/package.json", manifest.replace("PIN", pin))
    (cli.folder / "tmp/codex-matrix").symlink_to(Path(sys.executable).parent.parent)
    inputs = {"VERSION": "pinned", "NEWEST": "latest", "RESULTS": str(frozen), "BASE": "HEAD", "BIN": "bin"}
    runner = {"RUNNER_TEMP": str(cli.folder / "tmp"), "GITHUB_STEP_SUMMARY": str(cli.folder / "summary.md")}
    script, env = ROOT / ".github/run-impact", cli.env | inputs | runner
    done = subprocess.run([script], cwd=cli.folder / "apps/a", env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert ("::error file=apps/a/run.sh,line=1," in done.stdout) == (pin != "0.146.1")
    newer = "0.177.3" if pin == "0.145.0" else pin
    assert (cli.folder / "summary.md").read_text().startswith(f"## From Codex 0.145.0 to {newer}")
