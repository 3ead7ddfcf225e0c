"""Starting the terminal where only its first screen matters."""

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.terminal import Terminal


def start_plainly(codex: Codex) -> Terminal:
    """Without animations, and without the daemon, which costs most of a start and would keep its first sign-in."""
    codex.configure(tui={"animations": False})
    return codex.start_trusted_tui(*["--no-daemon"] if codex.has("--no-daemon") else [])
