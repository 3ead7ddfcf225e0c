"""Laying new measurements over stored ones, and merging shards."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts, Reading
from matrix.results.update import MAX_ATTEMPTS, failed_reading
from matrix.results.writer import ResultsWriter
from matrix.versions import Version
from tests.helpers import HEALTH_PROBE, contents, publish_history
from tests.unit.test_merging import EXAMPLE, RELEASE, cells

sweeps = st.fixed_dictionaries(
    {
        "probes": st.dictionaries(st.sampled_from("pq"), st.sampled_from(["old", "new"])),
        "cells": st.dictionaries(st.sampled_from(["0.1.0", "0.2.0"]), st.dictionaries(st.sampled_from("pq"), cells)),
        "tool": st.sampled_from(["tool:a", "tool:b", None]),
        "kernel": st.sampled_from("56"),
    }
)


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
