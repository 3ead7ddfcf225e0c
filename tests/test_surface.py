"""Reading, storing and comparing what releases offer."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrix.analysis.diff import diff
from matrix.harness.drivers.help_text import parse_help
from matrix.harness.readers.protocol import protocol_items
from matrix.releases.supply import Build
from matrix.results.folder import ResultsFolder, decode
from matrix.results.matrix import Matrix
from matrix.results.surface import ABSENT, KINDS, Facts, Recorded, Surface, SurfaceFile, Surfaces
from matrix.runs.jobs import Job, Options, builtin
from matrix.runs.launch import launch
from matrix.runs.writer import ResultsWriter
from matrix.versions import Version

HELP = sorted((Path(__file__).parent / "data/help").glob("*.txt"))
V1, V2, V3 = (Version.parse(f"0.{minor}.0") for minor in (1, 2, 3))
facts = st.builds(Facts, hidden=st.booleans(), rejected=st.booleans())
names = st.sampled_from(["command:a", "command:a b", "flag:a --x", "flag:a b --x", "flag:--y", "tool:t"])
records = st.lists(st.tuples(st.integers(1, 6), st.dictionaries(names, facts), st.sampled_from([(), ("tool",)])))


def surfaces_of(*releases):
    surfaces = Surfaces()
    for version, items, unknown in releases:
        surfaces.record(version, Recorded(basis="b", unknown=unknown), Surface(items=items))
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


def read(binary, spellings=()):
    build = Build("x", *binary)
    ((_, outcome),) = launch([Job(builtin("surface"), build)], Options(spellings=spellings))
    return outcome


def real(cli, version):
    root, _, rest = cli("fetch", version).stdout.strip().partition(f"/{version}/")
    return Path(root, version), rest


def test_a_real_release_tells_hidden_from_removed(cli):
    tried = ["flag:--full-auto", "flag:exec --full-auto", "flag:login --api-key", "command:proto", "command:execpolicy"]
    outcome = read(real(cli, "0.128.0"), tried)
    items = outcome.data["items"]
    assert outcome.status == "pass", outcome.message
    assert [next(iter(items[name])) for name in tried] == ["rejected", "hidden", "rejected", "rejected", "hidden"]
    assert items["method:thread/resume"] == items["notification:turn/completed"] == items["tool:exec_command"] == {}
    assert items["field:thread/resume threadId"] == {"required": True}
    assert items["field:thread/start dynamicTools"] == {"experimental": True}
    assert "workspace-write" in items["field:thread/start sandbox"]["values"]
    assert items["feature:shell_snapshot"] == {"stage": "stable", "default": True}
    assert any(name.startswith("file:vendor/") and name.endswith("/codex/codex") for name in items)


def test_a_surface_that_cannot_be_read_is_unknown(cli):
    binary = cli.stand_in("exit 1")
    outcome = read((binary.parent, "codex", ("codex",)))
    assert outcome.status == "error"
    assert set(outcome.data["unknown"]) == set(KINDS) - {"file"}


def test_a_failed_reading_replaces_nothing(tmp_path):
    writer = ResultsWriter(ResultsFolder(tmp_path))
    writer.record_surface(V1, "a", Surface(items={"tool:t": Facts()}), failed=False)
    writer.record_surface(V1, "a", Surface(unknown=("tool",)), failed=True)
    assert ResultsFolder(tmp_path).surfaces().facts("tool:t", V1) == Facts()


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
    surfaces = Surfaces.of(decode(surfaces_of(*releases).encode(), SurfaceFile, "x"))
    assert {version: surfaces.at(version).items for version in latest} == {v: one[1] for v, one in latest.items()}
    assert surfaces.encode() == surfaces_of(*(latest[version] for version in sorted(latest))).encode()
    line = [Version.parse(f"0.{minor}.0") for minor in range(8)]
    for item, timeline in surfaces.timelines(line).items():
        expanded = [[facts for start, facts in timeline if start <= index][-1] for index in range(len(line))]
        assert expanded == [surfaces.facts(item, version) for version in line]


def test_a_flag_that_left_the_help_is_unknown_until_it_is_tried():
    surfaces = surfaces_of((V3, {}, ()), (V2, {"flag:--x": Facts()}, ()), (V1, {}, ()))
    assert [surfaces.facts("flag:--x", version) for version in (V1, V2, V3)] == [ABSENT, Facts(), None]
    assert surfaces.untried() == {V3}
    assert diff(Matrix(), surfaces, V2, V3).unknown == ["flag:--x"]
    surfaces.record(V3, Recorded(basis="b"), Surface(items={"flag:--x": ABSENT}))
    assert surfaces.untried() == set()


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
    changes = diff(Matrix(), surfaces_of((V1, old, ()), (V2, new, ("tool",))), V1, V2)
    assert {name: [(one.name, one.detail) for one in found] for name, found in changes.sections.items() if found} == {
        "removed": [("method:gone", ""), ("field:m b", "lost values: x")],
        "newly_required": [("field:m b", "was optional")],
        "default_changed": [("feature:f", "now on")],
        "changed": [("feature:f", "beta → stable")],
        "added": [("method:new", ""), ("field:m b", "new values: z")],
    }
    assert changes.unknown == ["tool"]


def test_the_published_diff_in_each_format(cli):
    answer = cli.json("diff", "0.146.1", "0.147.0")
    assert "exec-accepts-full-auto" in [entry["name"] for entry in answer["breaks"]]
    assert "flag:exec --full-auto" in [entry["name"] for entry in answer["removed"]]
    assert "- `flag:exec --full-auto`" in cli("diff", "0.146.1", "0.147.0", "--markdown").stdout
    shown = cli("diff", "0.125", "0.128").stdout
    assert re.search(r"Removed.*flag:--full-auto.*flag:exec --full-auto +now hidden.*Added", shown, re.DOTALL)
