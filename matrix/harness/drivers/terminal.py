"""Codex's terminal interface, driven as a person would."""

import re
import threading
from collections.abc import Callable
from typing import Self

from matrix.harness import journal
from matrix.harness.drivers.run import Run, arrives
from matrix.harness.fakes.model import Model
from matrix.harness.verdict import ControlFailed
from matrix.sandbox.cell import CellSandbox, DeadlineExceeded

KEYS = {
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "ctrl-c": "\x03",
    "ctrl-d": "\x04",
    "ctrl-t": "\x14",
    "backspace": "\x7f",
}
_END_KEY = b"\x1b[F"
_COMPOSER = re.compile(r"^[›▌»]|send a message", re.MULTILINE)  # noqa: RUF001
# Newer releases draw the composer first, and the model or the room in its context only once they are ready.
_SESSION = re.compile(r"model: +\S|\S · [/~]|context left|⏎ send|Enter to send")
_LOADING = re.compile(r"\bloading\b|Booting MCP|Starting MCP", re.IGNORECASE)
# A dialog in the middle of the screen has the earlier text beside it.
_DIALOG = re.compile(r"(?:^\W*>|›) ?\d\. |Press enter to continue|Allow command\?", re.MULTILINE | re.IGNORECASE)  # noqa: RUF001
_KEEP_THE_MODEL = re.compile(r"(\d)\. (?:Use existing|Continue using current) model")
_NEWS_OF_MODELS = re.compile(r"Introducing our \S+ models.*Press enter to continue", re.DOTALL)
_APPROVAL = re.compile(r"Would you like to (?:run|make)|Allow command\?")
_WORKING = re.compile(r"to interrupt", re.IGNORECASE)
_DECORATION = re.compile(r"[\u2500-\u259f\u2800-\u28ff]")
_CLUTTER = re.compile(r"Tip:|Learn more:|to interrupt|Worked for|for shortcuts")
_LINES_SHOWN = 12
_SLOWEST_START = 4.0


