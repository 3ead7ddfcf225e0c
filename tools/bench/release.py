"""What the service does when Codex ships: one new release, from its download to its page of notes."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from matrix import paths
from matrix.errors import Exit
from matrix.results.folder import ResultsFolder
from tools.bench.timing import MATRIX, Figure, timed


def release(scratch: Path) -> Iterator[Figure]:
    """The published results without their newest release, and an empty cache."""
    results = ResultsFolder(shutil.copytree(paths.DATA, scratch / "results"))
    newest = results.matrix().stable[-1]
    results.write_surfaces(results.surfaces().without([newest]))
    (results.path / f"{newest}.json").unlink()

    options = ["--results", results.path]
    sweep = [*MATRIX, "sweep", "--version", newest, "--json", *options]
    swept = timed(sweep, {"CODEX_MATRIX_CACHE": str(scratch / "cache")}, statuses=(Exit.OK, Exit.FAULT))
    rendered = timed([*MATRIX, "site", "--out", scratch / "site", *options])
    figures = json.loads(swept.stdout)
    for fault in figures["faults"]:
        print(f"The sweep had a fault: {fault}")
    total = swept.seconds + rendered.seconds
    yield Figure(f"{newest}, from nothing to its notes", total, "s", "the floor", figures["floor_seconds"])
    yield Figure("of which rendering the site", rendered.seconds, "s", "all", total)
