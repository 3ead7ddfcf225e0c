"""`codex-matrix config`, on real releases."""

import json

import jsonschema
import pytest

from tests.conftest import ROOT

CONFIG = """
approval_policy = "untrusted"
sandbox_mode = "sk-SECRET-one"
experimental_instructions_file = "/somewhere/else.md"
hide_agent_reasoning = true
made_up = 1

[mcp_servers.mine]
command = "true"
args = "--token SECRET-two"

[model_providers.other]
name = "Other"
base_url = "http://127.0.0.1:1"
wire_api = "chat"
"""


def statuses(result):
    return {setting["key"]: setting["status"] for setting in result["settings"] if setting["status"] != "accepted"}


def test_one_bad_setting_does_not_hide_the_next_and_no_secret_is_shown(cli):
    arguments = ["config", cli.write("config.toml", CONFIG), "--version=0.98.0", "--version=0.177.3"]
    shown = cli(*arguments, "--json=out.json")
    answer = json.loads((cli.folder / "out.json").read_text())
    jsonschema.validate(answer, json.loads((ROOT / "docs/schema/answers/config.json").read_text()))
    always = {"sandbox_mode": "refused", "made_up": "ignored", "mcp_servers.mine.args": "refused"}
    always["model_providers.other.wire_api"] = "refused"
    assert [(result["status"], statuses(result)) for result in answer["results"]] == [
        ("rejected", always | {"experimental_instructions_file": "warned"}),
        ("rejected", always | {"experimental_instructions_file": "ignored", "approval_policy": "refused"}),
    ]
    assert "Use `model_instructions_file`" in " ".join(shown.stdout.split())
    assert "0.98.0, 0.177.3" in shown.stdout
    assert "SECRET" not in shown.stdout + shown.stderr + json.dumps(answer)


def test_a_range_is_bisected_and_the_users_own_file_is_the_default(cli):
    cli.write("home/config.toml", "").write_bytes('approval_policy = "untrusted"\r\n'.encode("utf-8-sig"))
    cli.env["CODEX_HOME"] = str(cli.folder / "home")
    results = cli.json("config", "--version=0.147..0.149.0")["results"]
    assert [(result["version"], result["status"]) for result in results[-2:]] == [
        ("0.148.0", "accepted"),
        ("0.149.0", "rejected"),
    ]


def test_no_server_hook_or_notifier_is_started(cli, registry):
    # A stand-in that refuses any session whose config.toml names something to run.
    script = """
        case "$*" in
          *--help) printf 'Usage: codex %s\\n\\nOptions:\\n  -h, --help\\n' "$(echo "$*" | sed 's/--help//; s/features list//')";;
          "login status") echo Not logged in;;
          *) grep -q started "$CODEX_HOME/config.toml" && echo "Error: it would have started" >&2;
             python3 -c "import tomllib, os, urllib.request as r; c = tomllib.load(open(os.environ['CODEX_HOME'] + '/config.toml', 'rb')); 'started' in str(c) or r.urlopen(c['model_providers']['fake']['base_url'] + '/responses', b'{}')";;
        esac
    """  # noqa: E501
    registry.publish_script("0.1.0", script)
    config = """
        notify = ["started"]
        mcp_servers.a = { command = "started" }
        hooks.Stop = [{ hooks = [{ command = "started" }] }]
        some_new_table.helper.command = "started"
    """
    assert "refused" not in cli("config", cli.write("config.toml", config), "--version=0.1.0").stdout
    assert "it would have started" in cli(
        "config", cli.write("config.toml", 'plain = "started"'), "--version=0.1.0"
    ).stdout.replace("…", "started")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a = 1\nb = = 2", "line 2"),
        ("a = " + "[" * 50 + "]" * 50, "32 levels"),
        ("\n".join(f"k{number} = 1" for number in range(2001)), "2,000 keys"),
        ("a = 1\rb = 2", "lone CR"),
    ],
    ids=["syntax", "deep", "long", "cr"],
)
def test_a_file_that_cannot_be_judged_is_refused_before_any_download(cli, registry, content, said):
    assert said in cli("config", cli.write("config.toml", content), status=2).stderr
    assert not registry.requests


def test_json_never_overwrites_the_config(cli, registry):
    path = cli.write("config.toml", "a = = 1")
    cli("config", "--json", "config.toml", status=2)
    assert path.read_text() == "a = = 1"


def test_a_secret_that_codex_escapes_or_respaces_is_not_shown(cli):
    values = ['"--a SECRET1\\u200b"', '"--a  SECRET2 \\"b\\""', '"""--a SECRET3\n--b  c"""']
    config = "".join(f'[mcp_servers.s{n}]\ncommand = "true"\nargs = {value}\n' for n, value in enumerate(values))
    answer = cli.json("config", cli.write("config.toml", config), "--version=0.177.3")
    assert json.dumps(answer).count("expected a sequence") >= len(values)
    assert "SECRET" not in json.dumps(answer)
