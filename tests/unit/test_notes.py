"""Release notes: one entry for each cause, for the right people, in the right order, and with what to do."""

import itertools
import re

import pytest
from msgspec.structs import replace

from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.comparison import Comparison
from matrix.analysis.coverage import Coverage
from matrix.analysis.diff import diff
from matrix.analysis.exercise import exercised
from matrix.facts.audiences import Audience
from matrix.facts.kinds import DECLARED_KINDS
from matrix.facts.outcomes import IGNORED, REFUSED_AS_A_FLAG
from matrix.paths import DATA
from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts, Reading
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tools.fake_results import matrix_of

SCENARIOS = (
    "exec",
    "exec-signed-in",
    "terminal",
    "app-server-methods",
    "permissions",
    "package",
    "commands",
    "app-server",
    "hooks",
)
SCOPES = (*DECLARED_KINDS, "undo", *(f"@{name}" for name in SCENARIOS))
TEXT = Facts(types=("string",))

STUCK_ON = Facts(stage="removed", default=True, note="it is ignored")


def says(*values, note=None):
    return Facts(values=values, note=note)


def stored(*releases, revisions="aaa"):
    matrix, surfaces = matrix_of({"probe": "p" * len(releases)}), Surfaces()
    for version, items, revision in zip(matrix.dates, releases, revisions, strict=False):
        surfaces.record(version, {"all": Reading(kinds=SCOPES, basis="b", revision=revision)}, items)
    return matrix, surfaces


def notes(*releases):
    matrix, surfaces = stored(*releases)
    old, *_, new = matrix.dates
    return graded_changes(matrix, surfaces, diff(matrix, surfaces, old, new))


def test_what_an_experiment_traced_to_a_switch_is_one_entry_with_its_undo():
    off, on = (Facts(stage="stable", default=state) for state in (False, True))
    before = {"feature:fast": off, "feature:idle": off}
    after = {"feature:fast": on, "feature:idle": on, "request:extra @terminal": TEXT, "request:other @exec": TEXT}
    after |= {"undo:features.fast = false": says("feature:fast", "request:extra")}
    after |= {"undo:features.idle = false": says("feature:idle")}
    by_name = {change.name: change for change in notes(before, after)}
    assert by_name.keys() == {"feature:fast", "feature:idle", "request:other"}
    caused = by_name["feature:fast"]
    assert caused.summary == (
        "The feature `fast` is now on by default. As a result, in the turns that we record, "
        "a request to the model now has `extra` "
        "(seen in the terminal)."
    )
    assert caused.remedy == "To undo it, set `features.fast = false` in config.toml (tested on 0.2.0)."
    assert by_name["feature:idle"].remedy == "To undo it, set `features.idle = false` in config.toml."


def test_a_name_that_leaves_several_places_is_one_entry_for_all_their_audiences():
    kept = {"schema:Config": Facts(note="config/read", flow="received"), "rollout:context @exec": Facts()}
    before = {"config:search_provider": TEXT, "rollout:context search_provider @exec": TEXT}
    before |= {"schema:Config.searchProvider": Facts(flow="received")}
    matrix, surfaces = stored(kept | before, kept | {"config:search_provider": ABSENT})
    (change,) = Comparison.of(matrix, surfaces, *matrix.dates).changes
    assert set(change.audiences) == {"config", "app-server", "session-files"}
    assert change.audience == change.audiences[0]
    for audience in Audience:
        assert len(Comparison.of(matrix, surfaces, *matrix.dates, [audience]).changes) == (audience in change.audiences)


def test_the_default_model_outranks_a_field_and_at_most_five_are_headlines():
    flags = {f"exit:case {number} @exec": says("exit 0") for number in range(7)}
    before = {"request:model @terminal": says("one"), "rollout:a @exec": Facts(), "rollout:a b @exec": TEXT} | flags
    after = {"request:model @terminal": says("two"), "rollout:a @exec": Facts()} | dict.fromkeys(flags, says("exit 1"))
    changes = notes(before, after)
    assert (changes[0].name, changes[0].audience, changes[-1].name) == ("request:model", "terminal", "rollout:a b")
    assert [change.is_headline for change in changes] == [True] * 5 + [False] * 4


@pytest.mark.parametrize(
    ("fact", "before", "after", "level", "words"),
    [
        ("effect:a patch applies @exec", says("no"), says("yes"), "info", "A patch now applies"),
        ("effect:a patch applies @exec", says("yes"), says("no"), "breaking", "A patch no longer applies"),
        ("effect:a prompt arrives @exec", says("yes"), says("no"), "breaking", "no longer holds: a prompt arrives"),
        ("effect:a command can write to HOME @exec", says("no"), says("yes"), "risky", "can now write to HOME"),
        ("feature:trees", Facts(stage="stable"), STUCK_ON, "risky", "now always on"),
        ("feature:trees", Facts(stage="stable"), Facts(stage="removed", default=True), "risky", "listed as removed"),
        ("cost:the size of CODEX_HOME @terminal", Facts(size=20_000_000), Facts(size=10**8), "risky", "at most 20 MB"),
        ("method:item/ask", ABSENT, Facts(flow="received"), "risky", "has to answer it"),
        ('setting:a = "/etc/hosts"', says("ignored"), says("refused"), "info", '`a = "TEXT"`'),
        ("setting:hooks = [{}]", says("ignored"), says("refused", note="Error: no"), "breaking", "Codex says: “no”"),
        ("permission:exec, read-only: ls @permissions", says("ran"), says("refused"), "breaking", "now refuses `ls`"),
        ("permission:exec, read-only: ls @permissions", says("denied"), says("ran"), "risky", "now runs `ls`"),
        ("call:a/b @app-server-methods", says("ok"), says("error 1", note="bad id made-up"), "risky", "bad id NAME"),
        ("call:a/b @app-server-methods", says("ok"), says("error 1", note="not supported"), "breaking", "now refuses"),
        ("cost:the home @terminal", Facts(size=100_000_000), Facts(size=125_000_000), "risky", "100 MB to 125 MB"),
        ("cost:the memory @terminal", Facts(size=100_000_000), Facts(size=140_000_000), "risky", "100 MB to 140 MB"),
    ],
)
def test_a_change_is_graded_by_its_consequence(fact, before, after, level, words):
    (change,) = notes({fact: before}, {fact: after})
    assert change.level == level
    assert words in change.summary


