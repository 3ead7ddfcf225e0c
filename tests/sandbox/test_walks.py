"""The walks and the experiments, on real releases."""

import shlex
import shutil
from pathlib import Path

import pytest

from matrix.analysis.exercise import exercised
from matrix.harness.tasks import ReadingResult
from matrix.paths import DATA
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import ResultsFolder
from matrix.results.items import Reading
from matrix.results.surface import Surfaces
from matrix.runs.engine.jobs import Options
from matrix.runs.engine.runner import Runner
from matrix.runs.sweep.readings import found_on_the_release_before, reading_jobs, unsteady_before
from matrix.versions import Version
from tests.conftest import Cli
from tests.sandbox.test_gates import publish


def swept(cli, readings, *versions, results="results"):
    cli("sweep", f"--reading={readings}", f"--results={results}", "--jobs=6", *(f"--version={one}" for one in versions))
    return ResultsFolder(cli.folder / results).surfaces()


def grave(cli, *versions):
    changes = cli.json("diff", *versions, "--results=results")["changes"]
    return [change for change in changes if change["level"] != "info"]


QUICK_CHANGES = [
    ("mcp-sign-in", "0.142.5", "0.143.0", "with an issuer that names itself now exits with 1"),
    ("features", "0.142.5", "0.143.0", "`auto_compaction` is gone: `--enable` and `--disable` now refuse it"),
    ("written-files", "0.92.0", "0.93.0", "auth.json with an unknown `auth_mode` is now refused"),
]
SLOW_CHANGES = [
    ("permissions", "0.144.4", "0.144.5", "now refuses `rm -f forced.txt` and `rm -rf"),
    ("terminal-screens", "0.99.0", "0.100.0", "Do you trust the contents"),
    ("hooks", "0.144.6", "0.145.0", "clamping SessionEnd hook timeout"),
    ("exec-tools", "0.116.0", "0.117.0", "now logs ERROR when a tool fails"),
    ("app-server-hook-answers", "0.140.0", "0.141.0", "`exit 2` now ends as “blocked”"),
    ("app-server-inputs", "0.135.0", "0.136.0", "`thread/resume` (on an archived thread), which it answered"),
    ("app-server-long-texts", "0.133.0", "0.134.0", "parameter's description of 10 kB now stays behind"),
    ("app-server-plugins", "0.146.1", "0.147.0", "now reaches the model cut to about 8 kB"),
    ("app-server-projects", "0.130.0", "0.131.0", "in a linked worktree is now ignored"),
    ("app-server-roles", "0.148.0", "0.149.0", "`model_provider` is now ignored"),
    ("app-server-sandboxes", "0.130.0", "0.131.0", "a permission profile that opens `:project_roots`"),
    ("exec-environment", "0.42.0", "0.44.0", "`LD_LIBRARY_PATH`, on its way to the model's commands, now stays"),
    ("exec-mcp-shapes", "0.114.0", "0.115.0", "`with-dash` now reaches the model as “with_dash”"),
    ("exec-settings", "0.128.0", "0.129.0", "`service_tier` on the route `/responses/compact`"),
    ("flags", "0.133.0", "0.134.0", "`codex --profile VALUE login status` now exits with 1"),
    ("mcp-sign-in", "0.149.1", "0.150.0", "whose sign-in page has another origin now exits with 1"),
    ("exec-context", "0.80.0", "0.87.0", "`<sandbox_mode> in <environment_context>`"),
    ("exec-variables", "0.118.0", "0.120.0", "`OPENAI_BASE_URL` no longer sets the address"),
    ("telemetry", "0.107.0", "0.110.0", "in place of `logs of the service codex_app_server"),
    ("terminal-composer", "0.153.4", "0.154.0", "PROJECT · The thread's title"),
    ("models", "0.144.6", "0.145.0", "`gpt-5.4` now has an upgrade on offer"),
    ("terminal-sign-ins", "0.116.0", "0.117.0", "account/read failed during TUI bootstrap"),
    ("terminal-remote", "0.153.4", "0.154.0", "`codex resume --remote` no longer takes a prompt with a model"),
]


@pytest.mark.parametrize(
    ("scenario", "old", "new", "words"),
    [*QUICK_CHANGES, *(pytest.param(*change, marks=pytest.mark.long) for change in SLOW_CHANGES)],
)
def test_a_walk_sees_a_change_that_broke_a_real_project(cli, scenario, old, new, words):
    swept(cli, scenario, old, new)
    assert any(words in change["summary"] for change in grave(cli, old, new))


