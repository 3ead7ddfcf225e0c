"""The terminal's menu of slash commands, a prompt of the user's own, and the first screen of each command."""

import re

from matrix.facts.walks import Reach, Walked
from matrix.harness.drivers.extensions import Mcp
from matrix.harness.drivers.terminal import Terminal
from matrix.harness.recording import furniture, order
from matrix.harness.recording.facts import MADE_UP, Recording, sentence
from matrix.harness.recording.races import start_sessions_last
from matrix.harness.recording.screens import footer, hint, labels, without_hint
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.items import Facts
from matrix.results.model import Setup

_MENU_ROW = re.compile(r"^\W{0,4}/([a-z][\w:-]*) +(\S.*?)\W*$", re.MULTILINE)
_STRIDE = 5
_OWN_PROMPT = "ownprompt"
_WORDS_OF_A_QUOTATION = 4
# An id counts as a label only when it happens to have two letters in a row.
_ONLY_AN_ID = "<id>"


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.furnish(scene)
    scene.model.title = f"{MADE_UP} title"
    codex.home.write(f"prompts/{_OWN_PROMPT}.md", "---\ndescription: Words\n---\nWords.\n")
    if codex.knows_key("tui.animations"):  # they cost most of the time, and have no words
        codex.configure(tui={"animations": False})
    start_sessions_last(Mcp(scene.cell, codex).server(f"{MADE_UP}-server", f"{MADE_UP}-tool"))
    terminal = codex.tui()
    config = codex.home.read("config.toml")
    menu = _menu(terminal)
    control(menu, "the menu lists some command")
    own = [name for name in menu if _OWN_PROMPT in name]
    recording.outcome("loads:a prompt in prompts/", "loaded" if own else "ignored")
    for name in sorted(menu.keys() - own, key=lambda name: (name == "logout", name)):
        recording.put(f"slash:/{name}", Facts(note=sentence(menu[name])))
        if why := order.why_left_out(name):
            recording.walked(Walked.SLASH, f"/{name}", Reach.LEFT_OUT, why)
            continue
        idle = footer(terminal.text)
        _visit(recording, scene, terminal, name)
        if not _comes_back(terminal, idle):
            terminal.run.kill()
            codex.home.unrecorded.write("config.toml", config)
            terminal = codex.tui() if name != "logout" else terminal


def _menu(terminal: Terminal) -> dict[str, str]:
    """Each command, with what the menu says of it. The menu shows a few at a time, and goes round."""
    before = set(_MENU_ROW.findall(terminal.text))
    found: dict[str, str] = {}
    terminal.send("/")
    rows_passed = 0
    while rows_passed <= 2 * len(found):
        found |= dict(row for row in _MENU_ROW.findall(terminal.text) if row not in before)
        terminal.send(*["down"] * _STRIDE if rows_passed else ["up"])
        rows_passed += _STRIDE
    terminal.send("backspace")
    return found


def _visit(recording: Recording, scene: Scene, terminal: Terminal, name: str) -> None:
    before, asked = labels(without_hint(terminal.text)), len(scene.model.requests)
    terminal.submit(f"/{name}")
    scene.codex.settle()
    recording.walked(Walked.SLASH, f"/{name}", Reach.AT_WORK)
    if terminal.run.exit_code is not None:
        recording.add(f"shows:(/{name}) (the terminal exits)")
        return
    # A command may show its own prompt, and a list of sessions the start of one. Prompts are never stored.
    sent = " ".join(_words(" ".join(request.text for request in scene.model.requests)))
    fewest = 1 if len(scene.model.requests) > asked else _WORDS_OF_A_QUOTATION
    for label in (labels(without_hint(terminal.text)) - before).keys() - {_ONLY_AN_ID}:
        if len(_words(label)) < fewest or " ".join(_words(label)) not in sent:
            recording.add(f"shows:(/{name}) {label}")


def _words(text: str) -> list[str]:
    return re.findall("[A-Za-z]{2,}", text)


def _comes_back(terminal: Terminal, idle: set[str]) -> bool:
    """Whether Escape brings back the empty composer, with the same below it. Otherwise a mode may have changed."""
    if terminal.run.exit_code is None and (terminal.dialog or footer(terminal.text) != idle):
        terminal.send("escape")
    is_empty = not hint(terminal.text).startswith(("/", "@", "$"))
    return terminal.run.exit_code is None and not terminal.dialog and footer(terminal.text) == idle and is_empty
