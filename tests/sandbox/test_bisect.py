import sys

import pytest
from markdown_it import MarkdownIt

from tests.conftest import DATA
from tests.helpers import HEALTH_PROBE, publish_history


def ranges(answer):
    return [(one["first"], one["last"], one["outcome"]) for one in answer["ranges"]]


@pytest.mark.long
def test_a_probe_on_real_releases(cli):
    answer = cli.json("bisect", "--version=0.146.1..0.147", "--probe=exec-accepts-full-auto")
    assert ranges(answer) == [("0.146.1", "0.146.1", "pass"), ("0.147.0", "0.147.0", "fail")]


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, DATA / "reproduce.py", "--codex={codex}"],
        ["node", DATA / "repro.mjs", "{codex}"],
    ],
    ids=["python with its own bubblewrap", "node"],
)
@pytest.mark.long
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
    assert "No such file" in cli.json("bisect", *arguments, "--", "sh", script, status=3)["unjudged"][0]["reason"]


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
    cli.write("look.sh", f"codex >/dev/null; cat data/* $1 secret.txt '{secret}' 2>/dev/null; true")
    arguments = ["--version=0.1.0", "--include=data", "--", "sh", "look.sh", "sub/named.txt"]
    assert cli.json("bisect", *arguments)["results"][0]["output"] == "includednamed"
    assert cli.json("bisect", "--include=secret.txt", *arguments)["results"][0]["output"] == "includednamedsecret"


def test_an_interpreter_behind_a_shim_is_found(cli, registry):
    publish_history(registry, "good")
    cli.write("shims/python3", f'#!/bin/sh\nexec "{sys.executable}" "$@"', executable=True)
    cli.env["PATH"] = f"{cli.folder}/shims:{cli.env['PATH']}"
    answer = cli.json(
        "bisect",
        "--version=0.1.0",
        "--",
        "python3",
        "-c",
        "import jinja2, os; os.system('codex >/dev/null'); print('its packages too')",
    )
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
        (["--match", "a{99999999999}", "--", "true"], "regular expression", 0),
        (["--", "true"], "never started the release", 2),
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


def test_a_release_that_was_not_started_has_no_outcome(cli, registry):
    publish_history(registry, "good good")
    answer = cli.json("bisect", "--version=all", "--all", "--", "echo", "my own copy ran", status=3)
    assert (answer["ranges"], len(answer["unjudged"])) == ([], 2)


def test_declared_and_named_releases_always_run(cli, registry):
    publish_history(registry, "good " * 4 + "bad " + "good " * 7 + "bad " + "good " * 5)
    source = HEALTH_PROBE.replace("import control", "import probe, control")
    probes = cli.write("test_health.py", source.replace("def test", "@probe(fails_on='0.5.0')\n    def test"))
    answer = cli.json("bisect", "--version=all", "--grid=2", "--also=0.13", "--probes", probes)
    assert [row["version"] for row in answer["results"] if row["outcome"] == "fail"] == ["0.5.0", "0.13.0"]


def test_a_gap_in_the_registry_is_named(cli, registry):
    for version in ("0.36.0", "0.39.0"):
        registry.publish_script(version, "true")
    assert "lists nothing between 0.36.0 and 0.39.0" in cli("bisect", "--version=0.36..0.39", "--", "codex").stdout


def test_an_intermittent_release_is_reported_with_its_rate(cli, registry):
    registry.publish_script("0.1.0", "true")
    registry.publish_script("0.2.0", "exit $(($(od -An -N1 -tu1 /dev/urandom) % 2))")
    answer = cli.json("bisect", "--version=all", "--repeat=30", "--all", "--also=0.2.0", "--", "codex")
    assert [outcome for *_, outcome in ranges(answer)] == ["exit 0", "intermittent"]
    assert sum(answer["results"][1]["counts"].values()) == 30
    assert " of 30 runs" in answer["ranges"][1]["summary"]


@pytest.mark.parametrize("command", [["sh", "check"], ["./check"]])
def test_a_shell_script_as_windows_saves_it(cli, registry, command):
    publish_history(registry, "good bad")
    script = cli.write("check", "", executable=True)
    script.write_bytes('#!/bin/sh\r\nsaid=$(codex)\r\ntest "$said" = good\r\n'.encode("utf-8-sig"))
    assert [outcome for *_, outcome in ranges(cli.json("bisect", "--version=all", "--", *command))] == [
        "exit 0",
        "exit 1",
    ]