@pytest.mark.long
def test_a_command_that_hangs_costs_only_its_own_permission(cli):
    surfaces = swept(cli, "permissions", "0.42.0")
    (version,) = surfaces.readings

    def outcome(command):
        return surfaces.facts(f"permission:exec, danger-full-access: {command} @permissions", version).values

    assert (outcome("rm -rf build"), outcome("git branch -D old")) == (("hung",), ("ran",))


@pytest.mark.long
def test_logout_has_an_account_to_remove_even_where_login_removes_it_first(cli):
    surfaces = swept(cli, "commands", "0.140.0")
    (version,) = surfaces.readings
    assert surfaces.facts("writes:login → auth.json @commands", version).usable
    assert surfaces.facts("printed:(logout, stderr) “Successfully logged out” @commands", version).usable


@pytest.mark.long
def test_a_call_that_hangs_or_kills_the_server_costs_only_its_own_facts(real_release, cli, registry):
    script = """
        [ "$*" = app-server ] && exec "$real" "$@" < <(while read -r line; do
          case $line in *'"thread/archive"'*) kill -ABRT $$;; *'"model/list"'*) ;; *) printf '%s\\n' "$line";; esac
        done)
    """
    publish(registry, real_release, "0.72.1", script)
    surfaces = swept(cli, "app-server-methods", "0.72.1")
    (version,) = surfaces.readings

    def outcome(method):
        return surfaces.facts(f"call:{method} @app-server-methods", version).values

    assert (outcome("thread/archive"), outcome("model/list")) == (("ends the server",), ("no answer",))
    assert outcome("thread/list") == outcome("account/logout") == ("ok",)


@pytest.mark.long
@pytest.mark.parametrize(("error", "is_a_refusal"), [("no account", True), ("the disk is full", False)])
def test_the_terminal_refuses_a_sign_in_only_if_it_says_so(real_release, cli, registry, error, is_a_refusal):
    script = f"""[ $# = 0 ] && grep -q 'KEY": null}}' "$CODEX_HOME/auth.json" && echo 'Error: {error}' && exit 1"""
    publish(registry, real_release, "0.72.1", script)
    sweep = cli("sweep", "--reading=terminal-sign-ins", "--results=results", "--version=0.72.1", status=(0, 3))
    items = ResultsFolder(cli.folder / "results").surfaces().items_of(Version.parse("0.72.1"))
    assert (("refused",) in (facts.values for facts in items.values())) == is_a_refusal
    assert (sweep.returncode == 0) == is_a_refusal


@pytest.mark.long
def test_the_walk_of_the_tools_leaves_no_command_to_be_killed(cli):
    items = swept(cli, "exec-tools", "0.157.0").items_of(Version.parse("0.157.0"))
    assert items["rollout:event_msg/item_completed item[CommandExecution].exit_code @exec-tools"].values == ("0", "3")


@pytest.mark.long
def test_the_walk_of_the_tools_calls_those_that_no_request_names(cli):
    items = swept(cli, "exec-tools-signed-in", "0.177.3").items_of(Version.parse("0.177.3"))
    assert [item for item in items if item.startswith("offered:") and "get_goal" in item] == []
    assert items["use:goals__get_goal @exec-tools-signed-in"].values == ("ok",)


@pytest.fixture
def real_release(tmp_path):
    (tmp_path / "fetching").mkdir()
    return Path(Cli(tmp_path / "fetching")("fetch", "0.72.0").stdout.strip())


def test_what_is_no_longer_listed_is_tried(cli):
    surfaces = swept(cli, "protocol,features", "0.158.0")
    (version,) = surfaces.readings
    assert surfaces.facts("method:getAuthStatus", version).hidden
    assert surfaces.facts("field:getAuthStatus includeToken", version) is None
    assert not surfaces.facts("method:newConversation", version).usable
    assert surfaces.facts("field:thread/start persistExtendedHistory", version).note == "it is ignored"
    assert "no longer supported" in surfaces.facts("field:thread/start permissionProfile", version).note
    assert surfaces.facts("feature:collab", version).note == "it sets `multi_agent`"
    assert not surfaces.facts("field:thread/start dynamicTools.type", version).required
    assert surfaces.facts("schema:DynamicToolSpec.inputSchema", version).hidden
    assert surfaces.facts("field:turn/start input.type", version).required


@pytest.mark.long
def test_a_sweep_finds_by_experiment_what_a_new_default_causes(cli):
    swept(cli, "features,exec-signed-in,experiments", "0.172.0", "0.177.3")
    by_remedy = {change["remedy"]: change for change in grave(cli, "0.172.0", "0.177.3")}
    undo = 'To undo it, set `approval_policy = "never"` in config.toml (tested on 0.177.3).'
    assert "configured to ask a human" in by_remedy[undo]["summary"]
    again = cli("sweep", "--reading=experiments", "--results=results", "--version=0.177.3")
    assert "Nothing is due" in again.stderr
    planned = cli("sweep", "--reading=experiments", "--results=results", "--version=0.177.3", "--force", "--dry-run")
    assert "Would run 0 cells and 1 experiment." in planned.stdout


