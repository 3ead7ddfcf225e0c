"""Laying new measurements over stored ones. Sweeps and shard merges share these rules."""

from msgspec.structs import replace

from matrix.results.model import Cell, ReleaseResults, Retry, Status

MAX_ATTEMPTS = 3


def overlay_cell(old: Cell | None, new: Cell) -> Cell:
    if new.status is Status.ERROR:
        earlier = old.retry.attempts if old and old.retry and old.retry.basis == new.basis else 0
        retry = Retry(basis=new.basis, attempts=min(earlier + 1, MAX_ATTEMPTS), message=new.message)
        answered = old and old.status is not Status.ERROR
        if old and answered and old.basis == new.basis:
            return old
        return replace(old if old and answered else new, retry=retry)
    if old and old.basis == new.basis and old.status is Status.FLAKY:
        return old  # one more run cannot undo two that disagreed
    if old and old.basis == new.basis and old.status.is_verdict and new.status.is_verdict:
        if old.status is not new.status:
            return flaky(old, new.status)
        return replace(old, workaround=new.workaround or old.workaround, retry=None)
    return new


def flaky(first: Cell, second: Status) -> Cell:
    one, other = sorted((first.status, second))
    return replace(
        first,
        status=Status.FLAKY,
        message=f"one run gave {one} and another {other}",
        workaround=None,
        retry=None,
    )


def overlay(old: ReleaseResults | None, new: ReleaseResults) -> ReleaseResults:
    """If `new` says nothing new, the result is `old` itself, with its date and environment."""
    kept = old.cells if old else {}
    cells = kept | {name: overlay_cell(kept.get(name), cell) for name, cell in new.cells.items()}
    merged = replace(new, cells=dict(sorted(cells.items())), date=new.date or (old and old.date))
    if not old:
        return merged
    if new.unavailable and old.cells:  # results outlive the registry's copy of the build
        return old
    return old if replace(merged, measured=old.measured, environment=old.environment) == old else merged


def needs_run(cell: Cell | None, basis: str) -> bool:
    if not cell:
        return True
    if cell.basis == basis and cell.status is not Status.ERROR:
        return False
    return not (cell.retry and cell.retry.basis == basis and cell.retry.attempts >= MAX_ATTEMPTS)
