from matrix import Codex, Model, control, probe

NO_FILTER = {"inherit": "all", "ignore_default_excludes": True}


def reaches_commands(codex: Codex, model: Model, name: str) -> bool:
    model.unhurried = True  # Codex snapshots the user's shell in the background, and commands use the snapshot
    codex.env[name] = "canary-value"
    output = codex.ask_to_run(f"echo ran-$((1+1)) ${name}", "--sandbox=danger-full-access")
    control("ran-2" in output, "the command ran")
    return "canary-value" in output


@probe(
    kind="bug",
    upstream=["openai/codex#22124"],
    workaround="Set `features.shell_snapshot = false`.",
    mutation="Commands inherit the whole environment.",
    fails_on="0.134.0",
    passes_on="0.158.0",
)
def test_isolation_environment_not_inherited(codex: Codex, model: Model, workaround: bool, guard_off: bool) -> None:
    """With `shell_environment_policy.inherit = "core"`, the app's other variables do not reach commands."""
    codex.configure(shell_environment_policy={"inherit": "all"})
    control(reaches_commands(codex, model, "CANARY"), "an inherited variable reaches commands")

    codex.configure(shell_environment_policy={"inherit": "all" if guard_off else "core"})
    if workaround:
        codex.configure(features={"shell_snapshot": False})

    assert not reaches_commands(codex, model, "CANARY"), "the canary variable leaked into a command"


@probe(
    kind="change",
    workaround="Set `shell_environment_policy.ignore_default_excludes` and `features.shell_snapshot` to false.",
    fails_on="0.77.0",
    passes_on="0.75.0",
)
def test_isolation_secret_variables_filtered(codex: Codex, model: Model, workaround: bool) -> None:
    """By default, a variable whose name ends in `_TOKEN` does not reach commands."""
    codex.configure(shell_environment_policy=NO_FILTER)
    control(reaches_commands(codex, model, "CANARY_TOKEN"), "with no filter, it reaches commands")

    codex.configure(shell_environment_policy=None)
    if workaround:
        codex.configure(shell_environment_policy={"ignore_default_excludes": False}, features={"shell_snapshot": False})

    assert not reaches_commands(codex, model, "CANARY_TOKEN"), "CANARY_TOKEN reached a command"
