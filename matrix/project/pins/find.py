"""The releases of Codex that a project's package managers would install."""

from pathlib import Path

from matrix.errors import UsageError
from matrix.project.pins.npm import npm_pins
from matrix.project.pins.python import python_pins
from matrix.versions import Version


def pins_in(folder: Path) -> set[Version]:
    return npm_pins(folder) | python_pins(folder)


def pinned_versions(folder: Path) -> list[Version]:
    if pins := pins_in(folder):
        return sorted(pins)
    raise UsageError(
        f"Nothing in {folder} pins @openai/codex, @openai/codex-sdk or openai-codex. "
        "Run this in your project's folder, or pass the version itself."
    )
