"""`impact` on small projects and homes, against real results."""

import json
import re
import tomllib

import jsonschema
import pytest

from matrix.analysis.impact.findings import Upgrade
from matrix.analysis.impact.names import Names
from matrix.analysis.impact.project import impact_on
from matrix.errors import UsageError
from matrix.paths import DATA
from matrix.project.installed import installed_version
from matrix.project.usage import folder, reading
from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts
from matrix.versions import Version
from tests.conftest import ROOT
from tests.unit.test_notes import stored

FULL_AUTO = "0.146.1", "0.147.0"
CALL = 'spawn("codex", ["exec", "--full-auto", prompt]);\n'


@pytest.fixture(scope="module")
def results(frozen):
    stored = ResultsFolder(frozen)
    return stored.matrix(), Names(stored.surfaces())


@pytest.fixture
def found(results, tmp_path):
    """The findings in a project of one file, each as its certainty, its first need and its first line."""
    matrix, names = results

    def find(name, text, step=FULL_AUTO):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        upgrade = Upgrade(matrix, names.surfaces, *map(Version.parse, step))
        impact = impact_on(reading.read_project(tmp_path, names.vocabulary).mentions, names, upgrade)
        return [(one.certainty, one.needs[0], one.places[0].line) for one in impact.findings]

    return find


@pytest.fixture
def impact(cli, frozen):
    cli.env |= {"CODEX_HOME": str(cli.folder / "home"), "PATH": str(cli.folder / "bin")}
    return lambda *arguments, status=0: cli("impact", "--results", frozen, *arguments, status=status)


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("run.js", CALL, 1),
        ("run.js", f"\ufeff// first\r\n\r\n{CALL}", 3),
        ("dist/index.cjs", "execSync(`codex exec --full-auto ${prompt}`);", 1),
        ("run.ts", 'const args = ["exec"];\nif (auto) args.push("--full-auto");\nspawn(codexBin, args);', 2),
        ("run.py", 'def run():\n    cmd = [CODEX_BIN, "exec"]\n    cmd.append("--full-auto")\n', 3),
        ("run.go", 'package a\nfunc run() { exec.Command("codex", "exec", "--full-auto") }', 2),
        ("run.rs", 'fn run() {\n Command::new("codex").args(["exec", "--full-auto"]);\n}', 2),
        ("run.sh", 'timeout 60 "$CODEX_BIN" exec \\\n  --full-auto "$1"', 2),
        ("bin/run", "#!/bin/sh\ncodex exec --full-auto", 2),
        ("skills/ask/SKILL.md", "Run:\n\n```bash\ncodex exec --full-auto <prompt>\n```\n", 4),
        (".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - run: npx @openai/codex exec --full-auto", 4),
        (".github/workflows/e2e-test.yml", "jobs:\n  a:\n    steps:\n      - run: codex exec --full-auto", 4),
        (".gitlab-ci.yml", "a:\n  script:\n    - true\n    - codex exec --full-auto", 4),
        ("package.json", '{"scripts": {\n"ask": "codex exec --full-auto"}}', 2),
        ("package.json", '{"scripts": {\n"ask": "cross-env A=1 pnpm exec codex exec --full-auto"}}', 2),
        ("Makefile", 'ask:\n\t@codex exec \\\n\t  --full-auto "$(TASK)"', 3),
        ("Makefile", "FLAGS := --full-auto\nask:\n\t-$(CODEX) exec $(FLAGS)", 1),
        ("Dockerfile", "FROM node\nRUN codex exec --full-auto", 2),
        ("Dockerfile", 'FROM node\nENTRYPOINT ["codex"]\nCMD ["exec", "--full-auto"]', 3),
        ("Dockerfile", '\ufefffrom node\r\n\r\nentrypoint ["codex"]\r\ncmd ["exec", "--full-auto"]\r\n', 4),
        (".codex/config.toml", '[mcp_servers.a]\ncommand = "codex"\nargs = ["exec", "--full-auto"]', 3),
    ],
)
def test_a_flag_on_its_way_to_codex_is_certain(found, name, text, line):
    assert found(name, text) == [("certain", "flag:exec --full-auto", line)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("run.js", f"// {CALL}spawn('codex', ['exec']);"),
        ("run.js", 'console.log("codex exec --full-auto is one way");'),
        ("run.js", 'spawn("other", ["exec", "--full-auto"]); spawn("codex", ["exec"]);'),
        ("run.js", f"if (semver.lt(version, '0.147.0')) {CALL}"),
        ("run.py", 'def run():\n    """codex exec --full-auto"""\n    parser.add_argument("--full-auto")'),
        ("run.sh", "# codex exec --full-auto\necho codex exec --full-auto"),
        ("run.sh", "sudo docker -C codex exec --full-auto"),
        ("README.md", "```\ncodex exec --full-auto\n```"),
        ("node_modules/a/run.js", CALL),
        ("tests/run.js", CALL),
    ],
)
def test_what_does_not_reach_codex_is_not_blamed(found, name, text):
    assert found(name, text) == []


