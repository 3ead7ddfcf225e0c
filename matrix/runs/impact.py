"""Read a project or a CODEX_HOME, and work out what an upgrade does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matrix import redaction
from matrix.analysis.coverage import has_nothing_to_lose
from matrix.analysis.impact.findings import Upgrade
from matrix.analysis.impact.uses import Place
from matrix.errors import UsageError
from matrix.project.typed_files import read_typed_file
from matrix.project.usage.reading import MAX_FILE_BYTES
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.text import counted, one_line
from matrix.versions import Spec, Version

_LONGEST_LINE = 110


@dataclass(frozen=True)
class Way:
    """`notes` say where a measured release stands in for the one that was meant, and what was not compared."""

    upgrade: Upgrade
    notes: list[str]


def way_between(excerpt: Excerpt, surfaces: Surfaces, typed_old: str, typed_new: str) -> Way:
    outline, notes = excerpt.outline, []
    measured = [version for version in outline.stable if version in surfaces.readings]
    new = _only(outline, typed_new)
    if new not in surfaces.readings:
        why = outline.unavailable(new) or "it has not been measured"
        raise UsageError(f"There are no results for {new}: {why}. Give another release with --to, or newer --results.")
    exact = Spec.parse(typed_old)[0].exact
    old = exact or _only(outline, typed_old)
    if old not in surfaces.readings:
        if not (older := [version for version in measured if version < old]):
            raise UsageError(f"There are no results for {old} or anything older. Give a newer release with --from.")
        notes.append(f"{old} has not been measured, so {older[-1]} stands in for it.")
        old = older[-1]
    not_compared = surfaces.scenarios_not_comparable(old, new)
    if apart := [name for name in not_compared if not has_nothing_to_lose(surfaces, f"@{name}", old, new)]:
        notes.append(
            f"{len(apart)} of {counted(len(surfaces.scenarios), 'scenario')} were not recorded on both releases, so a "
            f"change may be missing. `codex-matrix diff {old} {new}` names them."
        )
    return Way(Upgrade(excerpt.with_the_way_between(old, new), surfaces, old, new), notes)


def lines_at(places: Sequence[Place], folder: Path) -> dict[Place, str]:
    """Each without what may be a secret. A line too long to show, as in a minified file, is left out."""
    texts = {
        file: read_typed_file(folder / file, MAX_FILE_BYTES).split("\n") for file in {place.file for place in places}
    }
    lines = {place: "".join(texts[place.file][place.line - 1 : place.line]).strip() for place in places}
    return {
        place: one_line(redaction.of_source(line), _LONGEST_LINE) for place, line in lines.items() if len(line) < 1000
    }


def _only(matrix: Matrix, typed: str) -> Version:
    first, *others = matrix.select_versions([typed])
    if others:
        raise UsageError(f"{typed!r} names several releases. Give one.")
    return first
