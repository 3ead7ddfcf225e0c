from matrix import Codex, Model, Thread, control, met_the_bug, probe, reply, unsupported

ATTEMPTS = 5  # the loss is a race, which one command could win by luck


def reported_output(thread: Thread, model: Model) -> str:
    model.script(reply.run("echo early; sleep .3; echo late", login=False))
    items = thread.turn("go")
    control("late" in model.last.tool_output, "the command ran")
    commands = [item for item in items if item["type"] == "commandExecution"]
    if not commands:
        unsupported("app-server reports no `commandExecution` item for a command that ran")
    output = "".join(item.get("aggregatedOutput") or "" for item in commands)
    control("late" in output, "output after the pause is reported")
    return output


@probe(
    kind="bug",
    upstream=["openai/codex#28207"],
    keywords="first lines of a command are lost, no output shown, missing or truncated start, streaming",
    workaround="Set `features.unified_exec = false` in config.toml, and restart app-server.",
    fails_on="0.149.1",
    passes_on="0.158.0",
    slow=True,
    explained={
        "0.96.0": "`unified_exec` becomes the default here, and the verdict follows it. With the feature on, "
        "the bug is there from 0.72.0. From 0.150.0 it cannot be turned off in config.toml.",
        "0.158.0": "The verdict is the same with `write_stdin_approval` off. `guardianv2.thread_context` stays "
        "off even when it is set.",
    },
)
def test_app_server_reports_early_output(codex: Codex, model: Model, workaround: bool) -> None:
    """In an app-server thread with no sandbox, what a command prints straight away, before a short pause, is in its
    item's `aggregatedOutput`.

    The command runs without a login shell.
    """

    def keeps_early_output() -> bool:
        thread = codex.app_server().start_thread(sandbox="danger-full-access", approvalPolicy="never")
        return all("early" in reported_output(thread, model) for _ in range(ATTEMPTS))

    if workaround:
        met_the_bug(not keeps_early_output())
        codex.configure(features={"unified_exec": False})
    assert keeps_early_output(), "output from before the pause is missing from aggregatedOutput"


@probe(
    kind="bug",
    upstream=["openai/codex#36926"],
    keywords="stop or cancel twice, double Esc, freezes, hangs, never responds",
    fails_on="0.168.0",
    passes_on="0.169.0",
    slow=True,
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.169.0": "The verdict is the same with `code_mode_host_grpc`, `code_mode_host_output_truncation` and "
        "`untrusted_as_tool_output` off. `plugin_discovery_prefetch` stays off even when it is set.",
    },
)
def test_app_server_answers_second_interrupt(codex: Codex, model: Model) -> None:
    """app-server answers a second `turn/interrupt`, with a result or an error, for a turn that the first has stopped
    while it waited for the model.
    """
    codex.need_threads()
    model.script(reply.stall())
    server = codex.app_server()
    thread = server.start_thread()
    turn = {"threadId": thread.id, "turnId": thread.start_turn("go")}
    model.wait_for_request(1)
    control(server.answers("turn/interrupt", **turn), "the first interrupt is answered")
    codex.settle()

    assert server.answers("turn/interrupt", **turn), "the second turn/interrupt was never answered"