def test_a_cost_that_moves_by_less_than_a_quarter_is_no_change():
    assert notes({"cost:a @terminal": Facts(size=100)}, {"cost:a @terminal": Facts(size=124)}) == []


def test_the_memory_that_one_build_adds_when_just_unpacked_is_no_change():
    fact = "cost:the peak memory of app-server @app-server"
    assert notes({fact: Facts(size=196_000_000)}, {fact: Facts(size=254_000_000)}) == []


def test_what_another_scenario_had_shown_is_now_also_there():
    before = {"request:role @exec": says("user"), "request:role @terminal": says("developer", "user")}
    (change,) = notes(before, before | {"request:role @exec": says("developer", "user")})
    assert (change.level, "can now also be `developer`" in change.summary) == ("info", True)


def test_a_rename_names_its_replacement_and_a_long_way_its_release():
    old, new = {"header:session_id @exec": Facts()}, {"header:session-id @exec": Facts()}
    (change,) = notes(old, old, new)
    assert (change.remedy, change.release) == ("Use `session-id`.", "0.3.0")
    assert notes(old, new, new)[0].release == "0.2.0"


def test_only_the_brief_folds_a_long_list():
    methods = {f"method:thread/m{number}": Facts() for number in range(30)}
    (change,) = notes(methods, {})
    assert all(f"`thread/m{number}`" in change.summary for number in range(30))
    assert "25 more" in change.brief


def test_recordings_by_different_code_are_not_compared_and_fail_a_gate():
    matrix, surfaces = stored({"rollout:a @exec": Facts()}, {}, revisions="ab")
    comparison = Comparison.of(matrix, surfaces, *matrix.dates)
    assert comparison.changes == []
    assert "@exec" in comparison.coverage.missing


def test_each_thing_counts_as_far_as_any_scenario_got_with_it():
    items = {
        "walked:tool a @exec": says("tried", note="no luck"),
        "walked:tool a @terminal": says("at work"),
        "walked:tool b @exec": says("tried", note="no luck"),
        "walked:tool c @exec": says("left out", note="why"),
        "walked:notification sent @exec": says("left out", note="unseen"),
        "message:sent @terminal": Facts(),
    }
    matrix, surfaces = stored({}, items)
    notifications, tools = exercised(surfaces, max(matrix.dates))
    assert (tools.declared, tools.tried, tools.at_work, tools.others) == (3, 2, 1, {"b": "no luck", "c": "why"})
    assert notifications.at_work == 1


def test_no_value_of_ours_is_in_the_published_notes():
    folder = ResultsFolder(DATA)
    matrix, surfaces = folder.matrix(), folder.surfaces()
    line = [
        version for version in matrix.stable if matrix.has_verdicts(version) and version >= Version.parse("0.160.0")
    ]
    steps = (diff(matrix, surfaces, old, new) for old, new in itertools.pairwise(line))
    texts = [change.summary for step in steps for change in graded_changes(matrix, surfaces, step)]
    assert len(texts) > 100
    assert [text for text in texts if re.search("made.up|/etc/hosts|my.server", text)] == []


def test_names_that_went_in_different_releases_each_have_their_own():
    there = {"command:apply": Facts(), "command:cloud": Facts()}
    changes = notes(there, there | {"command:cloud": ABSENT}, dict.fromkeys(there, ABSENT))
    assert [(change.items, change.release, change.remedy) for change in changes] == [
        (["command:apply"], "0.3.0", "The last release without this change is 0.2.0."),
        (["command:cloud"], "0.2.0", None),
    ]


def test_the_model_that_writes_a_title_is_not_called_the_default():
    before = {"request:model @terminal": says("old"), "request:model @exec-signed-in": says("old")}
    after = {"request:model @terminal": says("new", "small"), "request:model @exec-signed-in": says("new")}
    default, other = notes(before, after)
    assert default.summary.startswith("The default model is now `new` (was `old`)")
    assert "such as for a title or to warm a model up, now uses the model `small`." in other.summary
    (change,) = notes(after, after | {"request:model @terminal": says("new", "tiny")})
    assert "up, now uses the model `tiny` (was `small`)." in change.summary


def test_what_only_the_default_model_loses_is_said_to_stay_with_another():
    kept = {"rollout:call @exec": TEXT}
    (change,) = notes(kept | {"rollout:call @exec-signed-in": TEXT}, kept)
    assert change.summary.endswith("A model that Codex does not know still gets `call`.")


