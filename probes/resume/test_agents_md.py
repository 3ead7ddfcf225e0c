from matrix import Codex, Model, Run, control, observe, probe, unsupported

MARKER = "Keep the lighthouse lamp trimmed."


def notes(revision: str, kilobytes: int = 6) -> str:
    filler = "Prefer small functions, and name things for what they do today.\n" * 16 * kilobytes
    return f"# Notes, revision {revision}\n{MARKER}\n{filler}"


@probe(
    kind="bug",
    level="risky",
    upstream=["openai/codex#43295"],
    keywords="instructions sent twice, duplicated, repeated, context grows",
    fails_on="0.143.0",
    passes_on="0.142.5",
    explained={
        "0.87.0": "Every resume adds a copy, edited or not.",
        "0.105.0": "Resume no longer sends the file again, so the edit is not sent either. The verdict is the "
        "same with `sqlite` off.",
        "0.143.0": "The edited file is sent, and the old one stays in the history. The verdict is the same with "
        "`remote_plugin` off.",
    },
)
def test_resume_agents_md_edit_not_duplicated(codex: Codex, model: Model) -> None:
    """`exec resume ID` after a one-character edit to AGENTS.md does not send a second copy of the file.

    No release up to 0.177.3 sends just the edited file. Those that pass, 0.142.5 included, send only the old text, and
    so fail resume-agents-md-edit-applied.
    """
    codex.project.write("AGENTS.md", notes("A"))
    session = codex.session("first")
    control(model.last.count(MARKER) == 1, "AGENTS.md reaches the model")
    session.resume("second")
    unedited = model.last

    codex.project.write("AGENTS.md", notes("B"))
    session.resume("third")

    copies = model.last.count(MARKER)
    observe(copies=copies, growth_bytes=round(model.last.size - unedited.size, -2))
    assert copies == 1, f"AGENTS.md sent {copies} times, expected 1"


@probe(
    kind="bug",
    level="risky",
    fails_on="0.98.0",
    passes_on="0.105.0",
    explained={
        "0.87.0": "Every resume adds a copy.",
        "0.105.0": "Resume no longer sends the file again. The verdict is the same with `sqlite` off.",
    },
)
def test_resume_agents_md_unchanged_once(codex: Codex, model: Model) -> None:
    """`exec resume ID` with AGENTS.md unchanged sends the file once."""
    codex.project.write("AGENTS.md", notes("A"))
    session = codex.session("first")
    control(model.last.count(MARKER) == 1, "AGENTS.md reaches the model")

    session.resume("second")

    copies = model.last.count(MARKER)
    observe(copies=copies)
    assert copies == 1, f"AGENTS.md sent {copies} times, expected 1"


@probe(
    kind="bug",
    upstream=["openai/codex#27473"],
    keywords="stale or old instructions, changes not picked up, not reloaded",
    fails_on="0.142.5",
    passes_on="0.143.0",
    explained={
        "0.87.0": "The edit arrives only because every resume adds a copy of the file, which is the bug of "
        "resume-agents-md-unchanged-once.",
        "0.105.0": "Resume no longer adds a copy, so the edit is lost with it. The verdict is the same with "
        "`sqlite` off.",
        "0.143.0": "Resume adds a copy when the file has changed. The verdict is the same with `remote_plugin` off.",
    },
)
def test_resume_agents_md_edit_applied(codex: Codex, model: Model) -> None:
    """In a project that is not listed under `projects`, `exec resume ID` after an edit to its AGENTS.md sends the new
    text.

    Every release up to 0.177.3 that passes sends the old text too, and so fails resume-agents-md-edit-not-duplicated.

    From 0.150.0, a project's AGENTS.md is not sent if the project is marked untrusted.
    """
    codex.project.write("AGENTS.md", notes("A"))
    session = codex.session("first")
    control("revision A" in model.last, "AGENTS.md reaches the model")

    codex.project.write("AGENTS.md", notes("B"))
    session.resume("second")

    assert "revision B" in model.last, "the edit to AGENTS.md did not reach the model"


