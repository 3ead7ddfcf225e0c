import re

from matrix import Codex, control, met_the_bug, probe

MODE_SWITCH = re.compile(r"\x1b\[\?(\d+)([hl])")
MOUSE_MODES = (1000, 1002, 1003, 1006)
ALTERNATE_SCREEN = 1049


@probe(
    kind="change",
    level="risky",
    setup="signed-in",
    about=["control:the mode 1000", "control:the mode 1049"],
    upstream=["openai/codex#2836"],
    keywords="cannot scroll back or select text with the mouse, full screen, alternate screen, tmux, zellij",
    workaround="Set `tui.fullscreen_transcript = false` in config.toml.",
    fails_on="0.157.0",
    passes_on="0.156.1",
    explained={"0.157.0": "It also fails with the new defaults of both features set back."},
)
def test_tui_leaves_mouse_and_scrollback(codex: Codex, workaround: bool) -> None:
    """After a turn, the terminal interface leaves scrolling and selecting text to your terminal."""

    def taken_over() -> list[str]:
        tui = codex.tui().turn("go")
        switches = {int(mode): state for mode, state in MODE_SWITCH.findall(tui.run.stdout)}
        control(switches, "the modes that it switches are recorded")
        modes = {mode for mode, last_state in switches.items() if last_state == "h"}
        taken = {"captures the mouse": modes & {*MOUSE_MODES}, "fills the alternate screen": ALTERNATE_SCREEN in modes}
        return [what for what, is_so in taken.items() if is_so]

    taken = taken_over()
    if workaround:
        met_the_bug(bool(taken))
        codex.configure(tui={"fullscreen_transcript": False})
        taken = taken_over()

    assert not taken, f"it {' and '.join(taken)}"