def test_a_new_required_field_of_an_experimental_type_is_only_risky():
    whole = {"schema:Params": Facts(experimental=True, flow="sent")}
    (change,) = notes(whole, whole | {"schema:Params.id": Facts(required=True, experimental=True, flow="sent")})
    assert (change.level, change.rule) == ("risky", "experimental-broke")


def test_an_error_that_has_gone_is_not_quoted_as_if_codex_still_said_it():
    broken = {"exit:a turn @exec": says("exit 1"), "warning:Error: no luck @exec": Facts()}
    working = {"exit:a turn @exec": says("exit 0")}
    assert "Codex says: “no luck”" in notes(working, broken)[0].summary
    assert not any("Codex says" in change.summary for change in notes(broken, working))


@pytest.mark.parametrize(("answer", "level"), [("error -32601", "info"), ("ok", "breaking")])
def test_a_method_that_was_never_implemented_cannot_break(answer, level):
    (change,) = notes({"method:a/b": Facts(), "call:a/b @app-server-methods": says(answer)}, {})
    assert (change.name, change.level) == ("method:a/b", level)


def test_a_flag_of_app_server_concerns_its_clients_first():
    kept = {"command:app-server": Facts()}
    (change,) = notes(kept | {"flag:app-server --listen": Facts()}, kept | {"flag:app-server --listen": ABSENT})
    assert change.audiences == [Audience.APP_SERVER, Audience.SCRIPTS]


def test_what_the_binary_cannot_do_alone_is_one_sentence():
    facts = [f"effect:the binary alone runs a command {mode} @package" for mode in ("here", "there")]
    (change,) = notes(dict.fromkeys(facts, says("yes")), dict.fromkeys(facts, says("no")))
    assert change.summary.endswith("its package, no longer runs a command here or there (seen with the default model).")


def test_what_the_older_schema_already_allowed_is_no_risk_in_a_reply():
    kept = {"schema:Skill.icon": Facts(types=("null", "string")), "schema:Item[plan]": Facts()}
    kept |= {"reply:a/b @app-server-methods": Facts()}
    after = {
        "reply:a/b icon @app-server-methods": kept["schema:Skill.icon"],
        "reply:a/b [plan] @app-server-methods": TEXT,
    }
    changes = notes(kept | {"reply:a/b icon @app-server-methods": TEXT}, kept | after)
    assert [change.rule for change in changes] == ["now-also", "now-also"]


def test_history_that_one_scenario_does_not_send_again_has_not_gone():
    kept = {"request:input[message].phase @exec-signed-in": TEXT}
    assert notes(kept | {"request:input[message].phase @terminal": TEXT}, kept) == []
    assert [change.level for change in notes(kept, {})] == ["breaking"]


def test_a_name_is_replaced_only_by_one_that_shows_in_the_same_scenario():
    (change,) = notes({"offered:one.ask @terminal": Facts()}, {"offered:other.ask @exec": Facts()})
    assert "in place of" not in change.summary
    assert change.remedy is None


def test_a_setting_that_one_record_had_shown_is_no_risk_in_another():
    context, applied = (f"rollout:{record} approval_policy @exec" for record in ("turn_context", "event_msg/applied"))
    before = {context: says("never", "on-request"), applied: says("never")}
    (known,), (new,) = (notes(before, before | {applied: says("never", value)}) for value in ("on-request", "other"))
    assert (known.level, new.level) == ("info", "risky")


def test_instructions_that_leave_the_request_are_one_entry():
    (change,) = notes({"request:instructions @exec": TEXT, "context:instructions @exec": says("sha256 0")}, {})
    assert change.name == "request:instructions"


def test_an_entry_does_not_name_its_own_place_as_another():
    before = {"rollout:compacted history @exec": Facts(types=("array",))}
    new = {"rollout:item/more_tools @exec": Facts(), "rollout:compacted history[more_tools] @exec": Facts()}
    before["rollout:compacted @exec"] = Facts()
    (change,) = notes(before, before | new)
    assert len(change.facts) == 2
    seen = "seen with `codex exec` and a model that Codex does not know, but others may be hit too"
    assert change.summary.startswith(f"A session file now has `item/more_tools` ({seen}). A reader ")


def test_a_field_that_moves_into_a_variant_is_not_said_to_be_gone():
    kept, sent = {"schema:Tool": Facts(note="thread/start", flow="sent")}, Facts(flow="sent")
    after = {"schema:Tool[function]": sent, "schema:Tool[function].name": sent}
    (change,) = notes(kept | {"schema:Tool.name": sent}, kept | after)
    assert "now has the variant `[function]`, and no longer has `name` as a field of its own" in change.summary


def test_a_requirement_that_only_the_schema_states_says_so():
    kept = {"schema:Tool": Facts(note="thread/start", flow="sent")}
    (change,) = notes(kept, kept | {"schema:Tool.type": Facts(flow="sent", required=True)})
    assert "now requires `type`, says the schema. A call without it was not tried." in change.summary


def test_the_fields_of_a_method_that_never_worked_cannot_break():
    kept = {"method:a/list": Facts(), "field:a/list result": Facts()}
    fields = {"field:a/list result.id": TEXT}
    levels = {
        answer: [change.level for change in notes(kept | call | fields, kept | call)]
        for answer in ("ok", "error -32601")
        if (call := {"call:a/list @app-server-methods": says(answer)})
    }
    assert levels == {"ok": ["breaking"], "error -32601": ["info"]}