class Terminal:
    """Codex on a terminal of 120 columns and 50 rows. A dialog that the probe does not expect is an `error`."""

    def __init__(self, cell: CellSandbox, model: Model, launch: Callable[[], Run], *, answer_queries: bool) -> None:
        # The emulator is slow to import, and Codex waits only briefly for its answers, so it comes first.
        from matrix.harness.drivers.screen import Screen

        self.run = run = launch()
        self._cell = cell
        self._model = model
        self._screen = Screen(run.process.write if answer_queries else lambda _: None)
        self._drawing = threading.Lock()
        self._drawn = 0
        self._requests_before_turn = len(model.requests)
        journal.current.get().attach("screen.txt", lambda: self.text)
        run.process.on_output = self._draw
        self._draw()

    def __repr__(self) -> str:
        return "<terminal>"

    @property
    def text(self) -> str:
        """What is on the screen now."""
        with self._drawing:
            return "\n".join(self._screen.lines).strip("\n")

    @property
    def gist(self) -> list[str]:
        """The last lines of the screen that say something, without tips, spinners or times."""
        lines = (" ".join(_DECORATION.sub("", line).split()) for line in self.text.splitlines())
        return [line for line in lines if not _CLUTTER.search(line) and re.search("[a-z]{2}", line)][-_LINES_SHOWN:]

    @property
    def dialog(self) -> bool:
        """Whether it is waiting for a choice."""
        return bool(_DIALOG.search(self.text))

    def becomes_ready(self) -> bool:
        """Whether it comes to take a prompt, as against exiting, hanging or asking something first."""

        def settled_on_something() -> bool:
            return self._is_ready() or self.dialog or self._has_exited()

        while arrives(self._cell, settled_on_something, "the composer", _SLOWEST_START):
            self._cell.settle()
            if self._is_ready():
                return True
            if offer := _KEEP_THE_MODEL.search(self.text):
                self.run.process.write(offer[1].encode())
                self._wait(lambda: not _KEEP_THE_MODEL.search(self.text), "the offer of a new model to go")
            elif _NEWS_OF_MODELS.search(self.text):
                self.run.process.write(b"\r")
                self._wait(lambda: not _NEWS_OF_MODELS.search(self.text), "the news of other models to go")
            elif self._has_exited() or self.dialog:
                break
        self._note_screen()
        return False

    def submit(self, text: str) -> Self:
        """Paste a prompt or a slash command into the composer, and press Enter."""
        __tracebackhide__ = True
        self._refuse_dialog(f"typing {text!r}")
        journal.note(f"typed {text!r} and Enter")
        journal.act(f"typed {text!r}")
        start = text.partition("\n")[0][:40]
        shown_before = self.text.count(start)
        self._paste(text)
        # A hint that the prompt replaces can hold the same words, and then only idleness shows that it was taken.
        self._cell.wait_until_idle(lambda: self.text.count(start) > shown_before, "the prompt to be shown")
        # The first releases look for a slash command only after a key, and would send a pasted one to the model.
        self.run.process.write(_END_KEY + b"\r" if text.startswith("/") else b"\r")
        return self

    def paste(self, text: str) -> Self:
        """Paste text into the composer, and let Codex take it in."""
        journal.note(f"pasted {text!r}")
        self._paste(text)
        self._cell.settle()
        return self

    def press(self, *keys: str) -> Self:
        """Press named keys, or single characters, letting Codex take in each before the next."""
        journal.note(f"pressed {', '.join(keys)}")
        for key in keys:
            if len(key) > 1 and key not in KEYS:
                raise ValueError(f"there is no key {key!r}. Give one character, or one of {', '.join(KEYS)}")
            self.run.process.write(KEYS.get(key, key).encode())
            self._cell.settle()
        return self

    def send(self, *keys: str) -> Self:
        """Press keys without a pause, and then let Codex take them in."""
        self.run.process.write("".join(KEYS.get(key, key) for key in keys).encode())
        self._cell.settle()
        return self

    def wait_for(self, text: str) -> Self:
        """Wait until the screen shows `text`, in any letter case."""
        __tracebackhide__ = True
        self._wait(lambda: self._line_with(text), repr(text))
        journal.note(f"screen: {self._line_with(text)}")
        return self

    def shows(self, text: str) -> bool:
        """Whether the screen comes to show `text`, before the cell has waited 3 s and fallen idle."""
        if arrives(self._cell, lambda: self._line_with(text), repr(text), 0):
            journal.note(f"screen: {self._line_with(text)}")
            return True
        self._note_screen()
        return False

    def writes_within(self, seconds: float) -> int:
        """How many bytes it writes in that time, left alone."""
        before = len(self.run.process.stdout)
        self._cell.wait(self._has_exited, "time to pass", seconds)
        return len(self.run.process.stdout) - before

    def wait_for_turn(self) -> Self:
        """Wait until the model has finished with the last prompt, and Codex with its answer."""
        __tracebackhide__ = True
        self._wait_steadily(self._turn_is_over, "the turn to end")
        return self

    def turn(self, text: str) -> Self:
        """Submit a prompt, and wait for its turn."""
        __tracebackhide__ = True
        return self.submit(text).wait_for_turn()

    def asks_for_approval(self) -> bool:
        """Whether the turn comes to a request for approval before it ends."""
        __tracebackhide__ = True
        self._wait_steadily(lambda: _APPROVAL.search(self.text) or self._turn_is_over(), "a request for approval")
        asked = _APPROVAL.search(self.text) if self.dialog else None
        journal.note(f"screen: {self._line_with(asked[0])}" if asked else "the turn ended with no request for approval")
        return bool(asked)

    def approve(self, key: str = "y") -> Self:
        """Wait for a request for approval, and answer it. `escape` refuses."""
        __tracebackhide__ = True
        if not self.asks_for_approval():
            raise ControlFailed(f"Codex asked for no approval: {self._note_screen()}")
        self.press(key)
        self._wait(lambda: not self.dialog, "the request for approval to go")
        return self

    def quit(self) -> Run:
        """Leave with `/quit`, which must succeed."""
        __tracebackhide__ = True
        self.submit("/quit")
        self._wait(self._has_exited, "Codex to quit")
        return self.run.check()

    def _paste(self, text: str) -> None:
        self._requests_before_turn = len(self._model.requests)
        self.run.process.write(f"\x1b[200~{text}\x1b[201~".encode())

    def _draw(self) -> None:
        with self._drawing:
            output = bytes(self.run.process.stdout[self._drawn :])
            self._drawn += len(output)
            self._screen.feed(output)

    def _wait(self, done: Callable[[], object], what: str) -> None:
        """An exit, or a dialog that stays on the screen, ends the wait as an error."""
        __tracebackhide__ = True
        try:
            while True:
                self._cell.wait(lambda: done() or self._has_exited() or self.dialog, what)
                if done() or arrives(self._cell, done, what, 0):
                    return
                if self._has_exited():
                    raise ControlFailed(f"Codex exited {self.run.exit_code} before {what}: {self._note_screen()}")
                self._refuse_dialog(f"waiting for {what}")
        except DeadlineExceeded as error:
            raise DeadlineExceeded(f"{error}: {self._note_screen()}") from None

    def _wait_steadily(self, done: Callable[[], object], what: str) -> None:
        """Until it holds of an idle cell. A key that comes while Codex is still drawing can be lost."""
        __tracebackhide__ = True
        while True:
            self._wait(done, what)
            self._cell.settle()
            if done():
                return

    def _turn_is_over(self) -> bool:
        requests = self._model.requests[self._requests_before_turn :]
        return bool(requests and requests[-1].finished) and not _WORKING.search(self.text)

    def _refuse_dialog(self, doing: str) -> None:
        __tracebackhide__ = True
        if self.dialog:
            raise ControlFailed(f"an unexpected dialog while {doing}: {self._note_screen()}")

    def _is_ready(self) -> bool:
        text = self.text
        drawn = _COMPOSER.search(text) and _SESSION.search(text)
        return bool(drawn) and not (_LOADING.search(text) or _DIALOG.search(text) or self._has_exited())

    def _has_exited(self) -> bool:
        return self.run.exit_code is not None

    def _line_with(self, text: str) -> str | None:
        return next((line.strip() for line in self.text.splitlines() if text.lower() in line.lower()), None)

    def _note_screen(self) -> str:
        for line in self.gist:
            journal.note(f"screen: {line}")
        return " / ".join(self.gist)