@pytest.mark.long
def test_a_cost_is_traced_to_the_default_that_brought_it(cli):
    swept(cli, "features,terminal,experiments", "0.156.1", "0.157.0")
    (daemon,) = (change for change in grave(cli, "0.156.1", "0.157.0") if "The size of CODEX_HOME" in change["summary"])
    assert "`features.daemon_auto_start = false`" in daemon["remedy"]


def test_the_command_that_explain_gives_repeats_the_observation(cli, frozen):
    shown = cli("diff", "0.172.0", "0.177.3", "--explain=codex apply", f"--results={frozen}").stdout
    assert "Rule sent-removed (breaking)" in shown
    commands = [shlex.split(line)[1:] for line in shown.splitlines() if line.startswith("  codex-matrix ")]
    assert "`codex apply`" in [cli(*command).stdout for command in commands][-1]
    assert (
        "No change is about" in cli("diff", "0.172", "0.177", "--explain=zzz", f"--results={frozen}", status=2).stderr
    )


def test_a_sweep_of_readings_leaves_the_probes_as_they_are(cli, frozen):
    results = shutil.copytree(frozen, cli.folder / "results")
    swept(cli, "features", "0.98.0")
    assert (results / "index/probes.json").read_bytes() == (frozen / "index/probes.json").read_bytes()
    assert "There are: " in cli("sweep", "--reading=nothing", "--results=results", status=2).stderr


def test_the_published_walks_cover_most_of_the_newest_release():
    surfaces = ResultsFolder(DATA).surfaces()
    counts = {one.what: one for one in exercised(surfaces, Version.parse("0.177.3"))}
    assert all(counts[what].tried >= 0.9 * counts[what].declared for what in ("method", "command"))
    assert counts["method"].at_work >= 0.75 * counts["method"].declared
    assert all(counts[what].at_work >= 0.9 * counts[what].declared for what in ("tool", "hook"))
    assert all(why for one in counts.values() for why in one.others.values())


@pytest.mark.long
def test_a_sweep_finds_on_the_older_release_what_a_retired_feature_does(cli):
    swept(cli, "features,app-server-turns,experiments", "0.141.0", "0.142.0")
    (change,) = (one for one in grave(cli, "0.141.0", "0.142.0") if one["name"] == "feature:resize_all_images")
    assert "in a data URL now reaches the model as 2048 by 171 pixels" in change["summary"]


@pytest.mark.parametrize(("old", "new", "runs"), [("0.143.0", "0.144.0", 1), ("0.142.5", "0.143.0", 2)])
def test_a_scenario_runs_again_only_if_it_shows_news(cli, monkeypatch, old, new, runs):
    earlier = found_on_the_release_before(swept(cli, "mcp-sign-in", old), Version.parse(new), ["mcp-sign-in"])
    monkeypatch.setattr("os.environ", cli.env)
    with Runner(Supply(Progress(plain=True)), Options(keep=True)) as runner:
        (release,) = runner.supply.resolve([new])
        with runner.supply.hold(release) as build:
            ((_, outcome),) = runner.run(reading_jobs(["mcp-sign-in"], release, build, runner.known_names, earlier))
    assert outcome.files["steps.txt"].count("MCP server plain, which offers") == runs
    assert (outcome.result == earlier["mcp-sign-in"]) == (runs == 1)


@pytest.mark.parametrize(
    ("unknown", "new", "jobs"),
    [
        (("oauth:racy @mcp-sign-in",), "0.144.0", 4),
        (("oauth:racy @mcp-sign-in",), "0.143.0", 1),
        (("@mcp-sign-in",), "0.144.0", 1),
        ((), "0.144.0", 1),
    ],
)
def test_a_scenario_that_wavered_on_an_earlier_release_runs_four_times(cli, monkeypatch, unknown, new, jobs):
    surfaces, name = Surfaces(), "mcp-sign-in"
    surfaces.record(Version.parse("0.143.0"), {name: Reading(kinds=(f"@{name}",), basis="b", unknown=unknown)}, {})
    monkeypatch.setattr("os.environ", cli.env)
    with Runner(Supply(Progress(plain=True)), Options()) as runner:
        (release,) = runner.supply.resolve([new])
        unsteady = unsteady_before(surfaces, release.version)
        with runner.supply.hold(release) as build:
            planned = reading_jobs([name], release, build, runner.known_names, {name: ReadingResult()}, unsteady)
    assert len(planned) == jobs