def test_tools_that_change_differently_for_two_models_are_told_apart():
    before = {"offered:ask @exec": Facts(), "offered:functions.ask @exec-signed-in": Facts()}
    (change,) = notes(before, {"offered:user @exec": Facts(), "offered:user.ask @exec": Facts()})
    assert "does not know is now offered `user.ask` in place of `ask` (" in change.summary
    assert "The default model is no longer offered `functions.ask`" in change.summary


def test_a_walks_refused_call_is_not_said_of_the_whole_method():
    fact = "call:thread/update @app-server-methods"
    (change,) = notes({fact: says("ok")}, {fact: says("error -32600", note="give at least one field")})
    assert "refuses the params that we built from its schema for `thread/update`" in change.summary


def test_a_call_whose_notifications_could_not_be_told_apart_is_no_change():
    kept = {"call:thread/update @app-server-methods": says("ok")}
    followed = ("follows:thread/update", "follows:thread/update thread/updated")
    assert notes(kept | {f"{fact} @app-server-methods": Facts() for fact in followed}, kept) == []


def test_a_value_that_only_a_walk_saw_in_a_reply_is_not_risky():
    fact = "reply:thread/read status @app-server-methods"
    (change,) = notes({fact: says("completed")}, {fact: says("interrupted")})
    assert (change.level, "it may follow from an earlier call" in change.summary) == ("info", True)


def test_a_tool_that_moves_into_a_script_is_not_said_to_be_gone():
    script = {"offered:exec @exec": Facts(), "offered:exec calls.view_image @exec": Facts()}
    change, _ = notes({"offered:view_image @exec": Facts()}, script)
    assert "It can still call `view_image`, but from a script." in change.summary


def test_a_value_that_becomes_an_object_is_not_said_to_be_gone():
    before = {"schema:Decision": Facts(flow="sent", values=("denied", "ok"))}
    after = {"schema:Decision": Facts(flow="sent", values=("ok",)), "schema:Decision.denied": Facts(flow="sent")}
    assert "now has `denied` as the key of an object, and no longer as a string" in notes(before, after)[0].summary


def test_what_the_fake_models_own_script_passes_on_is_no_change():
    fact = "effect:an MCP result's text reaches the model"
    assert notes({f"{fact} @exec-signed-in": says("no")}, {f"{fact} @exec-signed-in": says("yes")}) == []
    assert notes({f"{fact} @exec": says("no")}, {f"{fact} @exec": says("yes")})


def test_one_warning_about_several_of_our_models_is_told_once():
    warnings = ("no metadata for fake-model", "warning: no metadata for project-model")
    kept = {"exit:a turn @exec": says("exit 0")}
    (change,) = notes(kept, kept | {f"warning:{text} @exec": Facts() for text in warnings})
    assert change.summary.startswith("Codex now warns “no metadata for MODEL” (seen with `codex exec`). That matters")


def test_a_list_that_fills_is_not_said_to_be_empty():
    kept = {"rollout:compacted messages @exec": Facts(types=("array",))}
    (change,) = notes(kept, kept | {"rollout:compacted messages[] @exec": Facts()})
    assert change.summary.startswith("A session file now has elements in `compacted messages`")


def test_a_request_of_the_server_is_not_worded_as_a_clients_call():
    (change,) = notes({"method:time/read": Facts(flow="received")}, {})
    assert change.summary.startswith("app-server no longer sends its client `time/read`.")


def test_another_spelling_in_a_joined_type_is_named():
    kept = {f"schema:{name}": Facts(note="turn/start", flow="received") for name in ("Input", "Item")}
    gone = dict.fromkeys(("schema:Input.audioUrl", "schema:Item.audio_url"), Facts(flow="received"))
    (change,) = notes(kept | gone, kept)
    assert change.summary.endswith("in app-server's type `Item`, where it is spelled `audio_url`.")


def test_a_new_field_beside_a_joined_loss_is_not_called_its_spelling():
    read = Facts(flow="received")
    kept = {f"schema:{name}": Facts(note="thread/list", flow="received") for name in ("Thread", "Params")}
    before = kept | {"schema:Thread.isPinned": read, "schema:Params.isPinned": read}
    (change,) = notes(before, kept | {"schema:Thread.section": read, "schema:Params.sectionId": read})
    assert "The same loss shows in" in change.summary
    assert "spelled" not in change.summary


def test_what_codex_only_sends_back_of_the_fake_models_call_is_no_change():
    kept = {"request:input[custom_tool_call] @exec": Facts()}
    assert notes(kept, kept | {"request:input[custom_tool_call].namespace @exec": Facts()}) == []


def test_a_field_that_a_recording_lacks_is_not_said_to_be_gone_under_every_setting():
    kept = {"rollout:turn_context @exec": Facts()}
    (change,) = notes(kept | {"rollout:turn_context personality @exec": Facts()}, kept)
    assert change.summary.endswith("A setting that we do not try may bring it back.")


@pytest.mark.parametrize(("older_params", "level"), [({}, "info"), ({"schema:LoginParams[key]": Facts()}, "risky")])
def test_a_variant_of_a_reply_troubles_nobody_who_could_not_ask_for_it(older_params, level):
    types = {"schema:LoginParams": Facts(flow="sent"), "schema:LoginResponse": Facts(flow="received")}
    variants = {"schema:LoginParams[key]": Facts(), "schema:LoginResponse[key]": Facts(flow="received")}
    (change,) = (
        one for one in notes(types | older_params, types | variants) if "schema:LoginResponse[key]" in one.items
    )
    assert change.level == level


