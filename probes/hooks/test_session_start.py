from matrix import Codex, Hooks, Recorders, control, met_the_bug, probe


@probe(
    kind="bug",
    about=["effect:a hooks.json with an unknown key at its top is loaded"],
    upstream=["openai/codex#30397"],
    symptoms=["unknown field `description`, expected `hooks`"],
    keywords="plugin's hooks fail to load, parse error, extra key, metadata",
    fails_on="0.142.5",
    passes_on="0.143.0",
    explained={
        "0.140.0": (
            "Codex rejects the whole file for its unknown field. It still fails with `mentions_v2` and "
            "`remote_compaction_v2`, which become defaults here, turned off."
        ),
        "0.143.0": "It passes with `remote_plugin`, which becomes a default here, turned off too.",
    },
)
def test_hooks_json_allows_description(codex: Codex, hooks: Hooks, record: Recorders) -> None:
    """In `exec`, with the hooks feature on, a top-level `description` in hooks.json leaves its trusted hooks
    working.
    """
    hook = record.command("on-start")
    hooks.on_session_start(hook.command)
    hooks.trust()
    codex.exec("hello")
    control(len(hook.seen) == 1, "the hook runs without a description")

    hooks.on_session_start(hook.command, description="Hooks for this machine.")
    codex.exec("hello")

    assert len(hook.seen) == 2, "the hook stopped running once hooks.json had a description"


@probe(
    kind="bug",
    upstream=["openai/codex#26452"],
    keywords="hooks never fire in headless runs, bypass flag ignored, automation",
    workaround="Trust the hook: store the hash that `hooks/list` reports as `hooks.state.KEY.trusted_hash`.",
    fails_on="0.140.0",
    passes_on="0.141.0",
)
def test_hooks_trust_bypass_works(codex: Codex, hooks: Hooks, record: Recorders, workaround: bool) -> None:
    """With hooks on, `exec --dangerously-bypass-hook-trust` runs a SessionStart hook in CODEX_HOME's hooks.json that
    has not been trusted.

    A hook in a project's `.codex/hooks.json` also needs the project to be trusted, as tried on 0.141.0 and 0.177.3.
    """
    codex.require("exec --dangerously-bypass-hook-trust")
    hook = record.command("on-start")
    hooks.on_session_start(hook.command)
    codex.exec("hello")
    control(not hook.seen, "an untrusted hook does not run")

    codex.exec("--dangerously-bypass-hook-trust", "hello")
    if workaround:
        met_the_bug(not hook.seen)
        hooks.trust()
        codex.exec("--dangerously-bypass-hook-trust", "hello")
    ran = bool(hook.seen)

    if not ran:
        hooks.trust()
        codex.exec("hello")
        control(hook.seen, "the same hook runs once it is trusted")
    assert ran, "the hook did not run despite the flag"
