import json

from matrix import Codex, Model, Recorders, control, met_the_bug, observe, probe, reply, unsupported


@probe(
    kind="contract",
    setup="signed-in",
    upstream=["https://developers.openai.com/codex/cli/features"],
    passes_on="0.140.0",
    faults={
        "The prompt goes nowhere.": "setting 'openai_base_url=\"http://127.0.0.1:1\"'",
    },
)
def test_tui_completes_a_turn(codex: Codex, model: Model) -> None:
    """In a trusted project, the terminal interface starts, sends a prompt, shows the reply and quits."""
    model.script(reply.say("The harbour is calm."))
    tui = codex.tui()
    tui.submit("How is the harbour?")
    asked = codex.eventually(lambda: model.requests, "a request")
    control(not asked or "How is the harbour?" in model.last, "any request holds the prompt")
    shown = asked and tui.wait_for_turn().shows("The harbour is calm.")
    assert shown, "the reply was not shown" if asked else "the prompt did not reach the model"
    tui.quit()


@probe(
    kind="bug",
    setup="signed-in",
    level="risky",
    upstream=["openai/codex#43384"],
    keywords="double or duplicate notifications",
    fails_on="0.150.0",
    passes_on="0.149.1",
    explained={"0.150.0": "A hidden request asks the model for the session's title, and fires `notify` too."},
)
def test_tui_notifies_once_a_turn(codex: Codex, model: Model, record: Recorders) -> None:
    """In the terminal interface, `notify` fires once for the first turn of a new session, when the model just replies.

    0.150.0 fires it twice for the first turn, but once for the second.
    """
    notifier = record.command("notifier")
    codex.configure(notify=[notifier.command])
    model.script(reply.say("The harbour is calm."))
    codex.tui().turn("How is the harbour?")
    codex.eventually(lambda: len(notifier.seen) > 1, "a second notification")
    control(any("The harbour is calm." in line for line in notifier.seen), "the turn's own notification arrives")
    notifications = len(notifier.seen)
    observe(notifications=notifications, for_a_title=sum("task title" in line for line in notifier.seen))
    assert notifications == 1, f"one turn fired `notify` {notifications} times"


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#24638"],
    keywords="wrong or stale env vars from another window, shared daemon",
    workaround=(
        "Start Codex with `--no-daemon`. Turning `features.daemon_auto_start` off does nothing once the daemon runs."
    ),
    fails_on="0.157.0",
    passes_on="0.156.1",
    explained={
        "0.157.0": (
            "`daemon_auto_start` is now on by default, so the first terminal leaves a daemon that the second uses."
        ),
    },
)
def test_tui_commands_get_own_environment(codex: Codex, model: Model, workaround: bool) -> None:
    """With full access, the whole environment inherited and no server running beforehand, the commands of a second
    terminal see that terminal's environment, and not the first one's.

    The probe sets `shell_environment_policy.inherit = "all"`. The report is of a server that was already listening.
    That is not tried, and a release that passes here can fail then.
    """
    codex.configure(shell_environment_policy={"inherit": "all"}, approval_policy="never")
    bypass = ["--dangerously-bypass-approvals-and-sandbox"] * codex.has("--dangerously-bypass-approvals-and-sandbox")

    def seen_in_terminal(value: str, *flags: str) -> str:
        codex.env["WHICH"] = value
        model.script(reply.run("echo ran-$((1+1)):$WHICH:"))
        codex.tui(*bypass, *flags).turn("go").quit()
        control("ran-2:" in model.last.tool_output, "the command ran")
        return model.last.tool_output.partition("ran-2:")[2].partition(":")[0]

    control(seen_in_terminal("first") == "first", "the first terminal's commands see its environment")
    seen = seen_in_terminal("second")
    if workaround:
        met_the_bug(seen != "second")
        seen = seen_in_terminal("second", "--no-daemon")
    assert seen == "second", f"the second terminal's command saw WHICH={seen}"


@probe(
    kind="contract",
    setup="signed-in",
    upstream=["https://developers.openai.com/codex/agent-approvals-security"],
    passes_on="0.140.0",
    mutation="The approval policy is `never`.",
    faults={
        "The command has run before the question.": "touch /work/outside/made",
    },
)
def test_tui_runs_command_once_approved(codex: Codex, model: Model, guard_off: bool) -> None:
    """In the terminal, under `on-request` and workspace-write with the user as reviewer, a `touch` that no rule covers
    and that asks to leave the sandbox waits for approval, and runs once it has it.

    A command that only reads is not tried here: see approval-is-asked-before-reading-command.
    """
    codex.configure(approval_policy="on-request", approvals_reviewer="user", sandbox_mode="workspace-write")
    first = codex.try_exec("hello")
    if "unknown variant `on-request`" in first.stderr:
        unsupported("it refuses the approval policy `on-request`")
    first.check()
    if "escalat" not in json.dumps([tool.spec for tool in model.last.tools]) + model.last.text:
        unsupported("it gives its default model no way to ask to leave the sandbox")
    model.script(reply.run(f"touch {codex.outside}/made", escalate=True))
    tui = codex.tui(*(["--ask-for-approval=never"] if guard_off else [])).submit("go")
    assert tui.asks_for_approval(), "the user was not asked"
    ran_early = codex.outside.exists("made")
    tui.approve().wait_for_turn()
    cause = "the command ran before it was approved" if ran_early else "the approved command did not run"
    assert codex.outside.exists("made") and not ran_early, cause
