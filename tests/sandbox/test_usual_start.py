"""The walk of the slash commands passes over a start of the terminal whose menu is unlike the others'."""

from collections import Counter
from types import SimpleNamespace

import pytest

from matrix.harness.scenarios.terminal_commands import _usual_start

MENUS = {"full": "  /model  choose one\n  /fast  go faster", "short": "  /model  choose one"}


class FakeTerminal:
    def __init__(self, menu):
        self.menu, self.text, self.is_running = menu, "", True
        self.run = SimpleNamespace(kill=lambda: setattr(self, "is_running", False))

    def send(self, key):
        self.text = MENUS.get(self.menu, f"  /{self.menu}  words") if key == "/" else ""
        return self


@pytest.mark.parametrize(
    ("starts", "taken"),
    [
        ("full full full", [1, 2]),
        ("short full full full", [2, 3]),
        ("full short full full short full", [2, 3, 5]),
        ("a b c d d", [3, 4]),
    ],
)
def test_which_starts_are_taken(starts, taken):
    terminals = list(map(FakeTerminal, starts.split()))
    codex, menus = SimpleNamespace(tui=iter(terminals).__next__), Counter()
    assert [terminals.index(_usual_start(codex, menus)) for _ in taken] == taken
    assert [number for number, one in enumerate(terminals) if one.is_running] == taken
