"""The three set-ups, on real releases."""

import pytest

SOURCE = """
    from matrix import probe, reply

    def test_tools(codex, model, mcp):
        mcp.server("srv", "lookup")
        flags = codex.full_access
        assert "ran-2" in codex.ask_to_run("echo ran-$((1+1))", *flags)
        codex.ask_to_patch("*** Add File: made\\n+text", *flags)
        assert codex.project.read("made") == "text\\n"
        assert "The tool ran." in codex.ask_to_call("lookup", *flags)

    def test_history(codex, model):
        thread = codex.app_server().start_thread()
        model.script(reply.say("One."), reply.say("Two."))
        thread.turn("first-prompt")
        thread.turn("second-prompt")
        assert [request.answer for request in model.requests] == ["One.", "Two."]
        assert [model.last.count(text) for text in ("first-prompt", "One.", "second-prompt")] == [1, 1, 1]
        assert model.last.tools

    @probe(setup="signed-in", only_in=["signed-in"])
    def test_account(codex, model, account):
        codex.exec("hello")
        assert model.last.exchange.method == "MESSAGE" and model.errands
        account.refuse()
        codex.exec("hello")
        assert account.refused and account.refreshes == ["granted"]
        account.refuse(refresh_too=True)
        assert not codex.try_exec("hello").requests
"""


@pytest.mark.parametrize(
    ("version", "setup"), [("0.143.0", "signed-in"), ("0.177.3", "signed-in"), ("0.177.3", "default-model")]
)
@pytest.mark.long
def test_replies_and_history_mean_the_same(cli, version, setup):
    rows = cli.results("--probes", cli.write("test_it.py", SOURCE), "--version", version, "--setup", setup)
    assert {(row["status"], row["message"], row["setup"]) for row in rows.values()} == {("pass", "", setup)}
    assert ("account" in rows) == (setup == "signed-in")


def test_a_probe_says_where_it_makes_sense(cli):
    arguments = ["--probes", cli.write("test_it.py", SOURCE), "--probe=account", "--setup=custom"]
    assert "only in signed-in" in cli("probe", *arguments, status=2).stderr


def test_a_script_can_run_signed_in(cli):
    answer = cli.json("bisect", "--version=0.158.0", "--setup=signed-in", "--", "codex", "login", "status")
    assert (answer["setup"], answer["results"][0]["message"]) == ("signed-in", "Logged in using ChatGPT")


def test_many_results_are_shown_by_area_within_100_columns(cli, frozen):
    lines = cli("show", "--version=0.158.0", "--results", frozen).stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert lines[1].startswith("  ✗ fail")
    assert not any("✓" in line for line in lines)
    assert "✓ pass  exec-completes-a-turn" in cli("show", "--version=0.158.0", "--all", "--results", frozen).stdout
