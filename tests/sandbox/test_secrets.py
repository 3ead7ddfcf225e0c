"""A canary in every input that can hold a secret, looked for in every output."""

import base64
import os
import signal
import stat

import pytest

from tests.helpers import HEALTH_PROBE, contents, publish_history, until

CONFIG = """
    model = "CANARY-quoted-1"
    [mcp_servers.mine]
    command = "true"
    args = ["--token", "CANARY-argument-2"]
    env = { TOKEN = "CANARY \\"3\\" spaced", PLAIN = "canaryword" }
    [model_providers.mine]
    name = "Mine"
    base_url = "http://me:CANARY-address-4@127.0.0.1:1/v1"
    experimental_bearer_token = "CANARY-bearer-5"
"""
OUTPUTS = ["--json=out/answer.json", "--markdown=out/answer.md", "--keep=out/kept"]


def leaks(cli, *runs):
    written = contents(cli.folder / "out") if (cli.folder / "out").exists() else {}
    printed = {f"run {index}": (run.stdout + run.stderr).encode() for index, run in enumerate(runs)}
    return [name for name, content in (written | printed).items() if b"canary" in content.lower()]


@pytest.fixture(autouse=True)
def out(cli):
    (cli.folder / "out").mkdir()


@pytest.mark.parametrize("model", [["--fake-model"], []], ids=["merged", "as it is"])
@pytest.mark.parametrize("broken", ["", "\nsandbox_mode = CANARY-unquoted-6"], ids=["valid", "invalid"])
def test_a_config_file(cli, model, broken):
    config = cli.write("config.toml", CONFIG + broken)
    script = 'cat "$CODEX_HOME/config.toml"; codex mcp list --json; codex exec --skip-git-repo-check --oss=x; exit 1'
    script = script.replace("--oss=x", "hello") if model else script
    arguments = ["bisect", "--version=0.177.3", "--config", config, *model, *OUTPUTS, "--", "sh", "-c", script]
    done = cli(*arguments, status=2 if model and broken else 0)
    assert leaks(cli, done) == []
    if not (model and broken):  # the control: the lines that held them were printed and kept
        assert 'experimental_bearer_token = \\"…\\"' in (cli.folder / "out/answer.json").read_text()


def test_the_config_command(cli):
    config = cli.write(
        "config.toml", 'sandbox_mode = "CANARY-0"\n' + CONFIG.replace('["--token", "', '"').replace('2"]', '2"')
    )
    done = cli("config", config, "--version=0.177.3", "--all", "--json=out/answer.json")
    assert "unknown variant `…`" in done.stdout
    assert leaks(cli, done) == []


@pytest.mark.parametrize(
    "command",
    [
        ["env", "API_KEY=CANARY-1", "sh", "-c", 'codex; echo "$API_KEY"; exit 1'],
        ["env", "PIN=it's a CANARY", "sh", "-c", "codex; env; exit 1"],
        ["sh", "-c", "TOKEN='CANARY 2' sh -c 'codex; env; exit 1'"],
        ["codex", "-c", 'mcp_servers.a.env.B="CANARY-3"'],
        ["codex", "--config=model_providers.a.http_headers={ A = 'CANARY-4' }"],
        ["sh", "-c", 'codex "$@"; exit 1', "sh", "--api-key", "CANARY-5", "--token=CANARY-6"],
        ["codex", "https://me:CANARY-7@127.0.0.1/"],
        ["env", f"LONG=CANARY-{'8' * 900}-CANARY", "sh", "-c", 'codex; echo "error: $LONG"; exit 1'],
    ],
    ids=lambda command: command[1][:12],
)
def test_the_words_of_a_command(cli, registry, command):
    registry.publish_script("0.1.0", 'echo "error: started with $*" >&2; exit 1')
    done = cli("bisect", "--version=0.1.0", *OUTPUTS, "--", *command)
    assert "…" in (cli.folder / "out/answer.md").read_text()
    assert leaks(cli, done) == []


def test_a_command_whose_dashes_were_forgotten(cli):
    assert leaks(cli, cli("probe", "env", "API_KEY=CANARY-1", status=2)) == []


def test_what_a_report_needs_is_not_taken_for_a_secret(cli, registry):
    publish_history(registry, "good")
    command = [
        "env",
        "V=0.1.0",
        "codex",
        "-c",
        'approval_policy="untrusted"',
        "-c",
        "model=gpt-5.4",
        "--sandbox=read-only",
    ]
    found = cli.json("bisect", "--version=0.1.0", "--", *command)
    assert found["subject"].endswith("""-c 'approval_policy="untrusted"' -c model=gpt-5.4 --sandbox=read-only""")
    assert found["results"][0]["version"] == "0.1.0"


def test_the_password_of_a_registry(cli, registry):
    publish_history(registry, "good bad")
    address = f"--registry={registry.url.replace('//', '//me:CANARY-1@')}"
    probes = ["--probes", cli.write("test_health.py", HEALTH_PROBE), address]
    runs = [cli(command, *probes, "--version=all", *OUTPUTS) for command in ("probe", "bisect")]
    runs.append(cli("sweep", *probes, "--results=out/results", "--summary=out/summary.md", status=(0, 3)))
    runs.append(cli("releases", "--registry=http://me:CANARY/2@127.0.0.1:1", status=2))
    assert leaks(cli, *runs) == []
    assert registry.requests[0][1] == "Basic " + base64.b64encode(b"me:CANARY-1").decode()


def test_npm_is_given_a_password_outside_its_arguments_and_its_log(cli, registry):
    publish_history(registry, "good")
    cli.env |= {"npm_config_cache": str(cli.folder / "out/npm"), "npm_config_fetch_retries": "0"}
    probe = "from matrix import probe\n@probe(npm=['absent@1.0.0'])\ndef test_it(client): pass"
    address = f"--registry={registry.url.replace('//', '//me:CANARY-1@')}"
    done = cli("probe", "--probes", cli.write("test_it.py", probe), address, "--version=0.1.0", status=3)
    assert ("/absent", "Basic " + base64.b64encode(b"me:CANARY-1").decode()) in registry.requests
    (log,) = cli.folder.glob("out/npm/_logs/*")
    assert "--registry" not in log.read_text()
    assert leaks(cli, done) == []


def test_the_password_of_a_site(cli, serve):
    address = serve(cli.folder / "out").replace("//", "//me:CANARY-1@")
    assert leaks(cli, cli("show", f"--results={address}", status=(2, 3))) == []


def test_kept_files_are_private(cli, registry):
    publish_history(registry, "good")
    cli("bisect", "--version=0.1.0", "--keep=out/kept", "--", "codex")
    kept = [cli.folder / "out/kept", *cli.folder.glob("out/kept/**/*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o700, 0o600}


def test_a_hang_up_leaves_no_copy_of_the_project(cli, registry):
    publish_history(registry, "good")
    cli.write("app/private-notes", "")
    with cli.start("bisect", "--project=app", "--version=0.1.0", "--", "sleep", "60") as process:
        until(lambda: any("private-notes" in files for _, _, files in os.walk(cli.folder / "tmp")))
        process.send_signal(signal.SIGHUP)
        process.communicate()
    assert list((cli.folder / "tmp").iterdir()) == []
