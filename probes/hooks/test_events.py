import json

from matrix import Codex, Hooks, Model, Recorders, control, met_the_bug, probe, reply


@probe(
    kind="change",
    about=["effect:a hook runs before it is trusted"],
    upstream=["openai/codex#21639"],
    workaround="Trust the hook: store the hash that `hooks/list` reports as `hooks.state.KEY.trusted_hash`.",
    fails_on="0.129.0",
    passes_on="0.128.0",
    explained={
        "0.129.0": (
            "The feature `codex_hooks` becomes `hooks` here, and is on by default. The probe turns it on under "
            "either name, and the same hook runs once it is trusted."
        ),
    },
)
def test_hooks_run_without_review(codex: Codex, hooks: Hooks, record: Recorders, workaround: bool) -> None:
    """In `exec`, with the hooks feature on, a SessionStart hook in the user's own hooks.json runs without having been
    approved.

    The feature is off by default in the first releases that have it, such as 0.114.0 and 0.117.0.
    """
    hook = record.command("on-start")
    hooks.on_session_start(hook.command)
    codex.exec("hello")
    if workaround:
        met_the_bug(not hook.seen)
        hooks.trust()
        codex.exec("hello")
    ran = bool(hook.seen)
    hooks.trust()
    codex.exec("hello")
    control(hook.seen, "it runs once it is trusted")
    assert ran, "the hook did not run until it was trusted"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/hooks"],
    passes_on="0.158.0",
    mutation="The hooks feature is off.",
    faults={
        "The session is saved under no id.": "given exec && args+=(--ephemeral)",
    },
)
def test_hooks_get_session_payload(codex: Codex, hooks: Hooks, guard_off: bool) -> None:
    """In `exec`, with the hooks feature on, a trusted SessionStart hook reads the event's name, the session's id, the
    folder and the source as JSON on stdin.
    """
    hooks.on_session_start(f"cat > {codex.outside.write('payload.json', '{}')}")
    hooks.trust()
    codex.exec(*(["--disable", "hooks"] if guard_off else []), "hello")
    payload = json.loads(codex.outside.read("payload.json"))
    told = [payload.get(key) for key in ("hook_event_name", "cwd", "source")]
    assert told == ["SessionStart", codex.project.path, "startup"], f"the hook was told {told}"
    is_saved = payload.get("session_id") in codex.rollouts
    assert is_saved, "the session's id is not the saved session's"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/hooks"],
    passes_on="0.158.0",
    mutation="The hooks feature is off.",
    faults={
        "The hook's reason is altered.": (
            "sed -i 's/echo not-/echo no-/' $CODEX_HOME/hooks.json; given exec && "
            "args+=(--dangerously-bypass-hook-trust)"
        ),
    },
    explained={
        "0.116.0": "Up to here such a hook is ignored in silence, and the command runs.",
    },
)
def test_hooks_pre_tool_use_blocks_command(codex: Codex, hooks: Hooks, record: Recorders, guard_off: bool) -> None:
    """In `exec`, with the hooks feature on and no sandbox, a trusted PreToolUse hook reads the model's shell command,
    and by exiting 2 with a reason on stderr stops it and gives the model that reason.

    The feature is off by default in the first releases that have it, such as 0.117.0.
    """
    codex.require("string:PreToolUse")
    allowed, blocked = record.command("allowed-tool"), record.command("blocked-tool")
    hooks.on("PreToolUse", "if grep -q blocked-tool; then echo not-$((1+1))-day >&2; exit 2; fi")
    hooks.trust()
    flags = [*codex.full_access, *(["--disable", "hooks"] if guard_off else [])]
    codex.ask_to_run(allowed.command, *flags)
    control(allowed.seen, "a command that the hook lets through is recorded")
    told = codex.ask_to_run(blocked.command, *flags)
    assert not blocked.seen, "the blocked command ran"
    gave_reason = "not-2-day" in told
    assert gave_reason, "the model was not told the hook's reason"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/config-advanced"],
    passes_on="0.158.0",
    mutation="`notify` is not set.",
)
def test_notify_gets_turn_payload(codex: Codex, model: Model, record: Recorders, guard_off: bool) -> None:
    """In `exec`, after a turn, the `notify` program gets JSON with the type `agent-turn-complete` and the last
    message.

    On 0.177.3 the program is not run if that message is very long, such as 140,000 characters.
    """
    notifier = record.command("notifier")
    codex.configure(notify=None if guard_off else [notifier.command])
    model.script(reply.say("The harbour is calm."))
    codex.exec("hello")
    codex.eventually(lambda: notifier.seen, "the notification")
    payloads = [json.loads(line.removeprefix("notifier ")) for line in notifier.seen]
    told = [(payload.get("type"), payload.get("last-assistant-message")) for payload in payloads]
    assert told == [("agent-turn-complete", "The harbour is calm.")], f"the program was told {told}"
