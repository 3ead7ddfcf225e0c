from matrix import Codex, Model, control, met_the_bug, probe


@probe(kind="bug", upstream=["openai/codex#5412"], fails_on="0.47.0", passes_on="0.49.0")
def test_resume_finds_gitignored_home(codex: Codex) -> None:
    """`exec resume ID` finds a session of `exec` when CODEX_HOME lies in a git repository whose top `.gitignore`
    ignores every file.
    """
    codex.shell("git init -q ~")
    session = codex.session("first")
    session.resume("second")
    codex.user_home.write(".gitignore", "*\n")
    resumed = session.continued_by(session.try_resume("third"))
    assert resumed, "the session was not found once git ignored it"


@probe(
    kind="contract",
    audience="scripts",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "Codex does not save the later session.": "given newer-prompt && args+=(--ephemeral)",
    },
)
def test_resume_last_takes_latest_session(codex: Codex, model: Model) -> None:
    """`exec resume --last` goes on with the later of two sessions that began in the current folder, neither of which
    has been resumed.

    From 0.89.0 it passes over a later session that began in another folder.
    """
    codex.require("exec resume --last")
    # Sessions are ordered by the second: by the local time in a file's name, or by when the file changed.
    codex.env["TZ"] = "WEST+1"
    older = codex.session("older-prompt")
    del codex.env["TZ"]
    codex.shell(f"touch -d '1 hour ago' {codex.home.locate(older.rollout)}")
    codex.exec("newer-prompt")
    # The prompt is piped, because the first releases refuse one after `--last`.
    codex.start_exec("resume", "--last", open_stdin=True).write("go on").close_stdin().check()
    control("go on" in model.last, "the prompt reaches the model")
    resumed = [prompt for prompt in ("older-prompt", "newer-prompt") if prompt in model.last]
    assert resumed == ["newer-prompt"], f"the history held {resumed}"


@probe(
    kind="bug",
    audience="scripts",
    upstream=["openai/codex#6717"],
    symptoms=["the argument '--last' cannot be used with '[SESSION_ID]'"],
    workaround="Give the prompt on standard input.",
    fails_on="0.61.0",
    passes_on="0.63.0",
    explained={
        "0.63.0": "The same command line that was a usage error now parses. The app-server's new `error` "
        "notification plays no part."
    },
    faults={
        "Another prompt is sent.": 'args=("${args[@]/next-prompt/other}")',
    },
)
def test_resume_last_accepts_prompt(codex: Codex, workaround: bool) -> None:
    """When `exec` has saved one session, begun in the current folder, `exec resume --last PROMPT` goes on with it and
    sends that prompt.
    """
    codex.require("exec resume --last")
    session = codex.session("first")
    run = codex.try_exec("resume", "--last", "next-prompt")
    if workaround:
        met_the_bug(not run.requests)
        run = codex.start_exec("resume", "--last", open_stdin=True).write("next-prompt").close_stdin().wait()
    control(run.requests or "--last" in run.error, "any refusal names the flag")
    assert run.requests, "a prompt after `--last` is refused, as if it were a session's id"
    resumed = session.continued_by(run)
    assert resumed, "the session's history did not reach the model"
    assert "next-prompt" in run.requests[-1], "the prompt did not reach the model"
