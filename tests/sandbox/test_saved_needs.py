"""`bisect --save-needs`."""

import tomllib

import pytest

from matrix.analysis.used_needs import UsedNeeds
from matrix.project.needs_file import read_needs_file, write_needs_file
from matrix.versions import Version
from tests.helpers import mounting

EXEC = ["codex", "exec", "--skip-git-repo-check"]
CLIENT = """
    import json, subprocess
    server = subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    start = {"approvalPolicy": "on-failure", "model": "my-own-word", "config": {"sandbox_workspace_write.network_access": True}}
    for number, call in enumerate([("initialize", {"clientInfo": {"name": "a", "version": "1"}}), ("thread/start", start)]):
        print(json.dumps({"id": number, "method": call[0], "params": call[1]}), file=server.stdin, flush=True)
        assert "result" in next(answer for answer in map(json.loads, server.stdout) if "id" in answer)
"""  # noqa: E501


def saved(cli, frozen, version, *arguments):
    cli("bisect", "--fake-model", "--save-needs=needs.toml", f"--results={frozen}", f"--version={version}", *arguments)
    return set(tomllib.loads((cli.folder / "needs.toml").read_text())["uses"])


def unmet(cli, frozen, version):
    (gate,) = cli.json("check", "--needs=needs.toml", f"--results={frozen}", f"--version={version}", status=(0, 1))[
        "gate"
    ]
    return {reason["need"] for reason in gate["reasons"]}


def test_settings_and_features_are_saved_and_ours_are_not(cli, frozen):
    config = cli.write("config.toml", 'web_search = "cached"\n[mcp_servers.mine]\ncommand = "true"\nenabled = false')
    flags = ["-c", 'approval_policy="untrusted"', "--config=features.hooks=true", "--enable", "unified_exec"]
    needs = saved(cli, frozen, "0.147.0", "--config", config, "--", *EXEC, *flags, "hello")
    assert {need for need in needs if need.startswith(("config:", "feature:"))} == {
        *("config:approval_policy", "config:approval_policy=untrusted", "feature:hooks", "feature:unified_exec"),
        *("config:web_search", "config:web_search=cached"),
        *("config:mcp_servers.NAME.command", "config:mcp_servers.NAME.enabled"),
    }
    assert unmet(cli, frozen, "0.147.0") == set()
    assert "config:approval_policy=untrusted" in unmet(cli, frozen, "0.177.3")


def test_the_enum_values_that_a_client_sent_are_saved(cli, frozen):
    needs = saved(cli, frozen, "0.128.0", "--", "python3", cli.write("client.py", CLIENT))
    assert {"field:thread/start approvalPolicy=on-failure", "config:sandbox_workspace_write.network_access"} <= needs
    assert "my-own-word" not in (cli.folder / "needs.toml").read_text()
    assert "field:thread/start approvalPolicy=on-failure" in unmet(cli, frozen, "0.177.3")


def test_a_test_that_fails_everywhere_does_not_stop_them(cli, frozen):
    cli.write("r", "<testsuite><testcase name='a'/><testcase name='b'><failure/></testcase></testsuite>")
    command = ["sh", "-c", "codex exec --help; cp r junit.xml; exit 1"]
    assert "command:exec" in saved(cli, frozen, "0.147.0", "--include=r", "--junit=junit.xml", "--", *command)


def used(*needs):
    return UsedNeeds(Version.parse("0.1.0"), list(needs), ["flag:--unlisted"])


@pytest.mark.parametrize(
    "written",
    [
        '# Why.\nuses = ["mine:1"]  # Because.\nprobes = ["resume-*"]',
        '\ufeff# Why.\r\nprobes = "resume-*"\r\n\r\nuses = [\r\n  "mine:1"  # Because.\r\n]\r\n',
        '# Why.\n# Because.\nuses = "mine:1"\nprobes = ["resume-*"]',
    ],
)
def test_saving_again_keeps_what_the_user_wrote(tmp_path, written):
    path = tmp_path / "needs.toml"
    path.write_bytes(written.encode())
    write_needs_file(path, used("old:1", "both:1"))
    path.write_text(path.read_text().replace('"both:1", # saved\n', '"both:1", # saved\n    "mine:2", # Mine too.\n'))
    write_needs_file(path, used("both:1", "new:1", "mine:1"))
    text = path.read_text()
    assert read_needs_file(path) == (["mine:1", "mine:2", "both:1", "new:1"], ["resume-*"])
    assert [text.count(words) for words in ("# Why.", "# Because.", "# Mine too.", "--unlisted")] == [1, 1, 1, 1]
    write_needs_file(path, used("both:1", "new:1", "mine:1"))
    assert path.read_text() == text


def test_a_full_disk_is_named_and_leaves_the_file_whole(cli):
    (cli.folder / "full").mkdir()
    fill = """echo 'uses = ["command:exec"]' >full/needs.toml; cat /dev/zero >full/rest; "$@"; cat full/needs.toml"""
    cli.prefix = [*mounting("--size", 16384, "--tmpfs", cli.folder / "full"), "sh", "-c", fill, "sh"]
    done = cli("bisect", "--version=0.147.0", "--save-needs=full/needs.toml", "--", "codex", "exec", "--help")
    assert "No space left on device: '" in done.stderr
    assert "full/needs.toml" in done.stderr
    assert done.stdout.endswith('uses = ["command:exec"]\n')
