import json

from matrix import Codex, Hooks, Model, Thread, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#39951"],
    keywords="SessionStart context is duplicated, hook runs again after a fork or an edited message, source startup",
    fails_on="0.149.0",
    passes_on="0.155.1",
    explained={
        "0.155.0": (
            "The feature `remote_compaction_v2` can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_hooks_fork_keeps_one_startup_context(codex: Codex, model: Model, hooks: Hooks) -> None:
    """In app-server, with the hooks feature on, a fork of a whole thread has one copy of what a trusted SessionStart
    hook that matches only startup has added.
    """
    codex.require("method:thread/fork")
    hook = {"type": "command", "command": "cat > /dev/null; echo context-$((1+1))-add"}
    codex.home.write("hooks.json", json.dumps({"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [hook]}]}}))
    hooks.trust()
    server = codex.app_server()
    thread = server.start_thread()
    thread.turn("Remember the lighthouse.")
    control(model.last.count("context-2-add") == 1, "the first thread has the hook's context once")

    Thread(server, server.request("thread/fork", threadId=thread.id)).turn("Go on.")

    control("Remember the lighthouse." in model.last, "the fork has the history")
    copies = model.last.count("context-2-add")
    assert copies == 1, f"the fork has {copies} copies of the hook's context"
