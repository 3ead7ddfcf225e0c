"""`codex-matrix config`, on real releases."""

import json

import jsonschema
import pytest

from tests.conftest import ROOT

CONFIG = """
approval_policy = "untrusted"
sandbox_mode = "sk-SECRET-one"
experimental_instructions_file = "instructions.md"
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
    cli.write("instructions.md", "Be brief.")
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


@pytest.mark.long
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
        ("a." * 40_000 + "a = 1", "100 parts"),
        ("t = { " + '"a" . ' * 40_000 + "a = 1 }", "100 parts"),
    ],
    ids=["syntax", "deep", "long", "cr", "dotted", "dotted-inline"],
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


def judged(cli, text, *options, status=0):
    answer = cli.json("config", cli.write("home/config.toml", text), "--version=0.177.3", *options, status=status)
    (result,) = answer["results"]
    return result


def test_a_named_file_is_looked_for_on_the_users_disk(cli):
    missing = judged(cli, 'model_instructions_file = "mine.md"', "--strict", status=1)
    assert (missing["status"], statuses(missing)) == ("rejected", {"model_instructions_file": "refused"})
    cli.write("home/mine.md", "Be brief.")
    assert judged(cli, 'model_instructions_file = "mine.md"', "--strict")["status"] == "accepted"


def test_a_file_with_an_unjudged_setting_is_not_plainly_accepted(cli):
    result = judged(cli, f"model_catalog_json = '{cli.write('models.json', '{}')}'", "--strict", status=1)
    assert (result["status"], statuses(result)) == ("warned", {"model_catalog_json": "not judged"})


def test_a_model_that_codex_has_no_metadata_for_is_warned_of(cli):
    (setting,) = judged(cli, 'model = "gpt-5.4"', "--strict")["settings"]
    assert setting["status"] == "warned"
    assert "metadata for `gpt-5.4` not found" in setting["message"]
    assert "account" in setting["message"]


@pytest.mark.parametrize("other", [{}, {"approval_policy": "refused"}])
def test_settings_that_need_each_other_are_not_blamed_for_a_third(cli, other):
    config = """
        default_permissions = "p"
        [permissions.p.filesystem]
        "/usr" = "read"
        "src" = "write"
    """
    result = judged(cli, ('approval_policy = "untrusted"' if other else "") + config)
    assert statuses(result) == {"permissions.p.filesystem.src": "refused"} | other


def test_a_windows_path_is_said_to_be_judged_as_on_linux(cli):
    result = judged(cli, """default_permissions = "p"\npermissions.p.filesystem.'C:\\work' = "write" """)
    assert result["status"] == "rejected"
    assert "judged as on Linux" in result["message"]


def test_strict_fails_on_a_named_release_that_cannot_run(cli):
    arguments = ["config", cli.write("config.toml", "hide_agent_reasoning = true"), "--strict", "--version=0.177.3"]
    assert "0.153.1 was not judged" in cli(*arguments, "--version=0.153.1", status=1).stderr


def test_impact_loads_a_config_in_both_releases_when_asked(cli, frozen):
    cli.env["CODEX_HOME"] = str(cli.write("home/config.toml", 'model = "a"\n[tui]\nwhimsy = 5').parent)
    way = "--from=0.147.0", "--to=0.158.0", "--results", frozen
    assert [one for one in cli.json("impact", *way)["findings"] if one["certainty"] == "certain"] == []
    certain = [one for one in cli.json("impact", "--measure", *way)["findings"] if one["certainty"] == "certain"]
    assert [one["places"][0]["line"] for one in certain] == [3]
