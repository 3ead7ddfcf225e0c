"""The terminal's screens in true colour: its first questions, the idle composer at each effort, turns and approvals."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.extensions import Hooks
from matrix.harness.drivers.terminal import Terminal
from matrix.harness.fakes import reply
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.screens import hint, labels, record_controls, record_screen, without_hint
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_EFFORTS = ("low", "medium", "high", "xhigh", "max", "ultra")
_SECONDS_STILL, _TIMES_WATCHED = 1, 3
_SOME_BYTES = 200
_ROW_OF_DOTS = re.compile(r"^ *[\u2800-\u28ff][ \u2800-\u28ff]*$", re.MULTILINE)


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    scene.model.title = f"{MADE_UP} prompt"
    codex.env["COLORTERM"] = "truecolor"
    codex.shell("git init -q -b main")
    codex.configure(approvals_reviewer="user")
    _first_screen(recording, scene, "trust")
    hints = _idle_at_each_effort(recording, codex)
    _turns(recording, scene, hints)
    with _ended_afterwards(codex.start_tui("resume")) as picker:
        if codex.help("resume") and picker.shows(f"{MADE_UP} prompt"):
            codex.settle()
            record_screen(recording, "choosing a session", picker.text)
    if {"hooks", "codex_hooks"} & codex.features().keys():
        Hooks(codex).on("Stop", f"echo {MADE_UP}")
        _first_screen(recording, scene, "new hooks")
    codex.run("logout")
    _first_screen(recording, scene, "sign-in", *_without_the_daemon(codex))


def _without_the_daemon(codex: Codex) -> list[str]:
    """A daemon that is running already would still be signed in."""
    return ["--no-daemon"] if codex.has("--no-daemon") else []


@contextmanager
def _ended_afterwards(terminal: Terminal) -> Iterator[Terminal]:
    try:
        yield terminal
    finally:
        terminal.run.kill()


def _first_screen(recording: Recording, scene: Scene, place: str, *flags: str) -> None:
    with _ended_afterwards(scene.codex.start_tui(*flags)) as terminal:
        takes_a_prompt = terminal.becomes_ready()
        record_effect(recording, f"the terminal asks about {place} before it takes a prompt", not takes_a_prompt)
        if not takes_a_prompt:
            record_screen(recording, place, terminal.text)


def _words_on(terminal: Terminal) -> str:
    """An animation can fill the empty line that shows where a tip ends, so one is put back."""
    return _ROW_OF_DOTS.sub(r"\n\g<0>", without_hint(terminal.text))


def _idle_at_each_effort(recording: Recording, codex: Codex) -> set[str]:
    """Returns the hints that the empty composer showed."""
    hints, shown = set(), {}
    for effort in _EFFORTS:
        codex.configure(model_reasoning_effort=effort)
        if codex.run("login", "status").exit_code:
            continue  # this release has no such effort
        with _ended_afterwards(codex.start_trusted_tui()) as terminal:
            terminal.becomes_ready()
            # An animation can hide a mark for a moment, so the screen is read on both sides of the wait.
            at_first = labels(_words_on(terminal))
            draws = _keeps_drawing(terminal)
            record_effect(recording, f"the terminal keeps drawing while idle at the effort `{effort}`", draws)
            shown[effort] = {*at_first, *labels(_words_on(terminal))}
            hints.add(hint(terminal.text))
    codex.configure(model_reasoning_effort=None)
    recording.add("screen:(idle)")
    for label in _fixed_labels(shown):
        recording.add(f"screen:(idle) {label}")
    return hints


def _fixed_labels(shown: dict[str, set[str]]) -> Iterator[str]:
    """Some releases draw a greeting at random. So words count if every start showed them, or they name its effort."""
    for effort, own in shown.items():
        for label in own:
            is_a_mark = label.startswith("(")
            if is_a_mark or all(label in other for other in shown.values()) or f"MODEL {effort}" in label:
                yield label


def _turns(recording: Recording, scene: Scene, hints: set[str]) -> None:
    codex, model = scene.codex, scene.model
    codex.configure(sandbox_mode="read-only", approval_policy="on-request")
    with _ended_afterwards(codex.tui()) as terminal:
        # Some releases draw a hint at random for each session.
        hints.add(hint(terminal.text))
        recording.add(f"screen:(idle) {hints.pop() if len(hints) == 1 else '(one of several hints)'}")
        opening = _words_on(terminal)
        _approval(recording, scene, terminal, "a command", reply.run(f"touch {MADE_UP}", escalate=True))
        _approval(recording, scene, terminal, "a patch", reply.patch(f"*** Add File: {MADE_UP}.txt\n+{MADE_UP}"))
        record_effect(recording, "the terminal keeps drawing after a turn", _keeps_drawing(terminal))
        record_screen(recording, "after a turn", _words_on(terminal), earlier=opening)
        idle, asked = _words_on(terminal), len(model.requests)
        model.script(reply.stall())
        terminal.submit(f"{MADE_UP} prompt")
        model.wait_for_request(asked + 1)
        terminal.shows("interrupt")
        record_screen(recording, "a running turn", _words_on(terminal), earlier=idle)
        record_controls(recording, terminal.run.stdout)


def _keeps_drawing(terminal: Terminal) -> bool:
    """A short animation that ends by itself does not count."""
    return all(terminal.writes_within(_SECONDS_STILL) > _SOME_BYTES for _ in range(_TIMES_WATCHED))


def _approval(recording: Recording, scene: Scene, terminal: Terminal, what: str, call: reply.Reply) -> None:
    """It has asked if the turn stands still, whatever words the dialog has."""
    before, answer = _words_on(terminal), f"{MADE_UP} answer to {what}"
    scene.model.script(call, reply.say(answer))
    terminal.submit(f"{MADE_UP} prompt")
    scene.codex.eventually(lambda: terminal.dialog or answer in terminal.text, "a dialog or the answer")
    scene.codex.settle()
    has_asked = answer not in terminal.text
    record_effect(recording, f"the terminal asks before {what} leaves the sandbox", has_asked)
    if has_asked:
        record_screen(recording, f"approval of {what}", _words_on(terminal), earlier=before)
        record_effect(recording, f"`y` approves {what}", terminal.press("y").shows(answer))
        scene.codex.settle()
