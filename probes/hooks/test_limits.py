import json

from matrix import Codex, Hooks, Recorders, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#27550"],
    keywords="turn hangs for ever, hook timeout is ignored, large prompt or payload, hook does not read stdin",
    slow=True,
    fails_on="0.154.0",
    passes_on="0.155.1",
    explained={
        "0.155.0": (
            "The feature `remote_compaction_v2` can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_hooks_time_out_with_unread_input(codex: Codex, hooks: Hooks, record: Recorders) -> None:
    """In `exec`, with the hooks feature on, the turn goes on after the timeout of a trusted UserPromptSubmit hook
    that leaves a prompt of 100 kB unread.
    """
    codex.require("string:UserPromptSubmit")
    started = record.command("hook-started")
    hook = {"type": "command", "command": f"{started.command}; sleep 600", "timeout": 2}
    codex.home.write("hooks.json", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}))
    hooks.trust()
    short = codex.exec("hello")
    control(len(started.seen) == 1, "with a short prompt, the hook starts and the turn outlives it")

    prompt = codex.outside.unrecorded.write("prompt.txt", "many words " * 9_100)
    command = f"exec --skip-git-repo-check - < {prompt}"
    run = codex.spawn(["bash", "-c", f"exec {codex.binary} {command}"], shown_as=f"codex {command}")
    went_on = run.exits(like=short) and bool(run.requests)

    control(len(started.seen) == 2, "the hook starts for the long prompt too")
    assert went_on, "the turn waits for the hook beyond its timeout"
