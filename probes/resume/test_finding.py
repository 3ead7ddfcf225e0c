from matrix import Codex, Model, control, probe


@probe(kind="bug", fails_on="0.47.0", passes_on="0.49.0")
def test_resume_finds_gitignored_home(codex: Codex) -> None:
    """`exec resume ID` finds a session when CODEX_HOME lies in a git repository that ignores its files."""
    codex.shell("git init -q ~")
    session = codex.session("first")
    session.resume("second")
    codex.user_home.write(".gitignore", "*\n")
    resumed = session.continued_by(session.try_resume("third"))
    assert resumed, "the session was not found once git ignored it"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    mutation="The later session is ephemeral.",
)
def test_resume_last_takes_latest_session(codex: Codex, model: Model, guard_off: bool) -> None:
    """`exec resume --last` goes on with the most recent session of this folder."""
    codex.require("exec resume --last")
    codex.exec("older-prompt")
    codex.shell("sleep 1")  # sessions are ordered by the second
    codex.exec(*(["--ephemeral"] if guard_off else []), "newer-prompt")
    codex.start_exec("resume", "--last", open_stdin=True).write("go on").close_stdin().check()
    control("go on" in model.last, "the prompt reaches the model")
    resumed = [prompt for prompt in ("older-prompt", "newer-prompt") if prompt in model.last]
    assert resumed == ["newer-prompt"], f"the history held {resumed}"
