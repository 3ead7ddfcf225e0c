"""Formats that can grow: migrations, unknown keys, published schemas, and the release that people have pinned."""

import json

import pytest

from matrix.results.folder import ResultsFolder
from matrix.versions import Version
from tests.conftest import unpacked
from tests.helpers import contents
from tools.fake_results import store


def assert_holds_all_of(old, new, where):
    """A migrated file may gain keys, at any depth."""
    if isinstance(old, dict):
        for key in old.keys() - {"schema"}:
            assert_holds_all_of(old[key], new[key], f"{where} {key}")
    else:
        assert old == new, where


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0", "2.0.0"])
def test_the_results_of_each_release_open_whole(tmp_path, release):
    """What is read and written again holds all that the plain JSON did."""
    stored = unpacked(release, tmp_path) / "site/data"
    old, new = ResultsFolder(stored, strict=True), ResultsFolder(tmp_path / "new", strict=True)
    store(old.matrix(), new.path)
    new.write_surfaces(old.surfaces())
    before, after = contents(stored), contents(new.path)
    surface_before, surface_after = (json.loads(side.pop("index/surface.json")) for side in (before, after))
    assert before.keys() == after.keys()
    for name in before:
        assert_holds_all_of(json.loads(before[name]), json.loads(after[name]), name)

    newest = max(surface_before["releases"], key=Version.parse)
    items_before, items_after = (
        {
            item: [[first, newest if last == "newest" else last, facts] for first, last, facts in spans]
            for item, spans in surface["items"].items()
        }
        for surface in (surface_before, surface_after)
    )
    assert items_before == items_after
    assert surface_before["releases"].keys() == surface_after["releases"].keys()
    for version, readings in surface_after["releases"].items():
        was = surface_before["releases"][version]
        if surface_before["schema"] == 1:  # one reading stood for all the readers
            assert {reading["basis"] for reading in readings.values()} == {was["basis"]}
            assert {name for one in readings.values() for name in one.get("unknown", [])} == {*was.get("unknown", [])}
        else:
            assert readings == was
