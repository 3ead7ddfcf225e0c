import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.helpers import HEALTH_PROBE, publish_history

DATA = Path(__file__).parent / "data"


def ranges(answer):
    return [(one["first"], one["last"], one["outcome"]) for one in answer["ranges"]]


def test_a_probe_on_real_releases(cli):
    answer = cli.json("bisect", "--version=0.21..0.27", "--probe=mcp-keeps-text-beside-structured-content")
    assert [one["outcome"] for one in answer["ranges"]] == ["pass", "fail"]
    assert "0.23.0" <= answer["ranges"][0]["last"] < answer["ranges"][1]["first"] <= "0.25.0"


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, DATA / "reproduce.py", "--codex={codex}"],
        ["node", DATA / "repro.mjs", "{codex}"],
    ],
    ids=["python with its own bubblewrap", "node"],
)
def test_a_stand_alone_reproducer_runs_unchanged_on_real_releases(cli, command):
    answer = cli.json("bisect", "--version=0.20.0,0.36.0", "--", *command)
    assert ranges(answer) == [("0.20.0", "0.20.0", "exit 1"), ("0.36.0", "0.36.0", "exit 0")]
    assert [(row["exit_code"], row["output"].strip()) for row in answer["results"]] == [
        (1, "resume did not work"),
        (0, "resume worked"),
    ]


def test_a_shell_script_gets_a_model_only_when_asked(cli):
    script = cli.write("ask.sh", "ls $CODEX_HOME/config.toml && codex exec --skip-git-repo-check hi")
    arguments = ["--version=0.36.0", "--all", "--match=Reply number"]
    assert ranges(cli.json("bisect", *arguments, "--fake-model", "--", "sh", script))[0][2] == "match"
    assert ranges(cli.json("bisect", *arguments, "--", "sh", script))[0][2] == "no match"


def test_a_history_that_comes_and_goes(cli, registry):
    publish_history(registry, "good " * 8 + "bad " * 7 + "broken " + "good " * 14)
    answer = cli.json("bisect", "--version=all", "--probes", cli.write("test_health.py", HEALTH_PROBE))
    assert ranges(answer) == [("0.1.0", "0.8.0", "pass"), ("0.9.0", "0.15.0", "fail"), ("0.17.0", "0.30.0", "pass")]
    assert [(one["turn"], one["exact"]) for one in answer["boundaries"]] == [("broke", True), ("fixed", False)]
    assert [one["version"] for one in answer["unjudged"]] == ["0.16.0"]
    assert sum(len(one["run"]) + len(one["inferred"]) for one in answer["ranges"]) == 29
    assert len(answer["results"]) == len(registry.downloads()) == answer["downloads"] < 20


def test_equal_outcomes_show_their_different_last_lines(cli, registry):
    publish_history(registry, "old old fixed skip")
    script = cli.write(
        "r.sh", '#!/bin/sh\nsaid=$("$1"); echo "$said"; [ "$said" != skip ] || exit 125', executable=True
    )
    shown = cli("bisect", "--version=all", "--", f"./{script.name}", "{codex}").stdout
    assert "on 0.1.0 to 0.2.0:" in shown
    assert "on 0.3.0:" in shown
    assert "Not judged: 0.4.0: exit 125" in shown


def test_equal_ends_are_not_called_no_change(cli, registry):
    publish_history(registry, "bad " * 14)
    shown = cli("bisect", "--version=all", "--grid=3", "--", "sh", "-c", "codex; exit 1").stdout
    assert "One that was not run may differ" in shown
    assert "Inferred from the runs on either side: 0.2.0" in shown


def test_only_named_files_are_visible(cli, registry):
    publish_history(registry, "good")
    secret = cli.write("secret.txt", "secret")
    cli.write("data/input.txt", "included")
    (cli.folder / "data/link.txt").symlink_to(secret)
    cli.write("sub/named.txt", "named")
    cli.write("look.sh", f"cat data/* $1 secret.txt '{secret}' 2>/dev/null; true")
    arguments = ["--version=0.1.0", "--include=data", "--", "sh", "look.sh", "sub/named.txt"]
    assert cli.json("bisect", *arguments)["results"][0]["output"] == "includednamed"
    assert cli.json("bisect", "--include=secret.txt", *arguments)["results"][0]["output"] == "includednamedsecret"


def test_an_interpreter_behind_a_shim_is_found(cli, registry):
    publish_history(registry, "good")
    cli.write("shims/python3", f'#!/bin/sh\nexec "{sys.executable}" "$@"', executable=True)
    cli.env["PATH"] = f"{cli.folder}/shims:{cli.env['PATH']}"
    answer = cli.json("bisect", "--version=0.1.0", "--", "python3", "-c", "import jinja2; print('its packages too')")
    assert answer["results"][0]["output"] == "its packages too\n"


@pytest.mark.parametrize(
    ("arguments", "said", "downloads"),
    [
        (["--", "no-such-interpreter", "x"], "Cannot find", 0),
        (["--", "python3", "missing.py"], "no such file", 0),
        (["--probes", "syntax.py"], "syntax.py:1", 0),
        (["--match", "(", "--", "true"], "regular expression", 0),
        ([], "Say what to bisect", 0),
        (["--", "python3", "syntax.py"], "SyntaxError", 2),
        (["--", "sh", "-c", "echo boom; exit 1"], "boom", 2),
        (["--probes", "typo.py"], "AttributeError", 2),
        (["--timeout=1", "--", "sleep", "99"], "timed out after 1 s", 2),
        (["--", "yes"], "flooded its output", 2),
    ],
)
def test_bad_input_is_reported_early(cli, registry, arguments, said, downloads):
    publish_history(registry, "good " * 20)
    cli.write("syntax.py", "def test_x(:")
    cli.write("typo.py", "def test_x(codex): codex.exce()")
    assert said in cli("bisect", "--version=all", *arguments, status=2).stderr
    assert len(registry.downloads()) == downloads


def test_a_hang_in_some_releases_is_an_outcome(cli, registry):
    registry.publish_script("0.1.0", "true")
    registry.publish_script("0.2.0", "sleep 99")
    answer = cli.json("bisect", "--version=all", "--timeout=2", "--", "codex")
    assert [one["outcome"] for one in answer["ranges"]] == ["exit 0", "timed out after 2 s"]


def test_output_cannot_break_out_of_the_markdown(cli, registry):
    hostile = r"printf '```\n````\n# heading\n<img src=x> | a \\| ` [link](x)\n'"
    registry.publish_script("0.1.0", hostile)
    registry.publish_script("0.2.0", f"{hostile}; exit 1")
    report = cli("bisect", "--version=all", "--markdown", "--", "codex", "`<b>`").stdout
    html = MarkdownIt("commonmark").enable("table").render(report)
    assert "compare/rust-v0.1.0...rust-v0.2.0" in html
    assert html.count("# heading") == 2
    assert not any(tag in html for tag in ("<h1>", "<img", "<b>", "<a "))
