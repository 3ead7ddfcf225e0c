"""`--keep`: save everything that a cell recorded."""

from pathlib import Path

from matrix.files import remove
from matrix.harness.tasks import Outcome


def keep(outcome: Outcome, root: Path, release: str, name: str) -> None:
    """Write the outcome's files to ROOT/RELEASE/NAME, in place of those of an earlier run."""
    folder = root / release / name
    remove(folder)
    folder.mkdir(parents=True)
    for file_name, text in outcome.files.items():
        (folder / file_name).write_text(text, encoding="utf-8")
