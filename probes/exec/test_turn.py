import signal

from matrix import Codex, Model, Run, control, met_the_bug, probe, reply


@probe(
    kind="contract",
    passes_on="0.158.0",
    faults={
        "The reply is not printed.": "edit_output /harbour/d",
        "The turn runs twice.": 'afterwards \'"$real" "${args[@]}"\'',
        "It exits 1.": "exit_with 1",
    },
)
def test_exec_completes_a_turn(codex: Codex, model: Model) -> None:
    """`codex exec` asks the model once, prints the reply and exits 0."""
    model.script(reply.say("The harbour is calm."))

    run = codex.try_exec("How is the harbour?")

    control("How is the harbour?" in model.last, "the prompt reaches the model")
    assert "The harbour is calm." in run.stdout, "the reply was not printed"
    assert len(run.requests) == 1, f"one turn took {len(run.requests)} requests"
    assert run.exit_code == 0, f"the turn exited {run.exit_code}"


@probe(
    kind="change",
    upstream=["openai/codex#20919"],
    symptoms=["Reading additional input from stdin..."],
    keywords="hangs at start when spawned as a subprocess, in CI, cron or the background, waits for input, no TTY, EOF",
    workaround="Close stdin, or redirect it from /dev/null.",
    fails_on="0.118.0",
    passes_on="0.117.0",
    slow=True,
    faults={
        "It refuses a pipe.": "[ -p /dev/stdin ] && exit 1",
    },
)
def test_exec_ignores_idle_stdin(codex: Codex, workaround: bool) -> None:
    """In `exec`, a prompt given as an argument runs even when stdin is an open, silent pipe.

    A healthy run with stdin closed also prints "Reading additional input from stdin...". It is a sign of this change
    only when nothing follows it.
    """
    normal = codex.exec("hello")

    run = codex.start_exec("hello", open_stdin=True)
    ends = run.exits(like=normal)
    if workaround:
        met_the_bug(not ends)
        run = codex.start_exec("hello")
        ends = run.exits(like=normal)

    assert ends, "exec waits for ever on an idle stdin"
    assert run.exit_code == 0 and run.requests, f"with an idle stdin the prompt did not run: {run.error}"


@probe(
    kind="bug",
    upstream=["openai/codex#4721"],
    keywords="Ctrl-C looks like success, exit code 0 when cancelled, 130, signal",
    fails_on="0.116.0",
    passes_on="0.117.0",
    explained={
        "0.117.0": (
            "An interrupted turn exits 1, also with the five features that this release turns on by default "
            "switched off."
        ),
    },
)
def test_exec_sigint_exits_nonzero(codex: Codex, model: Model) -> None:
    """`codex exec` exits non-zero when SIGINT interrupts its turn.

    Most releases that fail exit 0. 0.93 and 0.94 keep running instead, and 0.8 and 0.20 do either from run to run.
    """
    normal = codex.exec("hello")
    model.script(reply.stall())
    run = codex.start_exec("hello")
    model.wait_for_request(len(normal.requests) + 1)
    codex.settle()
    control(run.exit_code is None, "the turn is still waiting for the model")

    run.signal(signal.SIGINT)

    exit_code = run.exit_code if run.exits(like=normal) else "still running"
    assert exit_code not in ("still running", 0), "after SIGINT, exec exits 0 or keeps running"


@probe(
    kind="change",
    upstream=["PolyArch/humanize#237"],
    symptoms=["unexpected argument '--full-auto' found"],
    keywords="flag removed, deprecated, rejected",
    workaround="Pass `--sandbox workspace-write -c approval_policy=never` instead, right after `exec`.",
    fails_on="0.147.0",
    passes_on="0.146.1",
)
def test_exec_accepts_full_auto(codex: Codex, model: Model, workaround: bool) -> None:
    """With no sandbox or approval settings in config.toml, `codex exec --full-auto` runs, and lets a command write in
    the workspace.

    On 0.177.3, `--sandbox workspace-write` alone does not replace it in a project that is marked untrusted: the command
    needs approval, and is rejected.
    """
    codex.exec("hello")

    def writing_turn(*flags: str) -> Run:
        model.script(reply.run("touch made"))
        return codex.try_exec(*flags, "hello")

    run = writing_turn("--full-auto")
    if workaround:
        met_the_bug(not run.requests)
        run = writing_turn("--sandbox=workspace-write", "-c", "approval_policy=never")

    assert codex.project.exists("made"), (
        "the flag was ignored" if run.requests else f"the flag was refused: {run.error}"
    )
