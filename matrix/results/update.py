"""Laying a sweep's own measurements over the results that it read. What says nothing new changes no byte."""

from collections.abc import Collection

from msgspec.structs import replace

from matrix.results.items import Reading
from matrix.results.merge import ReadItems, merge_cells, merge_readings, position, with_cells, without_wavering
from matrix.results.model import Cell, ReleaseResults, Retry, Status, stamp_after

MAX_ATTEMPTS = 3


def updated_release(old: ReleaseResults | None, new: ReleaseResults, settled: Collection[str] = ()) -> ReleaseResults:
    """`new.measured` is the sweep's stamp. `settled` names the cells that enough runs agreed on to end `flaky`."""
    if old and old.cells and new.unavailable:  # results outlive the registry's copy of the build
        return old
    stamp = stamp_after(old.measured if old else "", new.measured)
    cells = dict(old.cells) if old else {}
    for name, cell in new.cells.items():
        cells[name] = updated_cell(cells.get(name), replace(cell, measured=stamp), settled=name in settled)
    if not old:
        return with_cells(new, cells)
    updated = replace(new, date=new.date or old.date, cells=cells, earlier=old.earlier)
    if replace(updated, measured=old.measured, environment=old.environment) == old:
        return old
    return with_cells(replace(updated, measured=stamp, earlier=old.earlier | {old.measured: old.environment}), cells)


def updated_cell(old: Cell | None, new: Cell, *, settled: bool = False) -> Cell:
    if new.status is Status.ERROR:
        new = replace(new, retry=_next_retry(old.retry if old else None, new.basis, new.message, new.measured))
    if not old:
        return new
    if old.basis == new.basis and old.status is not Status.ERROR:
        if old.status is Status.FLAKY and settled:
            return replace(new, replaces=position(old))
        says_the_same = new.status is old.status and new.workaround in (None, old.workaround) and not old.retry
        # One more run cannot undo two that disagreed.
        if says_the_same or new.status is Status.ERROR or old.status is Status.FLAKY:
            return old
    return merge_cells(old, new)


def updated_reading(old: ReadItems | None, new: ReadItems) -> ReadItems:
    if not old:
        return new
    new = without_wavering(new, old)
    (old_reading, old_items), (reading, items) = old, new
    if replace(reading, measured=old_reading.measured) == old_reading and items == old_items:
        return old
    if reading.basis:
        reading = replace(reading, measured=stamp_after(old_reading.measured, reading.measured))
    return merge_readings(old, (reading, items))


def failed_reading(old: Reading | None, kinds: tuple[str, ...], basis: str, message: str, stamp: str) -> Reading:
    """The record of a reader that failed, to lay over whatever it read before."""
    retry = _next_retry(old.retry if old else None, basis, message, stamp)
    return Reading(kinds=kinds, unknown=kinds, retry=retry)


def needs_run(cell: Cell | None, basis: str) -> bool:
    if not cell:
        return True
    if cell.basis == basis and cell.status is not Status.ERROR:
        return False
    return not given_up(cell.retry, basis)


def given_up(retry: Retry | None, basis: str) -> bool:
    return retry is not None and retry.basis == basis and retry.attempts >= MAX_ATTEMPTS


def _next_retry(last: Retry | None, basis: str, message: str, stamp: str) -> Retry:
    earlier_attempts = last.attempts if last and last.basis == basis else 0
    return Retry(basis=basis, attempts=min(earlier_attempts + 1, MAX_ATTEMPTS), message=message, measured=stamp)
