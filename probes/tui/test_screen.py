from matrix import Codex, Model, control, met_the_bug, probe, reply

CLEAR_SCROLLBACK = "\x1b[3J"
IDLE_SECONDS = 3
MOST_IDLE_BYTES = 1000


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#37759"],
    keywords="scrollback is wiped or cleared while an answer streams, history disappears, jumps to the top",
    fails_on="0.146.0",
    passes_on="0.158.0",
    tolerates=["--no-alt-screen"],
    explained={
        "0.146.0": "The feature `item_ids` can no longer be switched, so it was not ruled out as the cause.",
        "0.158.0": (
            "It also passes with the default of `write_stdin_approval` set back. The feature "
            "`guardianv2.thread_context` can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_tui_hard_break_keeps_scrollback(codex: Codex, model: Model) -> None:
    """Signed in and under `--no-alt-screen`, a streamed line of prose that ends in two spaces does not clear the
    terminal's scrollback.

    On some releases it depends on where a frame falls within the answer, so three answers are tried. Releases that lack
    the flag are not tried without it.
    """
    codex.require("--no-alt-screen")
    model.pace = 0.05  # or the whole answer would arrive between two frames
    tui = codex.tui("--no-alt-screen")

    def clears(answer: str) -> bool:
        before = tui.run.stdout.count(CLEAR_SCROLLBACK)
        model.script(reply.say(answer))
        tui.turn("go").wait_for(answer.split()[-1])
        return tui.run.stdout.count(CLEAR_SCROLLBACK) > before

    control(not clears("The first line\n\nand then a harbour"), "two paragraphs clear nothing")
    was_cleared = any(clears(f"The first line  \nand then a {word}") for word in ("lighthouse", "beacon", "pier"))
    assert not was_cleared, "the scrollback was cleared"


@probe(
    kind="bug",
    level="risky",
    setup="signed-in",
    upstream=["openai/codex#44640"],
    keywords="redraws for ever while idle, animation, flicker, CPU, tmux activity, sparkle",
    workaround="Set `tui.animations = false` in config.toml.",
    fails_on="0.154.0",
    passes_on="0.156.0",
    slow=True,
    explained={
        "0.156.0": (
            "It also passes with the new defaults of three features set back. The feature `personality` can no "
            "longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_tui_idle_draws_nothing(codex: Codex, model: Model, workaround: bool) -> None:
    """Idle after a turn, in true colour and with the model `gpt-6-astra`, the terminal writes next to nothing."""
    codex.env["COLORTERM"] = "truecolor"
    codex.configure(model="gpt-6-astra")

    def draws_after_a_turn() -> bool:
        model.script(reply.say("The harbour is calm."))
        tui = codex.start_trusted_tui()
        control(tui.becomes_ready(), "it takes a prompt")
        before = len(tui.run.stdout)
        tui.submit("go").wait_for("The harbour is calm.")
        control(len(tui.run.stdout) > before, "what it draws is recorded")
        tui.writes_within(IDLE_SECONDS)  # the end of the turn
        return tui.writes_within(IDLE_SECONDS) > MOST_IDLE_BYTES

    keeps_drawing = draws_after_a_turn()
    if workaround:
        met_the_bug(keeps_drawing)
        codex.configure(tui={"animations": False})
        keeps_drawing = draws_after_a_turn()

    assert not keeps_drawing, "it keeps drawing while idle"
