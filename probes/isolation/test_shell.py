from matrix import Codex, Model, Run, control, not_measured, probe, reply


@probe(
    kind="bug",
    upstream=["openai/codex#36589"],
    symptoms=["Shell snapshot validation failed", "syntax error near unexpected token `('"],
    keywords="PATH or variables from .bashrc are missing, bash-completion, extglob",
    fails_on="0.146.1",
    passes_on="0.155.1",
    explained={
        "0.66.0": "There is no feature for snapshots yet. The one that goes next is about assessing commands.",
        "0.155.0": (
            "The feature `remote_compaction_v2` can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_shell_snapshot_allows_extglob(codex: Codex, model: Model) -> None:
    """In `exec` with full access and shell snapshots on, a command gets a variable that ~/.bashrc exports when that
    file also leaves `extglob` on and defines a function with an extended glob.

    The file has no early return for a shell that is not interactive. If it turns `extglob` off again after the
    function, the variable is still lost on 0.155.1 and 0.177.3.
    """
    codex.require("feature:shell_snapshot")
    codex.configure(features={"shell_snapshot": True})
    model.unhurried = True  # Codex snapshots the user's shell in the background

    def has_the_variable() -> bool:
        return "from-bashrc" in codex.ask_to_run("echo $GREETING", *codex.full_access)

    codex.user_home.write(".bashrc", "export GREETING=from-bashrc\n")
    works = has_the_variable()
    if not works and not model.last.can_call("shell_command") and not model.last.can_call("exec_command"):
        not_measured("this model is given the plain `shell` tool, which does not use the snapshot")
    control(works, "it does without the function")
    codex.user_home.write(".bashrc", "shopt -s extglob\nnumeric() { case $1 in +([0-9])) ;; esac; }\n", append=True)
    assert has_the_variable(), "the command did not get the variable"


@probe(
    kind="bug",
    upstream=["manaflow-ai/cmux#11535"],
    symptoms=["called `Result::unwrap()` on an `Err` value"],
    keywords="panic or crash, every command is aborted, invalid bytes or Latin-1 in an environment variable",
    crashes=True,
    fails_on="0.154.0",
    passes_on="0.1.2505191453",
    explained={"0.1.2505291658": "From here on, Codex panics when it reads such a value."},
)
def test_exec_tolerates_non_utf8_variable(codex: Codex, model: Model) -> None:
    """In `exec` with full access, a command runs when Codex's environment has a variable whose value is not UTF-8."""

    def start(value: str) -> Run:
        model.script(reply.run("echo ran-$((1+1))"))
        variable, command = f"PLACE=$'{value}'", f"exec --skip-git-repo-check {' '.join(codex.full_access)} go"
        script = f"{variable} exec {codex.binary} {command}"
        return codex.spawn(["bash", "-c", script], shown_as=f"{variable} codex {command}")

    usual = start(r"caf\xc3\xa9").check()
    control("ran-2" in usual.requests[-1].tool_output, "it runs when the value is UTF-8")
    run = start(r"caf\xe9")
    ran = run.exits(like=usual) and any("ran-2" in request.tool_output for request in run.requests)
    assert ran, "the command did not run"
