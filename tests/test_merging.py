"""Laying new measurements over stored ones, and merging shards."""

import functools
import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts, Reading
from matrix.results.merge import merge_cells, merge_readings
from matrix.results.model import Cell, Status
from matrix.results.update import MAX_ATTEMPTS, failed_reading, needs_run, updated_cell, updated_release
from matrix.results.writer import ResultsWriter
from matrix.versions import Version
from tests.helpers import HEALTH_PROBE, contents, publish_history
from tools.fake_results import matrix_of

EXAMPLE = matrix_of({"p": "f"})
(RELEASE,) = EXAMPLE.releases.values()
cells = st.builds(Cell, status=st.sampled_from(Status), basis=st.sampled_from("ab"), message=st.sampled_from("xy"))
days = st.integers(1, 5).map(lambda day: f"2026-01-0{day}")
sweeps = st.fixed_dictionaries(
    {
        "probes": st.dictionaries(st.sampled_from("pq"), st.sampled_from(["old", "new"])),
        "cells": st.dictionaries(st.sampled_from(["0.1.0", "0.2.0"]), st.dictionaries(st.sampled_from("pq"), cells)),
        "tool": st.sampled_from(["tool:a", "tool:b", None]),
        "kernel": st.sampled_from("56"),
    }
)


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


def play(sweep, hour, folder, shard=None):
    writer = ResultsWriter(ResultsFolder(folder), shard and ResultsFolder(shard))
    writer.stamp = f"2026-02-01T0{hour}:00:00.000000"
    probes = [replace(EXAMPLE.probes["p"], id=name, fingerprint=code) for name, code in sweep["probes"].items()]
    writer.describe(probes, {Version.parse(name): "2026-01-01" for name in sweep["cells"]})
    for name, measured in sweep["cells"].items():
        environment = replace(RELEASE.environment, kernel=sweep["kernel"])
        writer.record(
            Version.parse(name),
            replace(RELEASE, version=name, cells=measured, measured=writer.stamp, environment=environment),
        )
        read = Reading(kinds=("tool",), basis="b", measured=writer.stamp), {sweep["tool"]: Facts()}
        failed = failed_reading(None, ("tool",), "b", "no", writer.stamp), {}
        writer.record_readings(Version.parse(name), {"tools": read if sweep["tool"] else failed})


@settings(max_examples=120)
@given(sweeps, st.lists(sweeps, min_size=2, max_size=4), st.randoms())
def test_overlapping_shards_give_the_same_files_in_any_order_and_any_number_of_times(first, later, dice):
    with tempfile.TemporaryDirectory() as scratch:
        base, shards = Path(scratch, "base"), [Path(scratch, str(number)) for number in range(len(later))]
        play(first, 0, base)
        for hour, (sweep, shard) in enumerate(zip(later, shards, strict=True), 1):
            play(sweep, hour, base, shard)

        def merged(name, order):
            folder = shutil.copytree(base, Path(scratch, name))
            for shard in order:
                assert ResultsWriter(ResultsFolder(folder, strict=True)).merge(ResultsFolder(shard)) == []
            return contents(folder)

        assert merged("once", shards) == merged("shuffled", dice.sample(shards * 2, 2 * len(shards)))


def test_a_fact_that_a_later_run_lacks_is_unknown_in_any_order():
    steady, wavering = {"event:a @exec": Facts()}, {"event:b @exec": Facts()}
    earlier = Reading(kinds=("@exec",), basis="b", measured="2026-01-01"), steady | wavering
    later = Reading(kinds=("@exec",), basis="b", measured="2026-01-02"), steady
    expected = replace(later[0], unknown=("event:b @exec",)), steady
    assert merge_readings(earlier, later) == merge_readings(later, earlier) == expected
    assert merge_readings(expected, later) == merge_readings(expected, earlier) == expected


def test_an_older_shard_does_not_undo_a_probes_edit(cli, registry):
    publish_history(registry, "bad")
    sweep = ["sweep", "--probes", cli.write("test_health.py", HEALTH_PROBE), "--results=results"]
    cli(*sweep, "--shard-out=older")
    cli.write("test_health.py", HEALTH_PROBE.replace('said == "good"', 'said == "bad"'))
    cli(*sweep)
    cli("merge", "older", "--results=results")
    assert [(row["status"], row["stale"]) for row in cli.json("show", "--results=results")["results"]] == [
        ("pass", False)
    ]
    assert cli.json(*sweep)["cells"] == 0


def test_merging_a_shard_again_uses_up_no_retry(cli, registry):
    publish_history(registry, "broken")
    sweep = ["sweep", "--probes", cli.write("test_health.py", HEALTH_PROBE), "--results=results"]
    cli(*sweep, "--shard-out=shard", status=3)
    cli("merge", *["shard"] * MAX_ATTEMPTS, "--results=results")
    assert cli.json(*sweep, status=3)["cells"] == 1