ERRORS = "'contextWindowExceeded', 'usageLimitExceeded', 'serverOverloaded', 'unauthorized', 'badRequest', 'other'"
ON_FAILURE = ("0.142.5", "0.143.0"), "certain", "approvalPolicy=on-failure"
FILTER = 'select(.type == "event_msg" and .payload.type == "user_message")'
ROLLOUT = """
def read(record):  # of Codex
    if record["type"] == "session_meta": return
    if record["type"] == "event_msg" and record["payload"]["type"] in ("user_message", {more}): yield record
"""


@pytest.mark.parametrize(
    ("name", "text", "step", "certainty", "need"),
    [
        ("a.js", 'spawn("codex", ["-a", "untrusted"])', ("0.148.0", "0.149.0"), "certain", "flag:-a=untrusted"),
        ("a.js", 'spawn("codex", ["cloud", "exec"])', ("0.172.0", "0.177.3"), "certain", "command:cloud"),
        ("a.py", 'send("thread/rollback")', ("0.155.1", "0.156.0"), "certain", "method:thread/rollback"),
        (".codex/config.toml", 'approval_policy = "untrusted"', ("0.148.0", "0.149.0"), "certain", "untrusted"),
        ("a.sh", """codex exec -c 'approval_policy="untrusted"'""", ("0.148.0", "0.149.0"), "certain", "untrusted"),
        (".codex/hooks.json", '{"description": "a", "hooks": {}}', ("0.139.0", "0.140.0"), "certain", "description"),
        ("codex.ts", f"const a = z.enum([{ERRORS}]);", ("0.150.1", "0.151.0"), "possible", "CodexErrorInfo"),
        ("a.py", ROLLOUT.format(more=""), FULL_AUTO, "possible", "event_msg/user_message"),
        ("a.sh", f"jq '{FILTER}' ~/.codex/sessions/*", FULL_AUTO, "possible", "event_msg/user_message"),
        ("a.go", 'func a() { c.Call("thread/start", M{"approvalPolicy": "on-failure"}) }', *ON_FAILURE),
        ("a.go", 'func a() { c.Call("thread/start", &P{ApprovalPolicy: "on-failure"}) }', *ON_FAILURE),
        ("a.rs", 'fn a() { c.call("thread/start", json!({"approvalPolicy": "on-failure"})); }', *ON_FAILURE),
        (
            "a.rs",
            'fn a() { json!({"method": "thread/start", "params": {"approvalPolicy": "on-failure"}}); }',
            *ON_FAILURE,
        ),
        ("a.js", 'send({method: "thread/start", params: {approvalPolicy: "on-failure"}});', *ON_FAILURE),
        ("codex.js", 'join(root, "vendor", triple, "codex", name)', ("0.132.0", "0.133.0"), "certain", "file:vendor"),
    ],
)
def test_each_kind_of_use_is_found(found, name, text, step, certainty, need):
    (finding,) = found(name, text, step)
    assert finding[0] == certainty
    assert need in finding[1]


def test_code_that_handles_both_forms_is_not_blamed(found):
    assert found("a.py", ROLLOUT.format(more='"item_completed"')) == []
    assert found("codex.ts", f"const a = z.union([z.enum([{ERRORS}]), z.string()]);", ("0.150.1", "0.151.0")) == []


def test_what_git_ignores_is_skipped_but_a_published_package_is_read_whole(found, tmp_path):
    (tmp_path / ".gitignore").write_text("\ufeffdist/\r\n")
    assert found("dist/run.js", CALL)
    (tmp_path / ".git").mkdir()
    assert not found("dist/run.js", CALL)


