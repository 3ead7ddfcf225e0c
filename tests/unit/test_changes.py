"""Recordings, and the graded changes that `diff` makes of them."""

import pytest

from matrix.analysis.changes.graded import graded_changes, touches
from matrix.analysis.diff import diff
from matrix.facts.kinds import DECLARED_KINDS, LISTED_KINDS
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.screens import labels
from matrix.results.items import ABSENT, Facts, Reading
from matrix.results.surface import Surfaces
from tools.fake_results import matrix_of

TEXT, SENT, READ = (
    Facts(types=("string",)),
    Facts(types=("string",), flow="sent"),
    Facts(types=("string",), flow="received"),
)
EVERYTHING = (*DECLARED_KINDS, "@exec", "@app-server")


def recorded(name, value, scenario="exec"):
    recording = Recording()
    recording.shape(name, value)
    return recording.items(scenario)


def results(*releases, scopes=(EVERYTHING, EVERYTHING, EVERYTHING)):
    matrix, surfaces = matrix_of({"probe": "p" * len(releases)}), Surfaces()
    for version, items, kinds in zip(matrix.dates, releases, scopes, strict=False):
        surfaces.record(version, {"all": Reading(kinds=kinds, basis="b")}, items)
    return matrix, surfaces


def changes(before, after, **options):
    matrix, surfaces = results(before, after, **options)
    return graded_changes(matrix, surfaces, diff(matrix, surfaces, *matrix.dates))


def test_a_recording_keeps_shapes_and_short_values_and_no_prose():
    event = {"id": "abc", "mode": "fast", "note": "A whole sentence.", "items": [{"type": "text", "count": 3}]}
    assert recorded("event:done", event) == {
        "event:done @exec": Facts(),
        "event:done id @exec": TEXT,
        "event:done mode @exec": Facts(types=("string",), values=("fast",)),
        "event:done note @exec": TEXT,
        "event:done items @exec": Facts(types=("array",)),
        "event:done items[text] @exec": Facts(),
        "event:done items[text].count @exec": Facts(types=("number",)),
    }


@pytest.mark.parametrize(
    ("name", "before", "after", "level", "audience", "words"),
    [
        (
            "event:done",
            {"old": {"a": 1}},
            {"new": {"a": 1}},
            "breaking",
            "scripts",
            "no longer prints `old` in `done`, and now prints `new`",
        ),
        (
            "rollout:meta",
            {"source": "cli"},
            {"source": {"a": 1}},
            "breaking",
            "session-files",
            "now has `source` as object in `meta`, where it was string",
        ),
        (
            "request:",
            {"model": "one"},
            {"model": "two"},
            "risky",
            "scripts",
            "The default model is now `two` (was `one`)",
        ),
        ("request:", {"a": 1}, {"a": 1, "b": 1}, "risky", "gateways", "now has `b`"),
        (
            "request:",
            {"input": [{"type": "a"}]},
            {"input": [{"type": "a"}, {"type": "b"}]},
            "risky",
            "gateways",
            "`[b]`",
        ),
        (
            "request:",
            {"a": {"b": {"c": 1}}},
            {"a": {"b": {"c": 1, "d": 1}}},
            "risky",
            "gateways",
            "now has `d` in `a.b`",
        ),
        ("request:", {"metadata": {"a": 1}}, {"metadata": {"a": 1, "b": 1}}, "info", "gateways", "`b` in `metadata`"),
        (
            "request:",
            {"input": [{"type": "a"}, {"type": "b"}]},
            {"input": [{"type": "a"}]},
            "info",
            "gateways",
            "no longer",
        ),
        ("manifest:", {"bin": 1}, {"bin": 1, "dependencies": 1}, "risky", "packagers", "now has `dependencies`"),
        ("hook:Stop", {"a": {"b": 1}}, {"a": {"b": 1, "c": 1}}, "info", "hooks-mcp", "now has `c`"),
        ("reply:thread/read", {"path": "/a"}, {"path": None}, "breaking", "app-server", "`path` as null"),
    ],
)
def test_what_is_read_is_graded(name, before, after, level, audience, words):
    (change,) = changes(recorded(name, before), recorded(name, after))
    assert (change.level, change.audience) == (level, audience)
    assert words in change.summary


@pytest.mark.parametrize(("flow", "lost", "gained"), [("sent", "breaking", "info"), ("received", "info", "risky")])
def test_an_enum_is_graded_by_the_way_that_it_travels(flow, lost, gained):
    one, two = ({"schema:Mode": Facts(values=values, flow=flow)} for values in (("a",), ("a", "b")))
    assert [changes(two, one)[0].level, changes(one, two)[0].level] == [lost, gained]


