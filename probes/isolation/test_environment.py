from matrix import Codex, Model, control, met_the_bug, probe

NO_FILTER = {"inherit": "all", "ignore_default_excludes": True}


def seen_by_command(codex: Codex, model: Model, name: str) -> str:
    """Give Codex the variable, and return the value that a command sees."""
    model.unhurried = True  # Codex snapshots the user's shell in the background, and commands use the snapshot
    codex.env[name] = "canary-value"
    output = codex.ask_to_run(f"echo ran-$((1+1)):${name}:", *codex.full_access)
    control("ran-2:" in output, "the command ran")
    return output.partition("ran-2:")[2].partition(":")[0]


@probe(
    kind="bug",
    upstream=["openai/codex#22124"],
    keywords="filtered or excluded env vars leak to the model's shell, secrets still visible, shell snapshot",
    workaround="Set `features.shell_snapshot = false`.",
    mutation="Commands inherit the whole environment.",
    fails_on="0.134.0",
    passes_on="0.158.0",
    explained={
        "0.99.0": (
            "The verdict follows `shell_snapshot`, which becomes a default here: with that turned off, it passes."
        ),
        "0.158.0": (
            "It passes with `shell_snapshot` on, and with `write_stdin_approval` and "
            "`guardianv2.thread_context`, whose defaults change here, set back."
        ),
        "0.1.2505191453": "Here there is no policy yet, and commands see the whole environment.",
    },
)
def test_isolation_environment_not_inherited(codex: Codex, model: Model, workaround: bool, guard_off: bool) -> None:
    """In `exec` with full access and `shell_environment_policy.inherit = "core"`, a custom variable in the environment
    that Codex was started with does not reach commands.
    """
    codex.require("config:shell_environment_policy.inherit")
    codex.configure(shell_environment_policy={"inherit": "all"})
    control(seen_by_command(codex, model, "CANARY"), "an inherited variable reaches commands")

    codex.configure(shell_environment_policy={"inherit": "all" if guard_off else "core"})
    if workaround:
        met_the_bug(seen_by_command(codex, model, "CANARY"))
        codex.configure(features={"shell_snapshot": False})
    leaked = seen_by_command(codex, model, "CANARY")

    assert not leaked, "the canary variable leaked into a command"


@probe(
    kind="change",
    keywords="API keys, secrets and passwords in env vars are exposed to the shell, default excludes",
    workaround="Set `shell_environment_policy.ignore_default_excludes` and `features.shell_snapshot` to false.",
    fails_on="0.77.0",
    passes_on="0.75.0",
    explained={
        "0.77.0": (
            "The filter is off by default: `ignore_default_excludes = false` brings it back, and "
            "turning off `skills`, which becomes a default here, does not."
        ),
        "0.99.0": (
            "`ignore_default_excludes = false` is not enough here: `shell_snapshot` must be turned off as well. "
            "On 0.158.0 and 0.177.3 it is enough again."
        ),
        "0.1.2505291658": "The filter begins here. Before this, commands see the whole environment.",
    },
)
def test_isolation_secret_variables_filtered(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec` with full access and no `shell_environment_policy`, a variable whose name ends in `_TOKEN` does not
    reach commands.
    """
    codex.configure(shell_environment_policy=NO_FILTER)
    control(seen_by_command(codex, model, "CANARY_TOKEN"), "with no filter, it reaches commands")

    codex.configure(shell_environment_policy=None)
    if workaround:
        met_the_bug(seen_by_command(codex, model, "CANARY_TOKEN"))
        codex.configure(shell_environment_policy={"ignore_default_excludes": False}, features={"shell_snapshot": False})
    leaked = seen_by_command(codex, model, "CANARY_TOKEN")

    assert not leaked, "CANARY_TOKEN reached a command"
