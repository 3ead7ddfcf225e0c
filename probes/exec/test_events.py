from matrix import Codex, Model, control, probe, reply, unsupported


@probe(
    kind="bug",
    upstream=["openai/codex#47433", "openai/codex#46246"],
    keywords="failed command is missing from the JSON stream, no command_execution item, sandbox denial is invisible",
    fails_on="0.156.0",
    passes_on="0.93.0",
    slow=True,
    explained={
        "0.96.0": "It passes with `unified_exec`, which is newly on by default, switched off.",
    },
)
def test_exec_json_reports_denied_command(codex: Codex, model: Model) -> None:
    """`exec --json` reports a command as a `command_execution` item when it fails at once because the read-only sandbox
    denies its write.

    Only a command that ends within a moment of its start is lost, which on later releases is rare on a busy machine. So
    it is run up to forty times.
    """
    codex.require("exec --json")

    def is_reported(command: str, times: int) -> bool:
        model.script(*[reply.run(command, login=False)] * times)
        run = codex.exec("--json", "--sandbox=read-only", "go")
        if '"msg":{' in run.stdout:
            unsupported("`exec --json` prints the older `msg` events")
        control(len(run.requests) > times, "the model hears of each command")
        items = [event["item"] for kind in ("item.started", "item.completed") for event in run.events(kind)]
        return len({item["id"] for item in items if item.get("type") == "command_execution"}) >= times

    control(is_reported("exit 1", 1), "a command that fails for another reason is reported")
    reported = all(is_reported("echo hello > new.txt", 10) for _ in range(4))

    was_told = any(words in model.last.tool_output for words in ("Read-only file system", "Permission denied"))
    control(was_told and not codex.project.exists("new.txt"), "the write is denied, and the model is told so")
    assert reported, "the denied command has no item"