def test_a_label_keeps_its_leading_slash():
    screen = {"screen:(idle) @terminal": Facts()}
    (change,) = notes(screen | {"screen:(idle) /model to change @terminal": Facts()}, screen)
    assert "“/model to change”" in change.summary


@pytest.mark.parametrize(
    ("name", "stream", "level"), [("(mcp list)", "stdout", "risky"), ("(mcp list, stderr)", "stderr", "info")]
)
def test_a_subcommand_that_prints_in_another_form(name, stream, level):
    (change,) = notes(*({f"printed:{name} @commands": says(form)} for form in ("json", "text")))
    assert change.level == level
    assert change.summary.startswith(f"`codex mcp list` now prints text on {stream}, where it printed JSON. ")


def test_a_feature_that_stays_on_when_it_is_turned_off_has_no_undo():
    before, after = Facts(stage="stable", default=False), Facts(stage="stable", default=True, note=IGNORED)
    (change,) = notes({"feature:fast": before}, {"feature:fast": after})
    assert (change.level, change.remedy) == ("risky", None)


@pytest.mark.parametrize(("stage", "level"), [("stable", "breaking"), ("under development", "risky")])
def test_a_feature_that_the_flags_refuse_is_graded_by_what_was_promised(stage, level):
    refused = Facts(rejected=True, note=REFUSED_AS_A_FLAG)
    (change,) = notes({"feature:fast": Facts(stage=stage, default=False)}, {"feature:fast": refused})
    assert change.level == level
    assert "`--enable` and `--disable` now refuse it" in change.summary


def test_a_field_that_becomes_optional_is_told_with_the_one_that_came_beside_it():
    image, text = {"schema:Image": Facts(flow="received")}, Facts(types=("string",), flow="received")
    before = image | {"schema:Image.url": Facts(types=("string",), flow="received", required=True)}
    (change,) = notes(before, image | {"schema:Image.url": text, "schema:Image.fileId": text})
    assert change.summary.startswith("app-server's type `Image` may now leave out `url`, and now has `fileId`. A ")


def test_a_walks_call_that_fails_for_want_of_a_removed_field_is_no_second_entry():
    method, call = {"method:thread/pin": Facts()}, "call:thread/pin @app-server-methods"
    before = method | {"field:thread/pin isPinned": Facts(), call: says("ok")}
    changes = notes(before, method | {call: says("error -32600", note="give at least one field")})
    assert [change.name for change in changes] == ["field:thread/pin isPinned"]


def test_a_place_that_shows_only_some_of_the_names_is_said_to_show_a_part():
    after = {"rollout:first_record @exec": Facts(), "rollout:second_record @exec": Facts()}
    (change,) = notes({}, after | {"hook:first_record @exec": Facts()})
    assert "Part of this shows in a hook's input." in change.summary


def test_a_field_that_was_ignored_and_is_now_refused_is_breaking():
    field, method = "field:turn/start profile", {"method:turn/start": Facts()}
    ignored, refused = (Facts(rejected=True, note=note) for note in (IGNORED, "it is no longer supported"))
    (change,) = notes(method | {field: ignored}, method | {field: refused})
    assert change.level == "breaking"
    assert change.summary.startswith("app-server's `turn/start` now refuses `profile`, which it ignored.")


def test_a_flag_that_left_two_commands_in_two_releases_has_an_entry_for_each():
    def release(at_the_top, in_exec):
        return {"command:exec": Facts(), "flag:--full-auto": at_the_top, "flag:exec --full-auto": in_exec}

    changes = notes(release(Facts(), Facts()), release(ABSENT, Facts()), release(ABSENT, ABSENT))
    assert {(change.name, change.release) for change in changes} == {
        ("flag:--full-auto", "0.2.0"),
        ("flag:exec --full-auto", "0.3.0"),
    }


@pytest.mark.parametrize(("line", "level"), [("“Logged off”", "risky"), ("“Nothing to do”", "info")])
def test_a_line_that_a_subcommand_no_longer_printed_is_risky_only_if_it_was_reworded(line, level):
    stream = {"printed:(logout) @commands": says("text")}
    old, new = (stream | {f"printed:(logout) {words} @commands": Facts()} for words in ("“Logged out”", line))
    assert {change.level for change in notes(old, new)} == {level}


@pytest.mark.parametrize(("used", "level"), [("ok", "risky"), ("fails", "info")])
def test_what_a_walk_first_meets_once_a_tool_takes_its_arguments_may_have_been_there_before(used, level):
    use, record = "use:spawn_agent @exec", "rollout:sub_agent @exec"
    changes = notes({use: says(used)}, {use: says("ok"), record: Facts()})
    assert {change.name: change.level for change in changes}["rollout:sub_agent"] == level


def broken_probes(**described):
    """The notes of a step in which each of these probes breaks."""
    matrix = matrix_of(dict.fromkeys(described, "pf"))
    for name, fields in described.items():
        matrix.probes[name] = replace(matrix.probes[name], **fields)
    return graded_changes(matrix, Surfaces(), diff(matrix, Surfaces(), *matrix.dates))


def test_probes_of_one_report_that_break_together_are_one_entry_led_by_the_gravest():
    one, other = ["a/b#1"], ["a/b#2"]
    changes = broken_probes(a={"upstream": one, "level": "risky"}, b={"upstream": one}, c={"upstream": other})
    assert [(change.level, change.items) for change in changes] == [
        ("breaking", ["probe:b", "probe:a"]),
        ("breaking", ["probe:c"]),
    ]


