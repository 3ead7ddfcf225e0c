"""Made-up results, for tests and benchmarks of what reads results. They are never published."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matrix.facts.kinds import LISTED_KINDS
from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts, Reading
from matrix.results.matrix import Matrix
from matrix.results.model import CatalogueFile, Cell, Environment, ProbeInfo, ReleaseResults, Status, basis
from matrix.results.surface import Surfaces
from matrix.versions import Version

ENVIRONMENT = Environment(platform="linux-x64", kernel="6.8", bubblewrap="0.9", harness="1")
_LETTERS = {
    "p": Status.PASS,
    "f": Status.FAIL,
    "u": Status.UNSUPPORTED,
    "n": Status.NOT_MEASURED,
    "k": Status.FLAKY,
    "e": Status.ERROR,
}


def matrix_of(rows: Mapping[str, str], text: str = "it went wrong", names: Sequence[str] = (), **about: Any) -> Matrix:
    """One letter a release: pass, fail, unsupported, not measured, flaKy, error, or `-`. Capitals are stale.

    The releases have these `names`, or else count up from 0.1.0.
    """
    details: dict[str, Any] = {
        "area": "area",
        "kind": "bug",
        "behaviour": text,
        "file": "test.py",
        "source": text,
        "fingerprint": "f",
    }
    probes = [ProbeInfo(id=name, **(details | about)) for name in rows]
    releases = []
    for index in range(max(map(len, rows.values()))):
        cells = {
            name: Cell(
                status=_LETTERS[row[index].lower()],
                message="" if row[index] in "pP" else text,
                measured="2026-01-02",
                observed={"size": index},
                evidence=[text] * 6,
                basis=basis("hash", "f") if row[index].islower() else "old",
            )
            for name, row in rows.items()
            if row[index] != "-"
        }
        releases.append(
            ReleaseResults(
                schema=2,
                version=names[index] if names else f"0.{index + 1}.0",
                date="2026-01-01",
                integrity="hash",
                measured="2026-01-02",
                environment=ENVIRONMENT,
                cells=cells,
            )
        )
    return Matrix.of(CatalogueFile(schema=2, probes=probes), None, releases)


def random_matrix(releases: int, probes: int) -> Matrix:
    """Each probe changes verdict about once in 50 releases, as the real ones do."""
    dice = random.Random(1)
    rows = {}
    for number in range(probes):
        row = [dice.choice("pfu")]
        while len(row) < releases:
            row.append(dice.choice("pf".replace(row[-1], "")) if dice.random() < 0.02 else row[-1])
        rows[f"probe-number-{number}"] = "".join(row)
    return matrix_of(rows, "a line of evidence that is about as long as a real one")


def store(matrix: Matrix, path: Path) -> Path:
    folder = ResultsFolder(path)
    folder.write_index(matrix)
    for release in matrix.releases.values():
        folder.write_release(release)
    return path


def record_items(surfaces: Surfaces, version: Version, items: Mapping[str, Facts], unknown: Sequence[str] = ()) -> None:
    """As if one reader had looked for every kind."""
    surfaces.record(version, {"all": Reading(kinds=LISTED_KINDS, basis="b", unknown=tuple(unknown))}, items)
