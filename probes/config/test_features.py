import re

from matrix import Codex, Host, Model, control, met_the_bug, probe, unsupported


@probe(
    kind="bug",
    about=["feature:code_mode_host=false"],
    setup="default-model",
    only_in=["default-model", "signed-in"],
    upstream=["openai/codex#37376"],
    keywords="no command or tool works, code mode host is disabled",
    workaround="Take `features.code_mode_host` out of config.toml.",
    fails_on="0.147.0",
    passes_on="0.146.1",
    tolerates=["code_mode_host"],
    explained={
        "0.142.5": "The feature does not exist yet, so the setting is ignored and the command runs.",
    },
)
def test_tools_work_with_code_mode_host_off(codex: Codex, workaround: bool) -> None:
    """With `features.code_mode_host = false`, the default model can run a command in `exec`."""
    codex.require("feature:code_mode_host")

    def runs() -> bool:
        return "ran-2" in codex.ask_to_run("echo ran-$((1+1))", *codex.full_access)

    control(runs(), "it can without the setting")
    codex.configure(features={"code_mode_host": False})
    if workaround:
        met_the_bug(not runs())
        codex.configure(features={"code_mode_host": None})
    assert runs(), "the command did not run"


@probe(
    kind="bug",
    only_in=["custom"],
    upstream=["openai/codex#41145", "openai/codex#41099"],
    keywords="no shell tool, cannot run commands, managed or enterprise policy, requirements.toml",
    fails_on="0.150.0",
    passes_on="0.151.0",
    tolerates=["unified_exec"],
    explained={
        "0.150.0": ("The verdict is the same with `unified_exec_zsh_fork`, which becomes a default here, turned off."),
        "0.151.0": "It also passes with the default of `content_item_kinds` set back.",
    },
)
def test_policy_without_unified_exec_keeps_a_shell(codex: Codex, model: Model, host: Host) -> None:
    """With `unified_exec = false` under `[features]` in /etc/codex/requirements.toml, `exec` still offers the model a
    shell (tried with a model that Codex does not know).
    """

    def offers_a_shell() -> bool:
        codex.exec("hello")
        return any(map(model.last.can_call, ("exec_command", "shell_command", "shell", "unified_exec")))

    def is_listed_as_on() -> bool:
        return bool(re.search(r"^unified_exec\s.*\strue$", codex.run("features", "list").check().stdout, re.MULTILINE))

    codex.require("feature:unified_exec")
    codex.configure(features={"unified_exec": True})
    control(offers_a_shell() and is_listed_as_on(), "with no policy, the feature is on and a shell is offered")
    host.managed.write("requirements.toml", "[features]\nunified_exec = false\n")
    codex.configure(features={"unified_exec": None})
    overruled = codex.run("--enable", "unified_exec", "features", "list")
    if re.search(r"^unified_exec\s.*\strue$", overruled.stdout, re.MULTILINE):
        unsupported("`features list` shows that a policy cannot turn `unified_exec` off")
    control(not is_listed_as_on(), "`features list` shows the policy")

    assert offers_a_shell(), "the model was offered no way to run a command"