def test_a_probe_that_says_so_is_only_risky():
    assert [change.level for change in broken_probes(a={"level": "risky"})] == ["risky"]


def test_a_record_that_only_one_walk_shows_is_no_new_name_for_one_that_every_scenario_lost():
    before = {f"rollout:event/answer @{name}": Facts() for name in ("exec", "terminal", "commands")}
    assert all("Use" not in str(change.remedy) for change in notes(before, {"rollout:item/answer @commands": Facts()}))
    (renamed,) = notes(before, {name.replace("event/", "item/"): facts for name, facts in before.items()})
    assert renamed.remedy == "Use `item/answer`."


def test_a_new_default_that_shows_in_no_recording_passes_no_audiences_gate():
    before, after = ({"feature:fast": Facts(stage="stable", default=state)} for state in (False, True))
    (change,) = notes(before, after)
    assert change.audience == "config"
    assert {*Audience} - {*change.audiences} == {"packagers"}


@pytest.mark.parametrize(
    ("setting", "audiences"),
    [("exec, read-only", ["scripts", "app-server", "terminal"]), ("exec, read-only, untrusted project", ["scripts"])],
)
def test_what_a_sandbox_mode_stops_in_exec_concerns_the_other_front_ends_too(setting, audiences):
    fact = f"permission:{setting}: rm a @permissions"
    (change,) = notes({fact: says("ran")}, {fact: says("refused")})
    assert change.audiences == audiences


def declaring(plans, *variants):
    """A release whose schema has these values of `Plan` and variants of `Item`."""
    types = {"schema:Plan": Facts(values=plans, note="account/read", flow="received")}
    types |= {"schema:Item": Facts(note="item/started", flow="received"), "method:account/read": Facts()}
    return types | {f"schema:Item[{variant}]": Facts(flow="received") for variant in variants}


def test_the_new_values_in_a_schema_are_one_entry_that_names_each():
    (change,) = notes(declaring(("free",)), declaring(("free", "team"), "sleep"))
    assert (change.level, change.items) == ("risky", ["schema:Plan", "schema:Item[sleep]", "method:account/read"])
    assert change.summary.endswith("`Plan` gains `team` (in `account/read`). `Item` gains the variant `[sleep]`.")


def test_the_new_values_of_two_releases_are_two_entries():
    changes = notes(declaring(("free",)), declaring(("free", "team")), declaring(("free", "team"), "sleep"))
    assert {change.name: change.release for change in changes} == {
        "schema:Plan": "0.2.0",
        "schema:Item[sleep]": "0.3.0",
    }


def test_a_new_value_that_was_seen_to_be_sent_is_not_said_to_be_rare():
    reply, plan = "reply:account/read @app-server", "reply:account/read plan @app-server"
    before = declaring(("free",)) | {reply: Facts(), plan: says("free")}
    after = declaring(("free", "team"), "sleep") | {reply: Facts(), plan: says("free", "team")}
    is_rare = {change.name: "rarely or never" in change.summary for change in notes(before, after)}
    assert is_rare == {"schema:Plan": False, "schema:Item[sleep]": True}


@pytest.mark.parametrize(("message", "entries"), [("refused: it is locked", 1), ("it went wrong", 2)])
def test_probes_that_break_together_are_one_entry_if_they_quote_one_error(message, entries):
    matrix = matrix_of({"a": "pf", "b": "pf"}, text=message)
    assert len(graded_changes(matrix, Surfaces(), diff(matrix, Surfaces(), *matrix.dates))) == entries


@pytest.mark.parametrize(
    ("probe", "audiences"),
    [
        ({"area": "provider"}, ["gateways", "scripts", "terminal", "app-server"]),
        (
            {"area": "mcp", "behaviour": "In `exec`, a server starts."},
            ["hooks-mcp", "scripts", "terminal", "app-server"],
        ),
        ({"area": "exec", "about": ["feature:fast"]}, ["scripts", "config"]),
        ({"area": "resume", "audience": "scripts"}, ["scripts"]),
    ],
)
def test_a_probe_concerns_the_front_ends_that_share_what_it_tries(probe, audiences):
    (change,) = broken_probes(a=probe)
    assert change.audiences == audiences
    assert change.summary.endswith("Other front ends may be hit too.") == ("terminal" in audiences)


def switched_on(before, after):
    """The one entry of a step in which an experiment traced all that changed to a feature."""
    off, on = (Facts(stage="stable", default=state) for state in (False, True))
    undone = says("feature:fast", *(item.partition(" @")[0] for item in {*before, *after}))
    (change,) = notes(
        before | {"feature:fast": off}, after | {"feature:fast": on, "undo:features.fast = false": undone}
    )
    return change


def test_a_switch_concerns_whoever_meets_any_of_its_effects():
    assert switched_on({}, {"context:<tools> @exec": Facts()}).audiences == ["config", "gateways"]


def test_what_a_walk_merely_did_not_meet_is_not_called_the_result_of_a_switch():
    change = switched_on({"message:thread/closed @app-server-methods": Facts()}, {})
    assert change.summary == "The feature `fast` is now on by default."
    assert "message:thread/closed" in change.items


def test_the_undo_of_a_switch_that_leaves_a_process_running_says_to_stop_it():
    fact = "effect:a process outlives the terminal interface @terminal"
    assert "Stop any process" in switched_on({fact: says("no")}, {fact: says("yes")}).remedy


