"""Merging two copies of results. Any order, and any number of times, gives the same files.

The latest answer decides a cell's basis. Answers on that basis count, unless an answer on another basis came after
them, and if those that count disagree, the cell is `flaky`. So that a late shard is judged the same way, a cell
remembers in `replaces` the newest answer that no longer counts, and in `disputed` those that disagree.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from matrix.facts.names import kind_of
from matrix.results.items import Facts, Reading
from matrix.results.model import CatalogueFile, Cell, ProbeInfo, ReleaseResults, Retry, Status

ReadItems = tuple[Reading, Mapping[str, Facts]]
_SPREAD_OF_COSTS = 0.12


def position(cell: Cell) -> str:
    """An answer's place among all the answers of its cell, as text that sorts."""
    return f"{cell.measured} {cell.basis}"


def flaky(first: Cell, *others: Status) -> Cell:
    """`first`, once other runs have disagreed with it."""
    statuses = sorted({first.status, *others})
    message = f"one run gave {' and another '.join(statuses)}"
    return replace(first, status=Status.FLAKY, message=message, workaround=None)


def merge_cells(ours: Cell, theirs: Cell) -> Cell:
    retry = _latest_retry(ours.retry, theirs.retry)
    answers = sorted([*_answers(ours), *_answers(theirs)], key=_by_position)
    if not answers:
        errors = (replace(cell, retry=None) for cell in (ours, theirs))
        return replace(max(errors, key=_by_position), retry=retry)

    latest = answers[-1]
    outdated = [position(answer) for answer in answers if answer.basis != latest.basis]
    replaces = max(ours.replaces, theirs.replaces, *outdated)
    latest_by_status = {answer.status: answer for answer in answers if position(answer) > replaces}
    counting = sorted(latest_by_status.values(), key=_by_position)
    merged = _disputed(counting) if len(counting) > 1 else latest
    return replace(merged, replaces=replaces, retry=_unless_answered(retry, latest.measured))


def merge_releases(ours: ReleaseResults, theirs: ReleaseResults) -> ReleaseResults:
    cells = ours.cells | theirs.cells
    for name in ours.cells.keys() & theirs.cells.keys():
        cells[name] = merge_cells(ours.cells[name], theirs.cells[name])

    def precedence(release: ReleaseResults) -> tuple[bool, str, bytes]:
        # Results outlive the registry's copy of the build.
        return bool(release.cells), release.measured, msgspec.json.encode(replace(release, cells={}, earlier={}))

    older, newer = sorted((ours, theirs), key=precedence)
    sweeps = {**older.earlier, older.measured: older.environment, **newer.earlier}
    return with_cells(replace(newer, earlier=sweeps), cells)


def with_cells(release: ReleaseResults, cells: Mapping[str, Cell]) -> ReleaseResults:
    """`release` with just these cells, and the environments that they need."""
    needed = {run.measured for cell in cells.values() for run in (cell, *cell.disputed)} - {release.measured}
    earlier = {stamp: release.earlier[stamp] for stamp in sorted(needed) if stamp in release.earlier}
    statuses = {
        status for cell in cells.values() for run in (cell, *cell.disputed) for status in (run.status, run.workaround)
    }
    schema = 3 if Status.NOT_MEASURED in statuses else 2
    return replace(release, schema=schema, cells=dict(sorted(cells.items())), earlier=earlier)


def merge_catalogues(ours: CatalogueFile, theirs: CatalogueFile) -> CatalogueFile:
    """The later catalogue, followed by the probes that only earlier ones had, as retired."""

    def precedence(catalogue: CatalogueFile) -> tuple[str, bytes]:
        return catalogue.described, msgspec.json.encode([probe for probe in catalogue.probes if not probe.retired])

    later = max(ours, theirs, key=precedence)
    current = {probe.id: probe for probe in later.probes if not probe.retired}
    candidates = [retired(probe, catalogue.described) for catalogue in (ours, theirs) for probe in catalogue.probes]
    candidates.sort(key=lambda probe: (probe.id, probe.described, msgspec.json.encode(probe)))
    former = {probe.id: probe for probe in candidates if probe.id not in current}
    return replace(later, probes=[*current.values(), *former.values()])


def retired(probe: ProbeInfo, described: str) -> ProbeInfo:
    return probe if probe.retired else replace(probe, retired=True, described=described)


def steady_and_unknown(
    runs: Sequence[Mapping[str, Facts]], already_unknown: Iterable[str]
) -> tuple[dict[str, Facts], tuple[str, ...]]:
    """The items that every run found alike, and the names of the rest. What wavers must never show as a change."""
    steady = {item: facts for item, facts in runs[0].items() if all(_alike(item, facts, run) for run in runs)}
    unknown = set(already_unknown).union(*runs) - steady.keys()
    return steady, tuple(sorted(unknown))


def _alike(item: str, facts: Facts, run: Mapping[str, Facts]) -> bool:
    """A cost is never twice the same to the byte."""
    other = run.get(item)
    if other and facts.size and other.size and kind_of(item) == "cost":
        return math.isclose(facts.size, other.size, rel_tol=_SPREAD_OF_COSTS)
    return other == facts


def merge_readings(ours: ReadItems, theirs: ReadItems) -> ReadItems:
    """The later of two readings by one reader, with its items. A failure replaces nothing."""

    def precedence(read: ReadItems) -> tuple[bool, str, bytes]:
        reading, items = read
        content = msgspec.json.encode([replace(reading, retry=None), items], order="sorted")
        return bool(reading.basis), reading.measured, content

    earlier, later = sorted((ours, theirs), key=precedence)
    reading, items = without_wavering(later, earlier)
    retry = _latest_retry(ours[0].retry, theirs[0].retry)
    return replace(reading, retry=_unless_answered(retry, reading.measured)), items


def without_wavering(kept: ReadItems, other: ReadItems) -> ReadItems:
    """`kept`. If both are runs of one scenario to its end on one build, only the facts on which they agree are known.

    Other readers find more as they learn spellings, so their later reading stands whole.
    """
    (reading, items), (other_reading, other_items) = kept, other
    unknown = {*reading.unknown, *other_reading.unknown}
    ran_to_the_end = all(kind.startswith("@") and kind not in unknown for kind in reading.kinds)
    if reading.basis != other_reading.basis or not ran_to_the_end:
        return kept
    steady, wavering = steady_and_unknown([items, other_items], unknown)
    return replace(reading, unknown=wavering), steady


def _answers(cell: Cell) -> Iterable[Cell]:
    if cell.status is Status.ERROR:
        return []
    return cell.disputed or [replace(cell, retry=None, replaces="")]


def _disputed(answers: list[Cell]) -> Cell:
    already_flaky = next((answer for answer in answers if answer.status is Status.FLAKY), None)
    shown = already_flaky or flaky(answers[0], *(answer.status for answer in answers))
    return replace(shown, measured=answers[-1].measured, disputed=answers)


def _by_position(cell: Cell) -> tuple[str, bytes]:
    return position(cell), msgspec.json.encode(cell)


def _latest_retry(*retries: Retry | None) -> Retry | None:
    return max(filter(None, retries), key=lambda retry: (retry.measured, msgspec.json.encode(retry)), default=None)


def _unless_answered(retry: Retry | None, answered: str) -> Retry | None:
    return retry if retry and retry.measured >= answered else None
