"""Reading, storing and comparing what releases offer."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrix.analysis.changes.deltas import deltas
from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.diff import diff
from matrix.harness.drivers.help_text import parse_help
from matrix.harness.drivers.protocol_schema import protocol_items
from matrix.results.codec import decode, encode
from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts, Reading, SurfaceFile
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.timeline import Timelines
from matrix.results.update import failed_reading
from matrix.results.writer import ResultsWriter
from matrix.versions import Version
from tests.conftest import DATA
from tools.fake_results import record_items

HELP = sorted((DATA / "help").glob("*.txt"))
V1, V2, V3 = (Version.parse(f"0.{minor}.0") for minor in (1, 2, 3))
facts = st.builds(Facts, hidden=st.booleans(), rejected=st.booleans())
names = st.sampled_from(["command:a", "command:a b", "flag:a --x", "flag:a b --x", "flag:--y", "tool:t"])
records = st.lists(st.tuples(st.integers(1, 6), st.dictionaries(names, facts), st.sampled_from([(), ("tool",)])))


def surfaces_of(*releases):
    surfaces = Surfaces()
    for version, items, unknown in releases:
        record_items(surfaces, version, items, unknown)
    return surfaces


@pytest.mark.parametrize("path", HELP, ids=lambda path: path.stem)
def test_real_help_of_every_era(path):
    text = path.read_text()
    page = parse_help(text)
    assert page.usage == tuple(path.stem.split("_")[1:])
    # An independent count: in clap's long help, only an option's own line is indented this little.
    options = "".join(re.findall(r"^ {2,6}-.*", text, re.MULTILINE))
    assert set(re.findall(r"(?<![\w-])--?\w[\w-]*", options)) <= page.flags.keys()
    assert all(flag in text or flag[2:] in text for flag in page.flags)
    if "--sandbox <" in text:
        assert page.flags["-s"].values == ("read-only", "workspace-write", "danger-full-access")
    if not page.usage:
        assert page.commands["exec"] == ("e",)
        listed = text.split("Commands:\n")[1].split("\n\n")[0]
        assert [*page.commands, "help"] == re.findall(r"^  (\S+)", listed, re.MULTILINE)


def test_what_is_not_help_is_not_parsed():
    assert HELP
    assert parse_help("") is parse_help("error: no\n\nUsage: codex exec\n") is None


def test_a_failed_reading_replaces_nothing(tmp_path):
    writer = ResultsWriter(ResultsFolder(tmp_path))
    reading = Reading(kinds=("tool",), basis="a", measured=writer.stamp)
    writer.record_readings(V1, {"tools": (reading, {"tool:t": Facts()})})
    writer.record_readings(V1, {"tools": (failed_reading(reading, ("tool",), "b", "no", writer.stamp), {})})
    stored = ResultsFolder(tmp_path).surfaces()
    assert (stored.facts("tool:t", V1), stored.readings[V1]["tools"].retry.attempts) == (Facts(), 1)


def test_a_fact_that_wavers_between_sweeps_is_unknown_until_the_build_changes(tmp_path):
    steady, racy = "rollout:header @exec", "rollout:message @exec"

    def record(basis, *items, unknown=()):
        writer = ResultsWriter(ResultsFolder(tmp_path))
        reading = Reading(kinds=("@exec",), basis=basis, unknown=unknown, measured=writer.stamp)
        writer.record_readings(V1, {"exec": (reading, dict.fromkeys(items, Facts()))})
        stored = ResultsFolder(tmp_path).surfaces()
        return stored.facts(steady, V1), stored.facts(racy, V1)

    assert record("a", unknown=("@exec",)) == (None, None)
    assert record("a", steady) == (Facts(), ABSENT)
    assert record("a", steady, racy) == (Facts(), None)
    assert record("a", steady) == (Facts(), None)
    assert record("b", steady, racy) == (Facts(), Facts())


def test_a_kind_that_was_not_read_is_unknown_and_not_added():
    surfaces = surfaces_of((V2, {"tool:t": Facts()}, ()))
    surfaces.record(V1, {"files": Reading(kinds=("file",), basis="b")}, {})
    changes = diff(Matrix(), surfaces, V1, V2)
    assert (surfaces.facts("tool:t", V1), deltas(surfaces, V1, V2)) == (None, [])
    assert "tool" in changes.unknown


def test_a_recursive_schema_ends():
    node = {"$ref": "#/definitions/Node"}
    message = {"oneOf": [{"properties": {"method": {"const": "m"}, "params": node}}]}
    unions = dict.fromkeys(["ClientRequest", "ServerRequest", "ClientNotification", "ServerNotification"], message)
    bundle = {"definitions": unions | {"Node": {"anyOf": [node, {"properties": {"next": node}}]}}}
    assert set(protocol_items(bundle)) == {"method:m", "notification:m", "field:m next", "field:m next.next"}


@given(records)
def test_spans_keep_exactly_what_was_recorded_in_any_order(recorded):
    releases = [(Version.parse(f"0.{minor}.0"), items, unknown) for minor, items, unknown in recorded]
    latest = {release[0]: release for release in releases}
    surfaces = Surfaces.of(decode(encode(surfaces_of(*releases).as_file()), SurfaceFile, "x"))
    assert {version: surfaces.items_of(version) for version in latest} == {v: one[1] for v, one in latest.items()}
    assert surfaces.as_file() == surfaces_of(*(latest[version] for version in sorted(latest))).as_file()
    line = [Version.parse(f"0.{minor}.0") for minor in range(8)]
    for item in surfaces.listed():
        timeline = Timelines(surfaces, line).facts(item)
        expanded = [[facts for start, facts in timeline if start <= index][-1] for index in range(len(line))]
        assert expanded == [surfaces.facts(item, version) for version in line]


def test_a_flag_that_left_the_help_is_unknown_until_it_is_tried():
    surfaces = surfaces_of((V3, {}, ()), (V2, {"flag:--x": Facts()}, ()), (V1, {}, ()))
    assert [surfaces.facts("flag:--x", version) for version in (V1, V2, V3)] == [ABSENT, Facts(), None]
    assert surfaces.untried() == {V3: {"flag"}}
    assert diff(Matrix(), surfaces, V2, V3).unknown == ["flag:--x"]
    record_items(surfaces, V3, {"flag:--x": ABSENT})
    assert surfaces.untried() == {}


def test_a_reply_that_the_schema_does_not_link_is_unknown():
    linked = {"method:m": Facts(), "field:m result": Facts(), "field:m result.x": Facts()}
    surfaces = surfaces_of((V1, {}, ()), (V2, {"method:m": Facts()}, ()), (V3, linked, ()))
    assert [surfaces.facts("field:m result.x", version) for version in (V1, V2, V3)] == [ABSENT, None, Facts()]


def test_diff_sorts_changes_and_never_calls_unknown_removed():
    old = {
        "method:gone": Facts(),
        "field:gone a": Facts(),
        "field:m b": Facts(values=("x", "y")),
        "feature:f": Facts(stage="beta", default=False),
        "tool:t": Facts(),
    }
    new = {
        "field:m b": Facts(required=True, values=("y", "z")),
        "feature:f": Facts(stage="stable", default=True),
        "method:new": Facts(),
        "field:new c": Facts(required=True),
    }
    surfaces = surfaces_of((V1, old, ()), (V2, new, ("tool",)))
    compared = diff(Matrix(), surfaces, V1, V2)
    facts = [fact for change in graded_changes(Matrix(), surfaces, compared) for fact in change.facts]
    assert sorted((fact.item, fact.change) for fact in facts) == [
        ("feature:f", "default"),
        ("feature:f", "marks"),
        ("field:m b", "required"),
        ("field:m b", "values"),
        ("method:gone", "removed"),
        ("method:new", "added"),
    ]
    assert all((fact.old, fact.new) == (old.get(fact.item), new.get(fact.item)) for fact in facts)
    assert compared.unknown == ["tool"]


def test_a_choice_of_operands_is_spelled_in_one_way():
    page = parse_help("Usage: codex mcp add <COMMAND|--url <URL>> <NAME>\n\nOptions:\n  -h, --help  Print help\n")
    assert page.operands == "(--url <URL> | <COMMAND>) <NAME>"
