"""Laying new measurements over stored ones, and merging shards."""

import functools

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from matrix.results.items import Facts, Reading
from matrix.results.merge import merge_cells, merge_readings
from matrix.results.model import Cell, Status
from matrix.results.update import MAX_ATTEMPTS, needs_run, updated_cell, updated_release
from tools.fake_results import matrix_of

EXAMPLE = matrix_of({"p": "f"})
(RELEASE,) = EXAMPLE.releases.values()
cells = st.builds(Cell, status=st.sampled_from(Status), basis=st.sampled_from("ab"), message=st.sampled_from("xy"))
days = st.integers(1, 5).map(lambda day: f"2026-01-0{day}")


def measured_in_turn(measurements):
    stored = None
    for day, new in enumerate(measurements, 1):
        before, stored = stored, updated_cell(stored, replace(new, measured=f"2026-01-0{day}"))
        yield before, new, stored


@given(st.lists(cells, min_size=1, max_size=8))
def test_an_error_never_replaces_an_answer(measurements):
    for before, new, after in measured_in_turn(measurements):
        if before and before.status is not Status.ERROR and new.status is Status.ERROR:
            assert replace(after, retry=None) == replace(before, retry=None)
        if new.status is not Status.ERROR:
            assert not needs_run(after, new.basis)


@given(st.lists(cells, min_size=2, max_size=8))
def test_merging_a_shard_gives_what_its_sweep_would_have_stored(measurements):
    for before, _, after in measured_in_turn(measurements):
        assert merge_cells(before or after, after) == after


@given(cells.filter(lambda cell: cell.status.is_verdict), st.sampled_from(Status))
def test_a_second_verdict_changes_nothing_or_makes_the_cell_flaky(cell, second):
    _, (first, _, both) = measured_in_turn([cell, replace(cell, status=second, evidence=["other noise"])])
    assert both == first if second in (cell.status, Status.ERROR) else both.status is Status.FLAKY


@settings(max_examples=1500)
@given(st.lists(st.tuples(cells, days), min_size=2, max_size=5), st.randoms())
def test_cells_merge_alike_in_any_order_even_if_their_stamps_tie(measurements, dice):
    copies = [updated_cell(None, replace(cell, measured=day)) for cell, day in measurements]
    shuffled = dice.sample(copies * 2, 2 * len(copies))
    assert functools.reduce(merge_cells, copies) == functools.reduce(merge_cells, shuffled)


def test_errors_are_given_up_on_until_something_changes():
    error = Cell(status=Status.ERROR, basis="a")
    for before, _, _ in measured_in_turn([error] * MAX_ATTEMPTS):
        assert needs_run(before, "a")
    *_, (_, _, last) = measured_in_turn([error] * MAX_ATTEMPTS)
    assert (needs_run(last, "a"), needs_run(last, "b")) == (False, True)


def test_measuring_again_elsewhere_and_later_changes_nothing():
    again = replace(RELEASE, measured="2027-01-01", environment=replace(RELEASE.environment, kernel="9"))
    assert updated_release(RELEASE, again) is RELEASE


def test_each_cell_keeps_its_own_environment():
    elsewhere = replace(RELEASE.environment, kernel="9")
    more = replace(RELEASE, measured="2027-01-01", environment=elsewhere, cells={"q": RELEASE.cells["p"]})
    both = updated_release(RELEASE, more)
    assert [both.environment_of(cell) for cell in both.cells.values()] == [RELEASE.environment, elsewhere]


def test_a_clock_that_is_behind_still_replaces_a_stale_cell():
    new = replace(RELEASE, measured="2020-01-01", cells={"p": Cell(status=Status.PASS, basis="new")})
    assert updated_release(RELEASE, new).cells["p"].status is Status.PASS


def test_a_fact_that_a_later_run_lacks_is_unknown_in_any_order():
    steady, wavering = {"event:a @exec": Facts()}, {"event:b @exec": Facts()}
    earlier = Reading(kinds=("@exec",), basis="b", measured="2026-01-01"), steady | wavering
    later = Reading(kinds=("@exec",), basis="b", measured="2026-01-02"), steady
    expected = replace(later[0], unknown=("event:b @exec",)), steady
    assert merge_readings(earlier, later) == merge_readings(later, earlier) == expected
    assert merge_readings(expected, later) == merge_readings(expected, earlier) == expected
