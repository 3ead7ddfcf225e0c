"""`--keep`: save everything that a cell recorded, for the user's eyes alone."""

from pathlib import Path

from matrix.files import naming, remove
from matrix.harness.tasks import Outcome
from matrix.redaction import redacted

_PRIVATE_FOLDER = 0o700
_PRIVATE_FILE = 0o600


def make_private_folder(folder: Path) -> None:
    folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)


def keep(outcome: Outcome, root: Path, release: str, name: str) -> None:
    """Write the outcome's files to ROOT/RELEASE/NAME, in place of those of an earlier run."""
    folder = root / release / name
    remove(folder)
    for level in (root, folder.parent, folder):
        make_private_folder(level)
    for file_name, text in outcome.files.items():
        path = folder / file_name
        path.touch(_PRIVATE_FILE)
        with naming(path):
            path.write_text(redacted(text), encoding="utf-8")