def test_a_field_of_a_shared_type_is_one_entry_and_touches_its_methods():
    methods = [f"thread/{number}" for number in range(11)]
    after = {f"method:{method}": Facts() for method in methods} | {"schema:Thread": Facts(note=" ".join(methods))}
    before = after | {"schema:Thread.path": READ} | {f"field:{method} result.path": Facts() for method in methods}
    after |= {f"field:{method} result": Facts() for method in methods}
    (change,) = changes(after | before, after)
    assert (change.name, change.level) == ("schema:Thread.path", "breaking")
    needs = ["method:thread/3", "field:thread/3 result.path", "field:thread/3 result.id", "method:other"]
    assert [touches(change, [need]) for need in needs] == [True, True, False, False]


def test_a_scenario_that_did_not_run_removes_nothing():
    both = recorded("rollout:a", {}) | recorded("rollout:a", {}, "app-server")
    assert changes(both, recorded("rollout:a", {}), scopes=(EVERYTHING, (*LISTED_KINDS, "@exec"))) == []
    (change,) = changes(both, recorded("rollout:a", {}))
    assert change.summary.startswith("A session file no longer has `a` (seen in app-server).")


def test_a_config_key_is_gone_only_once_it_has_been_tried():
    before = {"config:key": Facts()}
    assert changes(before, {}) == []
    assert [change.level for change in changes(before, {"config:key": ABSENT})] == ["breaking"]


def test_a_field_deep_in_a_notification_is_graded_as_read():
    whole = {"notification:error": Facts(), "field:error error": Facts()}
    before, after = (whole | {"field:error error.code": Facts(values=values)} for values in (("a",), ("a", "b")))
    assert [change.level for change in changes(before, after)] == ["risky"]


@pytest.mark.parametrize(("path", "levels"), [("result.tier", ["risky"]), ("tier", [])])
def test_an_enum_that_loses_its_list_troubles_only_those_who_read_it(path, levels):
    whole = {"method:thread/start": Facts(), "field:thread/start result": Facts()}
    before, after = (whole | {f"field:thread/start {path}": Facts(values=values)} for values in (("a", "b"), ()))
    found = changes(before, after)
    assert [change.level for change in found] == levels
    assert all("no longer limits `tier` to `a` or `b`. It is used by `thread/start`." in one.summary for one in found)


@pytest.mark.parametrize(("kind", "level"), [("method", "risky"), ("notification", "info")])
def test_a_declared_message_that_is_now_sent_is_risky_only_if_it_needs_an_answer(kind, level):
    declared = {f"{kind}:item/ask": Facts()}
    (change,) = changes(declared, declared | {"message:item/ask @app-server": Facts()})
    assert change.level == level


def test_a_request_is_not_said_to_be_in_an_older_schema_that_could_not_be_read():
    after = {"method:item/ask": Facts(), "message:item/ask @app-server": Facts()}
    (change,) = changes({}, after, scopes=[("@app-server",), EVERYTHING])
    assert "older schema" not in change.summary


def test_names_that_are_handled_alike_share_one_entry():
    def release(how):
        return {f"handling:the variable `{name}` @exec": Facts(values=(how,)) for name in ("A", "B")}

    (change,) = changes(release("gets through"), release("stays behind"))
    assert change.summary.startswith("The variable `A` or `B` now stays behind (seen with `codex exec`).")


@pytest.mark.parametrize(("elsewhere", "level"), [("exec", "info"), ("exec-settings", "risky")])
def test_an_option_that_only_a_tuned_turn_had_is_news_to_everyone_else(elsewhere, level):
    scopes = [(*EVERYTHING, "@exec-settings")] * 2
    before = recorded("request:", {"service_tier": ""}, elsewhere)
    after = before | recorded("request:", {"service_tier": ""}, "app-server")
    assert [change.level for change in changes(before, after, scopes=scopes)] == [level]


def test_an_option_that_a_custom_model_now_gets_too_is_risky_and_named():
    default = recorded("request:", {"include": ["a.b"]}, "app-server")
    before, after = (default | recorded("request:", {"include": include}) for include in ([], ["a.b"]))
    (change,) = changes(before, after)
    assert (change.level, change.rule) == ("risky", "custom-model-asked-for-more")
    assert "now also has `a.b` in `include`" in change.summary


@pytest.mark.parametrize(("warning", "level"), [("a is deprecated", "risky"), ("a is odd", "info")])
def test_of_the_warnings_that_only_a_walk_meets_a_deprecation_is_risky(warning, level):
    scopes = [(*EVERYTHING, "@app-server-methods")] * 2
    (change,) = changes({}, {f"warning:{warning} @app-server-methods": Facts()}, scopes=scopes)
    assert change.level == level


def test_a_label_is_the_same_in_the_morning_and_in_the_afternoon():
    assert labels("done 9:05 AM") == labels("done 12:40 PM") == {"done <time>": 1}