def test_a_config_file_reaches_codex_home(cli):
    cli.write("config.toml", 'approval_policy = "no-such-policy"')
    command = ["--version=0.158.0", "--fake-model", "--all", "--", "codex", "exec", "--skip-git-repo-check", "hi"]
    assert "pass --config" in cli("bisect", "--include=config.toml", *command).stderr
    (refused,) = cli.json("bisect", "--config=config.toml", *command)["results"]
    assert (refused["exit_code"], "no-such-policy" in refused["output"]) == (1, True)


def test_the_line_that_tells_is_shown(cli, registry):
    registry.publish_script("0.1.0", "echo before; echo error: no such flag; echo For more information")
    registry.publish_script("0.2.0", "kill -SEGV $$")
    answer = cli.json("bisect", "--version=all", "--match=such", "--keep=kept", "--", "codex")
    assert [(row["outcome"], row["message"]) for row in answer["results"]] == [
        ("match", "error: no such flag"),
        ("died of SIGSEGV", ""),
    ]
    assert "For more information" in next(cli.folder.glob("kept/0.1.0/match/*command.txt")).read_text()
    crash = "require('child_process').execSync('codex'); null.x"
    (row,) = cli.json("bisect", "--version=0.1.0", "--", "node", "-e", crash)["results"]
    assert row["message"].startswith("TypeError: Cannot read")


def test_every_version_that_is_named_alone_is_run(cli, registry):
    publish_history(registry, "good " * 6)
    found = cli.json("bisect", "--version=0.1.0,0.2.0,0.4.0", "--version=0.6.0", "--grid=2", "--", "codex")
    assert [trial["version"] for trial in found["results"]] == ["0.1.0", "0.2.0", "0.4.0", "0.6.0"]


@pytest.mark.parametrize(("history", "status"), [("old good", 0), ("good old", 1), ("old old", 1)])
def test_a_strict_run_takes_unsupported_only_from_before_the_feature(cli, registry, history, status):
    publish_history(registry, history)
    for command in ("bisect", "probe"):
        cli(command, "--probes", cli.write("test_health.py", HEALTH_PROBE), "--version=all", "--strict", status=status)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--full-auto", "unexpected argument '--full-auto'"),
        ("-c approval_policy=untrusted", "no longer supported"),
        ("--json --model=refused", "scripted refusal"),
    ],
)
def test_codexs_own_words_are_shown_when_a_client_swallows_them(cli, arguments, said):
    script = (
        f"codex exec --skip-git-repo-check {arguments} hi >/dev/null 2>&1 || {{ echo exited with code 1; exit 1; }}"
    )
    replies = cli.write("replies.json", '[{"http_error": 400, "message": "scripted refusal"}]')
    options = ["--version=0.177.3", "--model-script", replies, "--keep=kept", "--markdown=answer.md"]
    shown = cli("bisect", *options, "--", "sh", "-c", script).stdout
    for text in (
        shown,
        (cli.folder / "answer.md").read_text(),
        (cli.folder / "kept/0.177.3/exit-1/codex-calls.txt").read_text(),
    ):
        assert f"$ codex exec --skip-git-repo-check {arguments} hi" in text
        assert said in text


def test_a_failed_control_shows_codexs_stderr_and_no_traceback(cli, registry):
    registry.publish_script("0.1.0", "echo 'Error: out of cheese' >&2")
    probe = cli.write("test_health.py", HEALTH_PROBE)
    shown = cli("probe", "--probes", probe, "--version=0.1.0", "--keep=kept", status=3).stdout
    steps = (cli.folder / "kept/0.1.0/health/steps.txt").read_text()
    assert "out of cheese" in " ".join(shown.split())
    assert "out of cheese" in steps
    assert "Traceback" not in steps


def test_several_probes_are_each_searched(cli, registry):
    publish_history(registry, "good bad bad")
    opposite = HEALTH_PROBE.replace("test_health", "test_illness").replace('said == "good"', 'said == "bad"')
    arguments = ["bisect", "--probes", cli.write("test_two.py", HEALTH_PROBE + opposite), "--version=all"]
    found = cli.json(*arguments)["bisections"]
    assert {one["subject"]: [part["outcome"] for part in one["ranges"]] for one in found} == {
        "health": ["pass", "fail"],
        "illness": ["fail", "pass"],
    }
    assert "illness" in cli(*arguments, "--strict", status=1).stdout