@pytest.mark.parametrize("was_on", [True, False])
def test_a_feature_that_was_off_and_is_now_always_on_is_a_new_default(was_on):
    (change,) = notes({"feature:fast": Facts(stage="stable", default=was_on)}, {"feature:fast": STUCK_ON})
    assert ("was off by default" in change.summary, "gateways" in change.audiences) == (not was_on, not was_on)


def test_a_tool_that_moves_into_a_namespace_is_to_be_looked_for_there():
    (change,) = notes({"offered:wait @exec": Facts()}, {"offered:functions.wait @exec": Facts()})
    assert change.remedy.endswith("look for `wait` in the namespace `functions`.")


@pytest.mark.parametrize(("scenarios", "is_said"), [(["exec-signed-in"], True), (["exec-signed-in", "exec"], False)])
def test_a_field_that_a_custom_provider_is_not_sent_says_so(scenarios, is_said):
    (change,) = notes({}, {f"request:extra @{scenario}": TEXT for scenario in scenarios})
    assert ("not with a custom one" in change.summary) == is_said


def test_a_subcommand_that_the_walk_gave_something_else_to_show_has_lost_nothing():
    def listing(variant, heading):
        places = ("(mcp list)", "(mcp list --json)", f"(mcp list --json) [{variant}]", f"(mcp list) “Name {heading}”")
        return {f"printed:{place} @commands": Facts() for place in places}

    changes = notes(listing("stdio", "Command"), listing("http", "Url"))
    assert {change.name: change.level for change in changes} == {
        "printed:(mcp list --json) [http]": "risky",
        "printed:(mcp list --json) [stdio]": "info",
    }


def test_a_retired_feature_is_told_with_what_its_new_state_did_on_the_older_release():
    before = {"feature:ids": Facts(stage="stable", default=False)}
    after = {"feature:ids": STUCK_ON, "request:id @exec": TEXT}
    after |= {"undo:features.ids = true on the release before": says("feature:ids", "request:id")}
    (change,) = notes(before, after)
    assert change.summary.startswith("The feature `ids` was off by default, and is now always on. As a result, ")
    assert (change.audiences, change.remedy) == (["gateways", "config"], None)


@pytest.mark.parametrize(("kept", "words"), [({"request:id @exec": TEXT}, "is still there"), ({}, "was not measured")])
def test_a_retired_feature_lives_on_only_if_what_it_brought_does(kept, words):
    on = {"feature:ids": Facts(stage="stable", default=True), "request:id @exec": TEXT}
    on |= {"undo:features.ids = false": says("feature:ids", "request:id")}
    changes = notes(on, {"feature:ids": Facts(rejected=True, note=IGNORED)} | kept)
    assert words in next(change.summary for change in changes if change.name == "feature:ids")


def test_a_feature_whose_only_effect_is_never_told_stays_untraced():
    change = switched_on({}, {"handling:a picture @app-server": says("shrinks")})
    assert "No recorded change was traced" in change.summary


def test_another_handling_is_risky_for_every_front_end_and_for_whoever_gets_the_request():
    fact = "handling:a picture @app-server-turns"
    (change,) = notes({fact: says("reaches the model whole")}, {fact: says("reaches the model in part")})
    assert change.summary == (
        "A picture now reaches the model in part (seen in app-server, signed in and with the default model)."
        " On the older release it reaches the model whole."
    )
    assert (change.level, change.audiences) == ("risky", ["terminal", "scripts", "app-server", "gateways"])


def test_a_warning_and_the_item_that_carries_it_are_one_entry():
    event = {"event:item.completed @exec": Facts(), "event:item.completed item @exec": Facts()}
    warned = {"event:item.completed item[error] @exec": Facts(), "warning:It is unknown @exec": Facts()}
    (change,) = notes(event, event | warned)
    assert "an item of type `error`" in change.summary
    assert "Codex says: “It is unknown”" in change.summary


def test_a_warning_about_a_new_hook_event_is_risky():
    """A hooks.json that is shared with another agent may have held the event while Codex still ignored it."""
    changes = notes({}, {"hook:Stop @hooks": Facts(), "warning:clamping Stop hook timeout @hooks": Facts()})
    assert [change.level for change in changes if change.name.startswith("warning:")] == ["risky"]


@pytest.mark.parametrize(
    ("fact", "who"),
    [
        ("request:extra", "A provider or gateway that refuses what it does not know"),
        ("rollout:usage", "A reader that refuses what it does not know"),
        ("endpoint:account, GET /new", "A proxy that passes only the routes that it knows"),
    ],
)
def test_something_new_is_told_with_whom_it_would_trouble(fact, who):
    (change,) = notes({}, {f"{fact} @exec": TEXT})
    assert change.level == "risky"
    assert who in change.summary


def test_a_route_that_takes_anothers_place_is_told_with_whom_it_would_trouble():
    (change,) = notes({"endpoint:account, GET /old @exec": Facts()}, {"endpoint:account, GET /new @exec": Facts()})
    assert "A proxy that passes only the routes that it knows" in change.summary


def traced_to_a_feature(before, after):
    off, on = ({"feature:fast": Facts(stage="stable", default=state)} for state in (False, True))
    undone = says("feature:fast", *(item.partition(" @")[0] for item in before))
    changes = notes(before | off, after | on | {"undo:features.fast = false": undone})
    return next(change for change in changes if change.name == "feature:fast")