def test_a_project_gets_its_line_and_the_last_release_without_a_finding(cli, impact):
    cli.write("a/package.json", '{"dependencies": {"@openai/codex": "0.145.0"}}')
    cli.write("a/run.js", f"\n{CALL}")
    cli.write("a/broken.py", "codex = (((")
    said = " ".join(impact("a").stdout.split())
    assert f"run.js:2 {CALL.strip()} Breaking from 0.147.0" in said
    assert "The newest release without a certain finding is 0.146.1." in said
    assert "1 file could not be read in full: `broken.py`" in said
    assert not re.search(r"\bsafe", said)
    answer = json.loads(impact("a", "--json").stdout)
    jsonschema.validate(answer, json.loads((ROOT / "docs/schema/answers/impact.json").read_bytes()))
    (finding,) = answer["findings"]
    assert (finding["certainty"], finding["level"], finding["release"]) == ("certain", "breaking", "0.147.0")
    assert finding["places"] == [{"file": "run.js", "line": 2}]
    (result,) = json.loads(impact("a", "--sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}
    impact("a", "--fail-on=breaking", status=1)
    impact("a", "--fail-on=breaking", "--to=0.146.1")


def test_saved_needs_give_check_the_same_answer(cli, impact, frozen):
    cli.write("run.js", CALL)
    impact(".", "--from=0.145.0", "--save-needs")
    assert "flag:exec --full-auto" in tomllib.loads((cli.folder / "codex-needs.toml").read_text())["uses"]
    assert cli.json("check", "--results", frozen)["newest"] == "0.146.1"


@pytest.mark.parametrize(
    ("text", "said"), [(CALL, "Pass it as --from"), ("export const a = 1;", "that can be read mentions Codex")]
)
def test_a_project_without_a_pin_or_without_codex_is_told_so(cli, impact, text, said):
    cli.write("a/run.js", text)
    assert said in " ".join(impact("a", status=2).stderr.split())


def test_links_are_not_followed_and_a_huge_folder_is_refused(tmp_path, monkeypatch):
    for name in ("outside/run.js", "a/one.js", "a/two.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(CALL)
    (tmp_path / "a/folder").symlink_to(tmp_path / "outside")
    (tmp_path / "a/file.js").symlink_to(tmp_path / "outside/run.js")
    assert [path.name for path in folder.own_files(tmp_path / "a")] == ["one.js", "two.js"]
    monkeypatch.setattr(folder, "MAX_FILES", 1)
    with pytest.raises(UsageError, match="more than 1 files"):
        folder.own_files(tmp_path / "a")


@pytest.mark.parametrize("output", ["--all", "--json", "--markdown", "--sarif", "--annotate"])
def test_no_secret_of_a_project_or_a_home_is_printed(cli, impact, output):
    cli.write("a/run.sh", "OPENAI_API_KEY=canary-one-0123456789 codex exec --full-auto --header 'Bearer canary2abcdef'")
    cli.write("home/config.toml", 'approval_policy = "untrusted" # canary3\n[mcp_servers.a.env]\nTOKEN = "canary4"')
    for arguments, named in ((["a"], "--full-auto"), ([], "untrusted")):
        done = impact(*arguments, "--from=0.146.1", output)
        assert named in done.stdout
        assert "canary" not in done.stdout + done.stderr


def test_a_person_is_told_what_is_refused_and_what_is_misplaced_in_one_screen(cli, impact):
    cli.write("home/config.toml", 'approval_policy = "untrusted"\n[tui]\nmodel_reasoning_effort = "high"\n')
    (cli.folder / "home/auth.json").mkdir()  # reading it would fail
    said = impact("--from=0.148.0", "--to=0.149.0").stdout
    assert len(said.splitlines()) <= 50
    assert re.search(r"config.toml:1 .* is no longer supported.* config.toml:3 .* to the top", " ".join(said.split()))
    assert "could not be read" not in said


def test_a_default_that_a_person_has_set_is_not_news(cli, impact):
    def defaults(config):
        cli.write("home/config.toml", config)
        return [change["name"] for change in json.loads(impact("--from=0.172.0", "--json").stdout)["defaults"]]

    assert "request:model" in defaults("")
    assert "request:model" not in defaults('model = "mine"')
    assert "request:model" in defaults('[profiles.work]\nmodel = "mine"')
    assert "request:model" not in defaults('profile = "work"\n[profiles.work]\nmodel = "mine"')


def test_codexs_own_words_are_not_hidden_because_a_home_has_them_as_arguments(cli, impact):
    cli.write("home/config.toml", '[mcp_servers.me]\ncommand = "codex"\nargs = ["mcp-server"]')
    assert "no longer has `codex mcp-server`" in impact("--from=0.153.4", "--fail-on=breaking", status=1).stdout


def test_a_project_that_only_uses_the_action_hears_of_a_new_default_model_however_far_it_goes(cli, impact):
    cli.write("a/.github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - uses: openai/codex-action@v1")
    for old in ("0.140.0", "0.172.0"):
        behaviours = json.loads(impact("a", f"--from={old}", "--json").stdout)["behaviours"]
        assert "request:model" in [change["name"] for change in behaviours]


@pytest.mark.parametrize(
    ("program", "beside"),
    [
        ("lib/node_modules/@openai/codex/bin/codex.js", "lib/node_modules/@openai/codex/package.json"),
        ("Caskroom/codex/0.150.1/codex-aarch64-apple-darwin", ""),
        (".codex/packages/standalone/releases/0.150.1-x86_64-unknown-linux-musl/codex", ""),
        ("venv/bin/codex", "venv/lib/python3.12/site-packages/openai_codex_cli_bin-0.150.1.dist-info/METADATA"),
    ],
)
def test_the_installed_release_is_read_from_its_package(cli, monkeypatch, program, beside):
    path = cli.write(program, "#!/bin/sh\ntouch ran", executable=True)
    if beside:
        cli.write(beside, '{"name": "@openai/codex", "version": "0.150.1"}')
    (cli.folder / "bin").mkdir()
    (cli.folder / "bin/codex").symlink_to(path)
    monkeypatch.setenv("PATH", str(cli.folder / "bin"))
    monkeypatch.chdir(cli.folder)
    assert installed_version().name == "0.150.1"
    assert not (cli.folder / "ran").exists()


def test_a_list_that_is_assigned_again_is_another_command_line(found):
    text = 'if (old) { args = ["exec", "resume", "--json"]; } else { args = ["exec"]; args.push("--full-auto"); }'
    assert found("codex.js", text) == [("certain", "flag:exec --full-auto", 1)]


def test_a_client_of_every_method_is_no_copy_of_the_schema(found, results):
    methods = sorted(name.removeprefix("method:") for name in results[1].of_kind("method"))
    step = "0.155.1", "0.156.0"
    calls = "".join(f'request("{method}")\n' for method in methods)
    assert "method:thread/rollback" in [need for _, need, _ in found("codex.py", calls, step)]
    assert found("codex.py", f"METHODS = {methods}", step) == []


@pytest.fixture(scope="module")
def published():
    """The frozen results are older than the walks. What these cases rest on lies in releases that are long past."""
    stored = ResultsFolder(DATA)
    return stored.matrix(), Names(stored.surfaces())


@pytest.mark.parametrize(
    ("name", "text", "step", "said"),
    [
        ("a.sh", "codex exec --full-auto hi", "0.120.0 0.150.0", "Pass `--sandbox workspace-write -c approval_policy"),
        ("a.sh", "codex --yolo mcp-server", "0.150.0 0.154.0", "no longer has `codex mcp-server`"),
        ("a.sh", "codex exec --enable apps_mcp_gateway hi", "0.110.0 0.120.0", "`--enable` with it stops Codex"),
        ("a.sh", "codex exec -c reasoning_effort=high hi", "0.172.0 0.177.3", "an unknown `-c` key stops Codex"),
        ("a.sh", "codex exec -c model_providers.ollama.base_url=x hi", "0.110.0 0.120.0", "reserved built-in provider"),
        ("a.sh", "codex exec -c model_providers.a.wire_api=chat hi", "0.90.0 0.98.0", 'wire_api = "chat"` is refused'),
        (".codex/config.toml", 'notify = ["a"]', "0.125.0 0.140.0", "now ignored (it had its effect). Do without it"),
        (".codex/config.toml", '[[hooks.Stop.hooks]]\ncommand = "a"', "0.128.0 0.140.0", "Trust the hook"),
        ("codex.toml", '[profiles.a]\nmodel = "b"', "0.133.0 0.140.0", "Move the table's keys into `NAME.config.toml`"),
        ("codex.ts", 'request("thread/start", {approvalPolicy: "on-failure"});', "0.140.0 0.150.0", "Ask for `on-req"),
        ("codex.ts", 'request("thread/rollback", {threadId});', "0.150.1 0.155.1", "do not support thread/rollback"),
        ("codex.ts", 'request("thread/start", {permissionProfile});', "0.130.0 0.150.0", "now refuses `permissionPro"),
        (
            "codex.ts",
            'request("turn/start", {sandboxPolicy: {readOnlyAccess}});',
            "0.125.0 0.128.0",
            "`readOnlyAccess`",
        ),
    ],
)
def test_what_only_trying_showed_is_a_finding(published, tmp_path, name, text, step, said):
    matrix, names = published
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(f"{text}\n{'// codex' * name.endswith('.ts')}")
    upgrade = Upgrade(matrix, names.surfaces, *map(Version.parse, step.split()))
    (finding,) = impact_on(reading.read_project(tmp_path, names.vocabulary).mentions, names, upgrade).findings
    assert finding.level == "breaking"
    assert said in f"{finding.summary} {finding.remedy}"


@pytest.mark.parametrize(
    ("name", "text", "is_hit"),
    [
        (".codex/config.toml", 'model = "gpt-5.2"', True),
        ("a.sh", "codex exec -m gpt-5.2 hi", True),
        ("a.sh", "codex exec --model=gpt-5.2 hi", True),
        ("a.sh", "codex exec -c model=gpt-5.2 hi", True),
        ("a.sh", "codex exec -m gpt-5.5 hi", False),
        ("a.sh", "codex exec hi; other --model gpt-5.2", False),
    ],
)
def test_a_model_that_leaves_the_list_is_a_risk_for_whoever_names_it(published, tmp_path, name, text, is_hit):
    matrix, names = published
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    upgrade = Upgrade(matrix, names.surfaces, Version.parse("0.154.0"), Version.parse("0.155.0"))
    findings = impact_on(reading.read_project(tmp_path, names.vocabulary).mentions, names, upgrade).findings
    assert [(finding.level, finding.needs) for finding in findings] == [("risky", ["model:gpt-5.2"])] * is_hit


@pytest.mark.parametrize(
    ("name", "text", "is_hit"),
    [
        (".codex/config.toml", "[features]\nuse_legacy_landlock = true\n", True),
        (".codex/config.toml", "[features]\nuse_legacy_landlock = false\n", False),
        ("run.sh", "codex exec --enable use_legacy_landlock go\n", True),
        ("run.sh", "codex exec -c features.use_legacy_landlock=true go\n", True),
        ("run.sh", "codex exec --disable use_legacy_landlock go\n", False),
    ],
)
def test_a_feature_that_stays_listed_and_breaks_is_a_finding_for_whoever_turns_it_on(cli, name, text, is_hit):
    (cli.folder / "project" / name).parent.mkdir(parents=True)
    (cli.folder / "project" / name).write_text(text)
    step = ("--from=0.155.1", "--to=0.156.0", "--fail-on=breaking")
    answer = cli("impact", "project", *step, status=int(is_hit)).stdout
    assert ("the command did not run" in " ".join(answer.partition("Certain")[2].split())) == is_hit


def test_a_scenario_that_both_releases_cannot_run_is_no_gap(cli, published):
    _, names = published
    assert names.surfaces.scenarios_not_comparable(*map(Version.parse, ("0.154.0", "0.155.0"))) == ["mcp-server"]
    (cli.folder / "project").mkdir()
    (cli.folder / "project" / "run.sh").write_text("codex exec go\n")
    assert "not recorded" not in " ".join(cli("impact", "project", "--from=0.154.0", "--to=0.155.0").stdout.split())


def findings_in_a_meter(tmp_path, typed, before, after):
    """In a program that types a slash command and waits for some words."""
    matrix, surfaces = stored(before, after)
    (tmp_path / "meter.py").write_text(
        f'codex = spawn("codex")\ncodex.send("{typed}")\ncodex.expect("Weekly limit resets")\n'
    )
    names = Names(surfaces)
    mentions = reading.read_project(tmp_path, names.vocabulary).mentions
    return impact_on(mentions, names, Upgrade(matrix, surfaces, *matrix.dates)).findings


@pytest.mark.parametrize(("typed", "is_found"), [("/status\\r", True), ("/statusline", False), ("/status/x", False)])
def test_words_that_a_slash_command_lost_concern_the_code_that_types_it(tmp_path, typed, is_found):
    kept = {"shows:(/status) Session @terminal": Facts()}
    before = kept | {"shows:(/status) Weekly limit resets on Monday @terminal": Facts()}
    findings = findings_in_a_meter(tmp_path, typed, before, kept)
    expected = ("risky", 3, "The terminal's answer to `/status` no longer shows “Weekly limit resets on Monday”.")
    assert [(one.level, one.places[0].line, one.summary) for one in findings] == [expected] * is_found


@pytest.mark.parametrize(("command", "is_found"), [("/status", False), ("/usage", True)])
def test_only_the_same_slash_commands_new_words_can_stand_in_for_lost_ones(tmp_path, command, is_found):
    before = {"shows:(/status) Weekly limit resets on Monday @terminal": Facts()}
    after = {f"shows:({command}) Weekly limit resets soon @terminal": Facts()}
    assert bool(findings_in_a_meter(tmp_path, "/status", before, after)) == is_found
