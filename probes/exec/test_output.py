import json

from matrix import Codex, Model, Run, control, probe, reply, unsupported


def require_json_events(codex: Codex) -> None:
    """End as `unsupported` unless the events of `exec --json` have the form that the docs describe."""
    codex.require("exec --json")
    if '"msg":{' in codex.exec("--json", "hello").stdout:
        unsupported("`exec --json` prints the older `msg` events")


def json_turn(codex: Codex, *flags: str) -> Run:
    run = codex.try_exec("--json", *flags, "hello")
    control(run.requests, "the model is asked")
    return run


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "An event is missing.": "edit_output /turn.started/d",
        "The id is another.": "edit_output 's/(thread_id\":\")/\\1x/'",
        "The reply is altered.": "edit_output s/harbour/sea/",
        "The usage is altered.": "edit_output s/:1234/:1/",
    },
    explained={
        "0.42.0": ("Up to here `--json` prints events of another form, in which a reader of today's finds nothing."),
    },
)
def test_exec_json_reports_turn(codex: Codex, model: Model) -> None:
    """In a new session, `exec --json` reports the thread's id, `turn.started`, the reply, and `turn.completed` with its
    usage.

    A resumed session may report its total usage instead: see resume-usage-is-per-turn.
    """
    require_json_events(codex)
    model.script(reply.say("The harbour is calm.", input_tokens=1234))
    run = json_turn(codex)
    kinds = ("thread.started", "turn.started", "turn.completed")
    counts = [len(run.events(kind)) for kind in kinds]
    assert counts == [1, 1, 1], f"{', '.join(kinds)} came {counts} times"
    is_saved = run.events("thread.started")[0].get("thread_id") in codex.rollouts
    assert is_saved, "the thread's id is not the saved session's"
    replies = [
        event["item"].get("text")
        for event in run.events("item.completed")
        if event["item"].get("type") == "agent_message"
    ]
    assert replies == ["The harbour is calm."], f"the `agent_message` items were {replies}"
    tokens = run.events("turn.completed")[0].get("usage", {}).get("input_tokens")
    assert tokens == 1234, f"the turn's usage gave {tokens} input tokens, expected 1234"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "No command is reported.": "edit_output /command_execution/d",
    },
    explained={
        "0.42.0": (
            "Up to here `--json` prints events of another form, in which a reader of today's finds nothing. This "
            "release's `--experimental-json` has such an item, but with `item_type` in place of `type`."
        ),
    },
)
def test_exec_json_reports_command(codex: Codex, model: Model) -> None:
    """With full access, `exec --json` reports a short command that the model ran as a completed `command_execution`
    item, with its exit code.

    A command that the sandbox denies may have no item: see exec-json-reports-denied-command.
    """
    require_json_events(codex)
    model.script(reply.run("touch ran; exit 3"))
    run = json_turn(codex, *codex.full_access)
    control(codex.project.exists("ran"), "the command ran")
    items = [event["item"] for event in run.events("item.completed")]
    exit_codes = [item.get("exit_code") for item in items if item.get("type") == "command_execution"]
    assert exit_codes == [3], f"the `command_execution` items had the exit codes {exit_codes}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "The failure is not reported.": "edit_output /turn.failed/d",
        "The turn completes too.": 'edit_output \'/turn.failed/a {"type": "turn.completed"}\'',
    },
    explained={
        "0.42.0": ("Up to here `--json` prints events of another form, in which a reader of today's finds nothing."),
    },
)
def test_exec_json_reports_failed_turn(codex: Codex, model: Model) -> None:
    """When the provider answers HTTP 400, `exec --json` reports `turn.failed` with the provider's message."""
    require_json_events(codex)
    model.default = reply.http_error(400, "the-reason")
    run = json_turn(codex)
    failures = ["the-reason" in json.dumps(event) for event in run.events("turn.failed")]
    assert failures == [True], "no `turn.failed` event gave the reason"
    assert not run.events("turn.completed"), "the failed turn was also reported as completed"


