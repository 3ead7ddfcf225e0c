import re

from matrix import Codex, Model, Terminal, control, observe, probe, reply, unsupported

HINT = re.compile(r"codex resume\b[^\n]*?([0-9a-f]{8}-[0-9a-f-]{27})")  # a title can stand before the id


@probe(
    kind="bug",
    level="risky",
    setup="signed-in",
    upstream=["openai/codex#18011"],
    symptoms=["No saved session found with ID", "no rollout found for thread id"],
    keywords="the resume command that is printed at exit does not work, empty session",
    fails_on="0.120.0",
    passes_on="0.122.0",
    explained={
        "0.122.0": "It also passes with the defaults of `image_generation` and `tool_search` set back.",
        "0.157.0": (
            "It passes with `daemon_auto_start` and `guardianv2.thread_context`, which are newly on by default, "
            "switched off."
        ),
    },
)
def test_tui_resume_hint_names_saved_session(codex: Codex) -> None:
    """After quitting a signed-in terminal with no turn, any `codex resume ID` that it advises works.

    A release that gives no such advice after an empty session passes.
    """
    codex.require("resume")

    def resumes(session: str) -> bool:
        tui = codex.start_trusted_tui("resume", session)
        ready = tui.becomes_ready()
        if ready:
            tui.quit()
        return ready

    after_a_turn = HINT.findall(codex.tui().turn("hello").quit().stdout)
    if not after_a_turn:
        unsupported("it advises no `codex resume ID`, even after a turn")
    control(resumes(after_a_turn[-1]), "the advice works after a turn")

    unused = codex.tui()
    codex.settle()  # or it may quit before it has a session to name
    advised = HINT.findall(unused.quit().stdout)[-1:]

    observe(advised=bool(advised))
    works = all(map(resumes, advised))
    assert works, "it advises resuming a session that it has not saved"


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#19573"],
    keywords="resume picker shows no sessions or the wrong folder's, -C",
    fails_on="0.125.0",
    passes_on="0.128.0",
    explained={
        "0.128.0": "It also passes with the default of `unavailable_dummy_tools` set back.",
    },
)
def test_tui_picker_follows_cd_flag(codex: Codex, model: Model) -> None:
    """In a terminal started with `--cd DIR`, `/resume` lists that folder's sessions."""
    codex.configure(projects={codex.outside.path: {"trust_level": "trusted"}})

    def save_session(name: str, *flags: str) -> None:
        """The picker shows a session's first prompt or, in newer releases, its title."""
        model.title = name
        codex.tui(*flags).turn(name).quit()

    def open_picker(*flags: str) -> Terminal:
        terminal = codex.tui(*flags).submit("/resume")
        codex.settle()
        if not terminal.text.strip():  # early pickers can stay blank until a key is pressed
            terminal.send("down")
            codex.settle()
        control(terminal.text.strip(), "something is drawn")
        return terminal

    save_session("project-prompt")
    here = open_picker()
    if "Unrecognized command" in here.text or len(model.requests) > 1:
        unsupported("its terminal interface has no `/resume`")
    control(here.shows("project-prompt"), "without the flag, it lists the working folder's session")
    here.run.kill()
    save_session("outside-prompt", "--cd", codex.outside.path)
    worked_there = any(f"<cwd>{codex.outside.path}</cwd>" in request for request in model.requests)
    control(worked_there, "the flag moves a session to that folder")

    picker = open_picker("--cd", codex.outside.path)

    listed = picker.shows("outside-prompt")
    assert listed, "the picker does not list the sessions of the folder that `--cd` names"


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#14439"],
    keywords="resumed history hides file changes, diffs or patches are missing from the transcript",
    fails_on="0.155.1",
    passes_on="0.156.0",
    explained={
        "0.156.0": (
            "It also passes with the new defaults of three features set back. The feature `personality` can no "
            "longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_tui_resume_shows_earlier_edits(codex: Codex, model: Model) -> None:
    """After `codex resume ID` of a terminal session with one turn, the terminal names the file that this turn's patch
    added, at once or in its transcript.

    0.156.0 names the file at once, and 0.177.3 only after Ctrl-T.
    """
    codex.require("resume")

    def shows_the_edit(tui: Terminal) -> bool:
        return "lighthouse.txt" in tui.text or tui.press("ctrl-t").shows("lighthouse.txt")

    model.script(reply.patch("*** Add File: lighthouse.txt\n+lamp"), reply.say("The harbour is calm."))
    first = codex.tui("--yolo").turn("go")
    control(codex.project.exists("lighthouse.txt") and shows_the_edit(first), "the edit is made, and is shown at first")
    first.run.kill()

    resumed = codex.tui("resume", next(iter(codex.rollouts)))

    control(resumed.shows("The harbour is calm."), "the earlier answer is shown")
    assert shows_the_edit(resumed), "the earlier edit is not shown"
