"""One judge of needs, for `check`, `diff --needs` and the site, on real results."""

import pytest

from matrix.analysis.judge import Judgement, judge
from matrix.analysis.need_names import resolve_use
from matrix.errors import UsageError
from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts
from matrix.versions import Version
from tests.unit.test_notes import says, stored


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
        ("run:app-server", says("keeps running"), "", True),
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