@probe(
    kind="contract",
    only_in=["custom", "default-model"],
    fails_on="0.42.0",
    passes_on="0.44.0",
    explained={"0.21.0": "exec no longer hangs after a failed turn. It exits, but with 0."},
)
def test_exec_exits_nonzero_on_failure(codex: Codex, model: Model) -> None:
    """`codex exec` exits non-zero when its turn fails because a custom provider, with retries set to 0, answers HTTP
    500.
    """
    codex.configure_provider(request_max_retries=0, stream_max_retries=0)
    codex.env.update(OPENAI_REQUEST_MAX_RETRIES="0", OPENAI_STREAM_MAX_RETRIES="0")  # for the first releases
    normal = codex.exec("hello")
    model.script(reply.http_error(500))
    run = codex.start_exec("hello")
    exits = run.exits(like=normal)
    control(len(run.requests) == 1, "the refused request is the turn's only one")
    assert exits, "exec hangs after a failed turn"
    assert run.exit_code != 0, "a failed turn exited 0"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    fails_on="0.44.0",
    passes_on="0.45.0",
    faults={
        "The message is not printed.": "edit_output /harbour/d",
    },
    explained={
        "0.45.0": (
            "The behaviour begins here. Earlier releases print their progress on standard output too, by "
            "design, so a script that relies on it fails on them."
        ),
    },
)
def test_exec_prints_only_final_message(codex: Codex, model: Model) -> None:
    """In a pipe and without `--json`, the standard output of a `codex exec` that runs a command and answers is the
    final message and nothing else.
    """
    model.script(reply.run("true"), reply.say("The harbour is calm."))
    run = codex.exec(*codex.full_access, "hello")
    control(model.last.answer == "The harbour is calm.", "the turn ends with that message")
    before, message, after = run.stdout.partition("The harbour is calm.")
    assert message, "the final message is not on standard output"
    other_lines = len((before + after).strip().splitlines())
    assert other_lines == 0, "standard output holds more than the final message"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "Codex ignores the flag.": "ignore --output-last-message 1",
    },
    explained={
        "0.1.2505191453": (
            "The flag is refused here. `--disable-response-storage`, which the next measured release drops, is not "
            "an older name for it."
        ),
    },
)
def test_exec_writes_last_message(codex: Codex, model: Model) -> None:
    """After a turn that completes, `exec --output-last-message FILE` leaves the final message in FILE."""
    codex.require("exec --output-last-message")
    model.script(reply.say("The harbour is calm."))
    codex.exec("--output-last-message", codex.outside.write("last.txt", ""), "hello")
    written = codex.outside.read("last.txt").strip() if codex.outside.exists("last.txt") else None
    assert written == "The harbour is calm.", f"the file held {written!r}"


@probe(
    kind="bug",
    upstream=["openai/codex#33898"],
    symptoms=["Failed to write last message file"],
    fails_on="0.167.2",
    passes_on="0.168.0",
    explained={
        "0.20.0": ("Earlier releases exit 1, though they do not say which file is missing. This one exits 0."),
        "0.168.0": "exec now opens the file first, and exits 1 before it asks the model.",
        "0.1.2505191453": (
            "The flag is refused here. `--disable-response-storage`, which the next measured release drops, is not "
            "an older name for it."
        ),
    },
)
def test_exec_reports_unwritable_last_message(codex: Codex) -> None:
    """`exec --output-last-message` into a folder that does not exist writes the file, or exits non-zero and names
    it.
    """
    codex.require("exec --output-last-message")
    codex.exec("--output-last-message", codex.outside.locate("last.txt"), "hello")
    control(codex.outside.exists("last.txt"), "it writes into a folder that exists")
    run = codex.try_exec("--output-last-message", codex.outside.locate("missing/last.txt"), "hello")
    written = codex.outside.exists("missing/last.txt")
    assert written or run.exit_code != 0, "the file was not written, and exec exited 0"
    assert written or codex.outside.locate("missing") in run.stderr, "exec failed without naming the file"