@probe(
    kind="proposal",
    upstream=["openai/codex#43309"],
    keywords="pin instructions, opt out of reloading, keep the prompt cache",
    fails_on="0.143.0",
    explained={
        "0.87.0": "Every resume sends AGENTS.md again, so there is something to freeze.",
        "0.105.0": "Resume no longer sends AGENTS.md again.",
        "0.143.0": "Resume sends AGENTS.md again when it has changed.",
        "0.80.0": "The first AGENTS.md is kept whatever the setting says.",
        "0.142.5": "The first AGENTS.md is kept whatever the setting says.",
    },
)
def test_resume_agents_md_freeze(codex: Codex, model: Model) -> None:
    """With `agents_md_reload_policy = "freeze"`, `exec resume ID` after an edit to the project's AGENTS.md sends only
    the first text, once.

    The key is the one that the report proposes. 0.177.3 does not know it.
    """

    def resume_after_an_edit() -> None:
        codex.project.write("AGENTS.md", notes("A"))
        session = codex.session("first")
        control("revision A" in model.last, "AGENTS.md reaches the model")
        codex.project.write("AGENTS.md", notes("B"))
        session.resume("second")

    resume_after_an_edit()
    if "revision B" not in model.last:
        unsupported("resume did not reload the edited AGENTS.md, so there is nothing to freeze")

    codex.configure(agents_md_reload_policy="freeze")
    resume_after_an_edit()

    reason = "has no effect" if codex.knows_key("agents_md_reload_policy") else "does not exist"
    assert "revision B" not in model.last, f"the setting {reason}: the edited AGENTS.md was sent"
    control(model.last.count(MARKER) == 1, "the first AGENTS.md is sent, once")


@probe(
    kind="bug",
    upstream=["openai/codex#43295"],
    symptoms=["Codex ran out of room in the model's context window"],
    keywords="long session is out of context after touching the instructions file, overflow",
    fails_on="0.143.0",
    passes_on="0.142.5",
    explained={
        "0.87.0": "Every resume adds a copy of AGENTS.md, which overflows the window.",
        "0.99.0": "Up to 0.104.0 the request still overflows: the model rejects two, and Codex gets through by "
        "compacting the session. The verdict is the same with `shell_snapshot` off.",
        "0.143.0": "The edited file is sent beside the old one, and Codex exits at the first rejection. The "
        "verdict is the same with `remote_plugin` off.",
    },
)
def test_resume_agents_md_edit_fits_context(codex: Codex, model: Model) -> None:
    """With a custom provider and a small context window, of under 30,000 tokens, `exec resume ID` still continues a
    session that fills 80% of it after a small edit to a 30 kB AGENTS.md.

    The fake model counts four bytes a token, reports that usage, and rejects what does not fit. Up to 0.80.0, and from
    0.105.0 to 0.142.5, it fits because the edit is never sent: see resume-agents-md-edit-applied.

    It overflows only if a second copy of the file, here about 8,000 tokens, does not fit in the room that is left.
    0.177.3 resumes with a file of 1 kB, or with a window of 147,000 tokens that is 80% full.
    """
    codex.project.write("AGENTS.md", notes("A", kilobytes=30))
    session = codex.session("opening-prompt")
    control(MARKER in model.last, "AGENTS.md reaches the model")
    model.context_limit = window = int(model.last.tokens / 0.8)
    codex.configure(model_context_window=window)

    def fits(run: Run) -> bool:
        control(run.requests and "opening-prompt" in model.last, "the history was resumed, whole or compacted")
        answered = bool(model.last.answer) and run.exit_code == 0
        control(answered or model.last.tokens > window, "the turn was answered, or rejected for its size")
        return answered

    assert fits(session.try_resume("second")), "resume overflowed the context window even without an edit"
    codex.project.write("AGENTS.md", notes("B", kilobytes=30))
    assert fits(session.try_resume("third")), "a one-character edit made resume overflow the context window"
