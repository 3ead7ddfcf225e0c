"""`bisect --project`, and what goes with it."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from matrix.errors import UsageError
from matrix.project import snapshot
from matrix.project.model_script import read_model_script
from tests.helpers import contents, publish_history, until

TRIPLE = "x86_64-unknown-linux-musl"
BUNDLED = "#!/bin/sh\necho bundled\n"
NODE_TEST = """
    import assert from "node:assert";
    import fs from "node:fs";
    import test from "node:test";
    import { Codex } from "@openai/codex-sdk";

    test("a turn", async () => {
      const turn = await new Codex().startThread({ sandboxMode: "danger-full-access" }).run("go");
      const requests = await (await fetch(process.env.CODEX_MATRIX_REQUESTS_URL)).json();
      assert.deepEqual([turn.finalResponse, turn.usage.output_tokens, requests.length], ["Done.", 12, 2]);
      assert.ok(fs.existsSync("made.txt"));
    });
"""
PYTHON_TEST = """
    from openai_codex import Codex

    def test_turn():
        with Codex() as codex:
            assert codex.thread_start().run("hello").final_response == "Reply number 1."

    def test_models():
        with Codex() as codex:
            assert codex.models().data
"""


def in_project(cli, *arguments, status=0):
    return cli.json("bisect", "--project", "app", *arguments, status=status)


def outcomes(found):
    return [(stretch["first"], stretch["last"], stretch["outcome"]) for stretch in found["ranges"]]


@pytest.mark.long
def test_a_node_project_runs_the_release_in_place_of_its_own(cli):
    reporter = "--test-reporter=junit --test-reporter-destination=junit.xml"
    cli.write("app/package.json", json.dumps({"type": "module", "scripts": {"test": f"node --test {reporter}"}}))
    cli.write("app/turn.test.js", NODE_TEST)
    cli.write("replies.json", '[{"run": "touch made.txt"}, {"say": "Done.", "usage": {"output_tokens": 7}}]')
    install = "git init -q && npm install --silent --ignore-scripts @openai/codex-sdk@0.169.0"
    subprocess.run(install, shell=True, cwd=cli.folder / "app", check=True)
    options = ["--model-script=replies.json", "--junit=junit.xml", "--save-needs=needs.toml", "--keep=kept"]
    found = in_project(cli, *options, "--version=0.36.0,0.158.0", "--repeat=1", "--", "npm", "test")
    assert {test["name"]: test["outcomes"] for test in found["tests"]} == {
        "a turn": {"0.36.0": "fail", "0.158.0": "pass"}
    }
    (exchanges,) = cli.folder.glob("kept/0.158.0/exit-0/*-model-exchanges.json")
    assert "/0.158.0" in exchanges.read_text()  # in its User-Agent
    needs = tomllib.loads((cli.folder / "needs.toml").read_text())["uses"]
    assert "flag:exec --sandbox=danger-full-access" in needs
    assert cli.json("check", "--needs=needs.toml", "--version=0.158.0")["ok"]


@pytest.mark.long
def test_a_python_project_shows_the_crash_that_its_needs_do_not(cli):
    cli.write("app/test_sdk.py", PYTHON_TEST)
    python = cli.folder / "app/.venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", python.parent.parent], check=True)
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "openai-codex==0.144.4", "pytest"]
    subprocess.run([*install, "--no-compile"], check=True)
    options = ["--fake-model", "--junit=out/report.xml", "--save-needs=needs.toml", "--repeat=1", "--strict"]
    command = ["--", ".venv/bin/python", "-m", "pytest", "--junitxml=out/report.xml"]
    found = in_project(cli, *options, "--version=0.158.0,0.177.3", *command, status=1)
    assert {test["name"]: list(test["outcomes"].values()) for test in found["tests"]} == {
        "test_sdk::test_turn": ["pass", "pass"],
        "test_sdk::test_models": ["pass", "fail"],
    }
    needs = tomllib.loads((cli.folder / "needs.toml").read_text())["uses"]
    assert {"command:app-server", "method:model/list", "field:turn/start input"} <= set(needs)


@pytest.mark.parametrize(
    "place",
    [
        f"node_modules/@openai/codex-linux-x64/vendor/{TRIPLE}/bin/codex",
        f"node_modules/.pnpm/@openai+codex@0.99.0/node_modules/@openai/codex/vendor/{TRIPLE}/codex/codex",
        f"packages/a/node_modules/@openai/codex/bin/codex-{TRIPLE}",
        ".venv/lib/python3.11/site-packages/codex_cli_bin/bin/codex",
        "../lib/site-packages/codex_cli_bin/bin/codex",
    ],
)
@pytest.mark.long
def test_every_bundled_codex_gives_way(cli, registry, place):
    publish_history(registry, "good bad")
    cli.write("app/README", "")
    cli.write("lib/README", "").chmod(0o644)
    bundled = cli.write(f"app/{place}", BUNDLED, executable=True).resolve()
    found = in_project(cli, "--include=lib", "--version=all", "--repeat=1", "--match=good", "--", bundled)
    assert outcomes(found) == [("0.1.0", "0.1.0", "match"), ("0.2.0", "0.2.0", "no match")]


def test_the_project_is_never_changed_and_no_run_sees_another(cli, registry):
    publish_history(registry, "good good good")
    for name in ("canary", "dist/old", "node_modules/a/index.js"):
        cli.write(f"app/{name}", "untouched")
    (cli.folder / "app/out").symlink_to(cli.write("outside", "untouched"))
    before = contents(cli.folder / "app")
    script = """
        codex; grep -q untouched canary; test -e dist/old; test ! -e new; test ! -e out
        echo changed | tee canary new node_modules/a/index.js; rm -r dist; mkdir dist; test ! -e dist/old
        echo changed >out || true
    """
    found = in_project(cli, "--version=all", "--jobs=1", "--", "sh", "-ec", script)
    assert outcomes(found) == [("0.1.0", "0.3.0", "exit 0")]
    assert contents(cli.folder / "app") == before
    assert os.listdir(cli.folder / "tmp") == []  # noqa: PTH208


def test_credentials_stay_out_unless_included(cli, registry):
    publish_history(registry, "good")
    private = [
        ".env",
        "sub/.ENV.local",
        ".env_prod",
        ".aws/config",
        ".aws/credentials",
        ".npmrc",
        ".git/config",
        "deploy.pem",
        *(".streamlit/secrets.toml", ".pgpass", "service-account.json", "infra/terraform.tfstate"),
    ]
    for name in [*private, ".env.example", "node_modules/certifi/cacert.pem"]:
        cli.write(f"app/{name}", "")

    def seen(*options):
        found = in_project(cli, *options, "--version=all", "--", "sh", "-c", "codex >/dev/null; find . -type f")
        return set(found["results"][0]["output"].split())

    assert seen() == {"./.env.example", "./node_modules/certifi/cacert.pem"}
    shown = seen("--include=app/.env", "--include=app/.aws/config", "--include=app/sub")
    assert shown - {"./.env.example", "./node_modules/certifi/cacert.pem"} == {"./.env", "./.aws/config"}


def test_a_binary_that_only_something_else_opened_was_not_started(cli, registry):
    publish_history(registry, "good")
    cli.write("app/README", "")
    binary = Path(cli("fetch", "0.1.0").stdout.strip())
    with cli.start("bisect", "--project=app", "--version=0.1.0", "--", "sleep", "1") as process:
        until(lambda: binary.read_bytes() and process.poll() is not None)
        assert "never started the release" in process.communicate()[1]


def test_the_programs_of_an_active_environment_are_on_path(cli, registry):
    publish_history(registry, "good")
    tool = cli.write("app/.venv/bin/tool", "#!/bin/sh\ncodex", executable=True)
    cli.env["PATH"] = f"{tool.parent}:{cli.env['PATH']}"
    assert outcomes(in_project(cli, "--version=all", "--", "env", "A=b", "tool")) == [("0.1.0", "0.1.0", "exit 0")]


def test_only_a_run_that_succeeded_rewrites_the_needs(cli):
    cli.write("app/README", "")
    options = ["--version=0.158.0", "--save-needs=needs.toml", "--", "codex"]
    in_project(cli, *options, "e", "--json", "--help")
    saved = (cli.folder / "needs.toml").read_text()
    assert tomllib.loads(saved)["uses"] == ["command:e", "flag:exec --help", "flag:exec --json"]
    in_project(cli, *options, "exec", "--nonsense", status=1)
    assert (cli.folder / "needs.toml").read_text() == saved


@pytest.mark.long
def test_each_test_is_narrowed_though_the_exit_status_never_changes(cli, registry):
    for minor in range(1, 31):
        registry.publish_script(f"0.{minor}.0", f"echo {minor}")
    cli.write(
        "app/run.sh",
        """
        n=$(codex)
        case_() { echo "<testcase name='$1'>$(test $2 || echo "<failure message='on $n'/>")</testcase>"; }
        echo "<testsuite>$(case_ early "$n -lt 6"; case_ late "$n -ge 23"; case_ never 0=0)</testsuite>" >r.xml
        """,
    )
    cli.write("app/r.xml", "<testsuite><testcase name='stale'/></testsuite>")
    found = in_project(cli, "--version=all", "--grid=2", "--repeat=1", "--junit=r.xml", "--", "sh", "run.sh")
    assert found["boundaries"] == []
    assert {
        test["name"]: [(b["after"], b["exact"], b["turn"]) for b in test["boundaries"]] for test in found["tests"]
    } == {
        "early": [("0.6.0", True, "broke")],
        "late": [("0.23.0", True, "fixed")],
        "never": [],
    }
    assert found["downloads"] < 14


@pytest.mark.parametrize(
    ("options", "command", "cause", "downloads"),
    [
        ([], ["no-such-program"], "Cannot find or start", 0),
        ([], ["sh", "-c", "true"], "never started the release", 2),
        ([], ["python3", "-c", "import absent"], "Install the project's dependencies", 2),
        (["--junit=r.xml"], ["codex"], "wrote no r.xml", 2),
        (["--junit=old.xml"], ["codex"], "wrote no old.xml", 2),
        (["--junit=r.xml"], ["sh", "-c", "codex; echo '<testsuite' >r.xml"], "not a JUnit report", 2),
        (["--junit=r.xml"], ["sh", "-c", "codex; echo '<html/>' >r.xml"], "not a JUnit report", 2),
        (["--model-script=app/old.xml"], ["codex"], "must end in .toml or .json", 0),
        (["--save-needs=app/old.xml"], ["codex"], "not valid TOML", 0),
    ],
)
def test_bad_input_is_named_early(cli, registry, options, command, cause, downloads):
    publish_history(registry, "good " * 8)
    cli.write("app/old.xml", "<testsuite><testcase name='stale'/></testsuite>")
    assert cause in cli("bisect", "--project=app", "--version=all", *options, "--", *command, status=2).stderr
    assert len(cli.json("cache")["releases"]) == downloads


@pytest.mark.parametrize("command", ["true", "codex; echo '<testsuite/>' >r.xml"])
def test_installing_is_advised_only_where_something_is_missing(cli, registry, command):
    publish_history(registry, "good good")
    cli.write("app/README", "")
    done = cli("bisect", "--project=app", "--version=all", "--junit=r.xml", "--", "sh", "-c", command, status=2)
    assert "Install" not in done.stderr


def test_a_project_past_the_limit_is_refused_before_it_is_copied(tmp_path):
    with (tmp_path / "data").open("wb") as file:
        file.truncate(snapshot.MAX_BYTES + 1)
    with pytest.raises(UsageError, match=r"more than 4\.0 GB"):
        snapshot.survey(tmp_path, [])


def test_every_kind_of_scripted_reply_reaches_codex(cli):
    cli.write(
        "replies.toml",
        """
        [[reply]]
        patch = "*** Add File: a.txt\\n+patched"
        [[reply]]
        call = "update_plan"
        arguments = { plan = [{ step = "the only step", status = "pending" }] }
        [[reply]]
        http_error = 400
        message = "scripted refusal"
        """,
    )
    script = "codex exec --skip-git-repo-check --sandbox=danger-full-access go; cat a.txt"
    found = cli.json("bisect", "--model-script=replies.toml", "--version=0.98.0", "--", "sh", "-c", script)
    output = found["results"][0]["output"]
    assert all(text in output for text in ("the only step", "scripted refusal"))
    assert output.strip().endswith("patched")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '[{"sya": "x"}]', "Did you mean 'say'"),
        ("a.json", '[{"say": "x"}, {"say": "x", "run": "y"}]', "reply 2: give it one of"),
        ("a.json", '[{"say": 1}]', "Expected `str | null`"),
        ("a.json", '[{"say": "x", "arguments": {}}]', "goes with `call`"),
        ("a.json", '[{"http_error": 200}]', ">= 400"),
        ("a.json", '[{"say": "\\ud800"}]', "reply 1"),
        ("a.json", '[{"http_error": 400, "headers": {"a": "\\u20ac"}}]', "reply 1"),
        ("a.json", "[]", "one list of replies"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.toml", '[reply]\nsay = "x"', "one list of replies"),
        ("a.toml", "say = ", "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_script_names_its_fault(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError) as raised:
        read_model_script(tmp_path / name)
    assert cause in str(raised.value)


def test_a_script_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "a.json").write_text('[{"say": "x"}]')
    (tmp_path / "B.TOML").write_bytes(b'\xef\xbb\xbf\r\n[[Replies]]\r\nSay = "x"\r\n')
    assert read_model_script(tmp_path / "a.json") == read_model_script(tmp_path / "B.TOML")
