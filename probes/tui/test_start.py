from matrix import Codex, Model, control, met_the_bug, observe, probe, unsupported

MARKER = "Keep the lighthouse lamp trimmed."


@probe(
    kind="change",
    setup="signed-in",
    upstream=["openai/codex#14547"],
    keywords="asks whether to trust the directory, automation blocked",
    workaround='Set `trust_level = "trusted"` for the folder, under `[projects]` in config.toml.',
    fails_on="0.113.0",
    passes_on="0.111.0",
    explained={
        "0.8.0": "It has no `--yolo` yet, and takes a prompt under the long name of that flag.",
    },
)
def test_tui_yolo_skips_trust_prompt(codex: Codex, workaround: bool) -> None:
    """In the terminal, `codex --yolo` takes a prompt in a new repository without first asking whether it is trusted.

    A release that lacks this short name is given `--dangerously-bypass-approvals-and-sandbox`.
    """
    flag = "--dangerously-bypass-approvals-and-sandbox" if codex.run("--yolo", "--help").usage_error else "--yolo"
    codex.with_homes(home="/home/trusting").tui(flag).quit()
    codex.shell("git init -q")
    if workaround:
        asking = codex.start_tui(flag)
        met_the_bug(not asking.becomes_ready())
        asking.run.kill()
        codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    tui = codex.start_tui(flag)
    ready = tui.becomes_ready()
    control(ready or (tui.dialog and "trust" in tui.text.lower()), "it takes a prompt, or asks about trust")
    assert ready, "it asks whether the folder is trusted, despite --yolo"


@probe(
    kind="bug", setup="signed-in", upstream=["openai/codex#14547"], fails_on="0.148.0", passes_on="0.149.0", slow=True
)
def test_tui_ctrl_c_leaves_trust_prompt(codex: Codex) -> None:
    """In the terminal, Ctrl-C at the question whether to trust a new repository does not start a session.

    Codex may exit, or go to its command center.
    """
    codex.shell("git init -q")
    tui = codex.start_tui()
    if tui.becomes_ready():
        unsupported("it takes a prompt in a new repository without asking about it")
    control(tui.dialog and codex.project.path in tui.text, "it asks about the folder")
    tui.press("ctrl-c")
    left = codex.eventually(lambda: tui.run.exit_code is not None or "No tasks yet" in tui.text, "Codex to leave")
    control(left or tui.becomes_ready(), "it leaves, or goes on to take a prompt")
    assert left, "Ctrl-C at the trust prompt started a session"


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#2805"],
    symptoms=["The cursor position could not be read within a normal duration"],
    keywords="crashes at start in tmux, a pty or a web terminal",
    fails_on="0.99.0",
    passes_on="0.100.0",
    slow=True,
)
def test_tui_starts_in_silent_terminal(codex: Codex) -> None:
    """In a trusted project, the terminal interface comes to take a prompt in a terminal that answers none of its
    queries.
    """
    codex.shell("git init -q")  # or the first releases ask about that
    codex.tui().quit()
    tui = codex.start_tui(answer_queries=False)
    ready = tui.becomes_ready()
    assert ready, f"it did not start: {tui.gist[-1] if tui.gist else 'the screen stayed blank'}"


@probe(
    kind="change",
    level="risky",
    setup="signed-in",
    upstream=["openai/codex#43295", "openai/codex#27473"],
    keywords="instructions sent twice, duplicated",
    fails_on="0.143.0",
    passes_on="0.142.5",
    explained={
        "0.87.0": "The edited file is now sent, and the old one stays in the history.",
        "0.105.0": "The edit is no longer sent. The verdict is the same with `sqlite` off.",
        "0.143.0": "The edited file is sent again, with a line saying that it replaces the old one, which stays in "
        "the history. The verdict is the same with `remote_plugin` off.",
    },
)
def test_tui_resume_agents_md_not_duplicated(codex: Codex, model: Model) -> None:
    """In the terminal, in a trusted project, after an edit to its AGENTS.md between sessions, the first turn of `codex
    resume ID` does not send the file twice.

    A release that never sends the edit passes too, and the second report calls that the bug;
    resume-agents-md-edit-applied is about it. From 0.143.0 the repeat looks deliberate: each revision is sent once,
    with a notice.
    """
    codex.require("resume")
    codex.project.write("AGENTS.md", f"Revision A. {MARKER}")
    codex.tui().turn("opening-prompt").quit()
    control(model.last.count(MARKER) == 1, "AGENTS.md reaches the model")

    codex.project.write("AGENTS.md", f"Revision B. {MARKER}")
    codex.tui("resume", next(iter(codex.rollouts))).turn("second")
    control("opening-prompt" in model.last, "the history was resumed")
    copies = model.last.count(MARKER)
    observe(copies=copies, edit_sent="Revision B" in model.last)
    assert copies == 1, f"AGENTS.md sent {copies} times, expected 1"
