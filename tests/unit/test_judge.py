"""One judge of needs, for `check`, `diff --needs` and the site, on real results."""

import pytest

from matrix.analysis.changes.graded import touches
from matrix.analysis.judge import Judgement, judge
from matrix.analysis.need_names import resolve_use
from matrix.errors import UsageError
from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts
from matrix.versions import Version
from tests.unit.test_notes import notes, says, stored


@pytest.mark.parametrize("key", ["model_provider", "tui", "tools", "hooks", "default_permissions"])
def test_a_key_is_not_unmet_for_a_value_of_ours_that_was_refused(frozen, key):
    results = ResultsFolder(frozen)
    assert (
        judge(results.matrix(), results.surfaces(), f"config:{key}", Version.parse("0.177.3")).answer is Judgement.MET
    )


@pytest.mark.parametrize(
    ("fact", "facts", "value", "is_met"),
    [
        ("slash:/model", Facts(note="choose a model"), "", True),
        ("permission:exec, read-only: ls", says("ran"), "", True),
        ("permission:exec, read-only: ls", says("denied"), "", False),
        ("permission:exec, read-only: ls", says("denied"), "=denied", True),
        ("loads:a prompt in prompts/", says("ignored"), "", False),
        ("exit:a turn", says("never exits"), "", False),
        ("call:thread/read", says("ends the server"), "", False),
        ("run:doctor", says("exit 1"), "", False),
        ("run:app-server", says("keeps running"), "=keeps running", True),
        ("effect:a patch applies", says("no"), "", False),
    ],
)
def test_what_was_tried_meets_a_need_only_if_it_went_well_or_as_asked(fact, facts, value, is_met):
    matrix, surfaces = stored({f"{fact} @exec": facts})
    (version,) = matrix.dates
    assert judge(matrix, surfaces, fact + value, version).answer is (Judgement.MET if is_met else Judgement.UNMET)


def answer_on_the_last(need, *releases):
    matrix, surfaces = stored(*releases)
    return judge(matrix, surfaces, need, max(matrix.dates)).answer


@pytest.mark.parametrize(
    ("said", "answer"), [("threads do not support it", Judgement.UNMET), ("give at least one field", Judgement.MET)]
)
def test_a_listed_method_is_unmet_once_codex_says_of_every_call_that_it_is_withdrawn(said, answer):
    method, call = {"method:thread/undo": Facts()}, "call:thread/undo @app-server-methods"
    before, after = method | {call: says("ok")}, method | {call: says("error -32600", note=said)}
    assert answer_on_the_last("method:thread/undo", before, after) is answer


def test_a_slash_command_that_left_the_menu_is_unknown():
    assert answer_on_the_last("slash:/quit", {"slash:/quit @terminal": Facts()}, {}) is Judgement.UNMEASURED


def test_a_mistyped_outcome_is_an_error_that_lists_the_real_ones():
    _, surfaces = stored({"run:doctor @commands": says("exit 0")})
    with pytest.raises(UsageError, match="Choose from: exit 0"):
        resolve_use("run:doctor=exit O", surfaces)


METHOD, CALL = "method:thread/undo", "call:thread/undo @app-server-methods"
FIELD, SENT = "field:thread/undo turns", "message:thread/undone @app-server"
LISTED = {METHOD: Facts(), FIELD: Facts(), "notification:thread/undone": Facts()}
RUN, SOURCE = "run:logout @commands", "hook:SessionStart source @hooks"
PROFILES = {"config:profile": Facts(), "config:profiles": Facts()}
CHOOSING = 'setting:profile = "work"'


@pytest.mark.parametrize(
    ("need", "before", "after", "answer"),
    [
        (METHOD, LISTED | {CALL: says("ok")}, {METHOD: Facts(hidden=True)}, Judgement.MET),
        (METHOD, LISTED | {CALL: says("ok")}, LISTED, Judgement.UNMEASURED),
        (METHOD, {}, LISTED | {CALL: says("error -32601")}, Judgement.UNMET),
        (METHOD, {}, LISTED | {CALL: says("no answer")}, Judgement.MET),
        (FIELD, {}, LISTED | {CALL: says("error -32601")}, Judgement.UNMET),
        ("notification:thread/undone", LISTED | {SENT: Facts()}, LISTED, Judgement.UNMEASURED),
        ("notification:thread/undone", LISTED | {SENT: Facts()}, LISTED | {SENT: Facts()}, Judgement.MET),
        (RUN, {RUN: says("exit 0")}, {RUN: says("keeps running")}, Judgement.UNMEASURED),
        (RUN, {RUN: says("exit 0")}, {RUN: says("exit 1", note="no longer supported")}, Judgement.UNMET),
        (RUN, {RUN: says("exit 0"), "command:logout": Facts()}, {"command:logout": Facts()}, Judgement.UNMEASURED),
        (RUN, {RUN: says("exit 0"), "command:logout": Facts()}, {"command:logout": ABSENT}, Judgement.UNMET),
        (f"{SOURCE}=resume", {SOURCE: says("startup")}, {SOURCE: says("startup")}, Judgement.UNMEASURED),
        (f"{SOURCE}=resume", {SOURCE: says("resume")}, {SOURCE: says("startup")}, Judgement.UNMET),
        (
            "config:profiles",
            PROFILES | {CHOOSING: says("accepted")},
            PROFILES | {CHOOSING: says("refused", note="no longer supported")},
            Judgement.UNMET,
        ),
    ],
)
def test_a_need_is_met_or_unmet_only_on_evidence(need, before, after, answer):
    assert answer_on_the_last(need, before, after) is answer


@pytest.mark.parametrize("pattern", ["event:item.completed item[plan].*", "event:item.completed * @exec"])
def test_a_pattern_may_have_brackets_or_a_scenario(pattern):
    _, surfaces = stored({"event:item.completed item[plan].text @exec": Facts()})
    assert [name.removesuffix(" @exec") for name in resolve_use(pattern, surfaces)] == [
        "event:item.completed item[plan].text"
    ]


def test_a_change_in_another_scenario_does_not_touch_a_need_that_names_its_own():
    kept = {"event:turn.started @exec": Facts()}
    (change,) = notes(kept | {"event:turn.started @terminal": Facts()}, kept)
    assert touches(change, ["event:turn.started"])
    assert touches(change, ["event:turn.started @terminal"])
    assert not touches(change, ["event:turn.started @exec"])