def test_a_feature_quotes_what_a_slash_command_lost_with_what_took_its_place():
    gone, come = ("(/mode) Full", "(/init) (the mark •)"), ("(/mode) Free", "(/other) New")
    change = traced_to_a_feature(*({f"shows:{label} @terminal": Facts() for label in side} for side in (gone, come)))
    assert change.summary.endswith("the terminal's answer to `/mode` no longer shows “Full”, and now shows “Free”.")
    assert "terminal" in change.audiences


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_record_that_a_feature_takes_from_some_turns_is_said_to_stay_in_others(is_kept):
    kept = {"rollout:call @app-server": Facts()} if is_kept else {}
    change = traced_to_a_feature(kept | {"rollout:call @terminal": Facts()}, kept)
    assert ("Some other turns still have `call`." in change.summary) == is_kept


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_header_that_only_some_turns_lose_is_said_to_stay_in_others(is_kept):
    kept = {"header:x-turn @terminal": Facts()} if is_kept else {}
    (change,) = notes(kept | {"header:x-turn @exec": Facts(), "header:x-turn @app-server": Facts()}, kept)
    assert ("Some other turns still have `x-turn`." in change.summary) == is_kept


def test_a_size_that_moved_in_two_ways_is_not_put_down_to_a_feature():
    def sizes(*numbers):
        return {f"size:a request @{at}": Facts(size=size) for at, size in zip(SCENARIOS, numbers, strict=False)}

    assert "from 100 to 200" in traced_to_a_feature(sizes(100), sizes(200)).summary
    assert "No recorded change was traced" in traced_to_a_feature(sizes(100, 500), sizes(200, 300)).summary


@pytest.mark.parametrize(("answer", "level"), [("error -32601", "info"), ("ok", "breaking")])
def test_nor_can_a_type_that_only_an_unimplemented_method_used(answer, level):
    kept = {"schema:Setup": Facts(flow="sent", note="a/b"), "call:a/b @app-server-methods": says(answer)}
    (change,) = notes(kept | {"schema:Setup.kind": Facts(flow="sent")}, kept | {"schema:Setup.kind": ABSENT})
    assert change.level == level


def test_a_request_for_a_title_is_not_called_a_new_route():
    (change,) = notes({}, {"endpoint:model, a title @terminal": Facts()})
    assert change.summary.endswith("A gateway sees one more request, on the same route as a turn's.")


@pytest.mark.parametrize("has_the_key", [True, False])
def test_a_retired_feature_names_a_key_that_outlives_it(has_the_key):
    key = {"config:tone": TEXT} if has_the_key else {}
    before = {"feature:tone": Facts(stage="stable", default=True), "rollout:tone @exec": TEXT}
    after = {"feature:tone": Facts(rejected=True, note=IGNORED)}
    after |= {"undo:features.tone = false on the release before": says("feature:tone", "rollout:tone")}
    (change,) = notes(before | key, after | key)
    assert ("without the key `tone`" in change.summary) == has_the_key


def test_a_feature_that_stops_codex_says_what_was_tried():
    refused = Facts(rejected=True, note="fast is no longer supported")
    (change,) = notes({"feature:fast": Facts(stage="stable", default=False)}, {"feature:fast": refused})
    assert "`-c features.NAME=…` now stops Codex. config.toml was not tried." in change.summary


@pytest.mark.parametrize(("had_both", "words"), [(True, "merged into `quick`"), (False, "the name still works")])
def test_a_name_that_now_sets_an_older_feature_is_merged_into_it(had_both, words):
    listed = Facts(stage="stable", default=False)
    before = {"feature:fast": listed} | ({"feature:quick": listed} if had_both else {})
    after = {"feature:fast": Facts(hidden=True, note="it sets `quick`"), "feature:quick": listed}
    assert any(words in change.summary for change in notes(before, after))


def test_the_brief_of_a_switch_has_a_grave_effect_for_each_audience():
    many = {f"rollout:record_{letter} field_{letter} @exec": TEXT for letter in "abcdef"}
    records = {f"rollout:record_{letter} @exec": Facts() for letter in "abcdef"}
    screen = {"screen:(idle) @terminal": Facts()}
    change = traced_to_a_feature(records | many | screen | {"screen:(idle) Ready @terminal": Facts()}, records | screen)
    assert "no longer shows “Ready”. It brings 2 smaller changes too." in change.brief


@pytest.mark.parametrize(("audience", "is_a_gap"), [("app-server", True), ("packagers", False)])
def test_a_scenario_that_was_not_compared_is_a_gap_for_whoever_its_changes_would_go_to(audience, is_a_gap):
    facts = {"effect:`app-server --listen` takes a handshake @terminal": says("yes")}
    matrix, surfaces = stored(facts, facts, revisions="ab")
    coverage = Coverage.of(matrix, surfaces, diff(matrix, surfaces, *matrix.dates), [Audience(audience)])
    assert ("@terminal" in coverage.missing) == is_a_gap


@pytest.mark.parametrize(("audience", "is_a_gap"), [("packagers", True), ("scripts", False)])
def test_a_platform_that_the_registry_no_longer_lists_is_a_gap_for_packagers(audience, is_a_gap):
    linux, windows = (f"platform:{name}-x64 @exec" for name in ("linux", "win32"))
    matrix, surfaces = stored({linux: Facts(), windows: Facts()}, {})
    old, new = matrix.dates
    surfaces.record(new, {"all": Reading(kinds=SCOPES, basis="b", revision="a", unknown=(windows,))}, {linux: Facts()})
    coverage = Coverage.of(matrix, surfaces, diff(matrix, surfaces, old, new), [Audience(audience)])
    assert (windows in coverage.missing) == is_a_gap
