"""The terminal driver, and its emulated screen."""

from hypothesis import given
from hypothesis import strategies as st

from matrix.harness.drivers.screen import Screen

DRAWING = (
    "\x1b[1;31mone\x1b[0m\r\ntwo é\x1b[<1u\x1b[6n\x1b]11;?\x07\x1b[?1049hother\x1b[?1049l\x1b[1;2r\x1b[S\x1b[r".encode()
)


@given(st.sets(st.integers(0, len(DRAWING))))
def test_the_screen_does_not_depend_on_how_output_is_split(cuts):
    answers = []
    screen, edges = Screen(answers.append), [0, *sorted(cuts), len(DRAWING)]
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        screen.feed(DRAWING[start:end])
    assert "\n".join(screen.lines).strip() == "two é"
    assert [answer[:6] for answer in answers] == [b"\x1b[2;6R", b"\x1b]11;r"]


def test_a_title_uses_no_scripted_reply_and_an_unexpected_dialog_is_an_error(cli):
    source = """
        from matrix import reply

        def test_title(codex, model):
            model.script(reply.say("One."), reply.say("Two."))
            tui = codex.tui().turn("first").turn("second")
            assert [request.answer for request in model.requests] == ["One.", "Two."]
            assert any("title" in request.body.get("text", {}).get("format", {}).get("schema", {}).get("properties", {})
                       for request in model.errands)
            assert tui.shows("Two.") and tui.quit().exit_code == 0

        def test_dialog(codex, model):
            model.script(reply.run("touch made", escalate=True))
            codex.tui().turn("go")
    """
    rows = cli.results("--probes", cli.write("test_it.py", source), "--version=0.154.0", "--setup=signed-in", status=3)
    assert (rows["title"]["status"], rows["title"]["message"]) == ("pass", "")
    assert rows["dialog"]["message"].startswith("an unexpected dialog")
    assert any("Would you like to run" in line for line in rows["dialog"]["evidence"])
    assert not any("Tip:" in line for line in rows["dialog"]["evidence"])
