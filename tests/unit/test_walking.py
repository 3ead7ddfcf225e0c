"""What the walks make of a release's declarations: values that fit, an order, and facts from a schema or a screen."""

import jsonschema

from matrix.harness.drivers.protocol_schema import declared
from matrix.harness.drivers.protocol_types import type_items
from matrix.harness.fakes.declarations import script_tools
from matrix.harness.recording import order
from matrix.harness.recording.samples import Samples
from matrix.harness.recording.screens import labels

STRING, ID = {"type": "string"}, {"type": "object", "properties": {"id": {"type": "string"}}}


def bundle(methods, **types):
    """`methods` has the name of each method's type of params. A type's name may start with `v2_`."""
    requests = [
        {"properties": {"method": {"enum": [name]}, "params": {"$ref": f"#/definitions/{params}"} if params else {}}}
        for name, params in methods.items()
    ]
    nothing = {"properties": {"method": {"enum": ["nothing"]}}}
    unions = dict.fromkeys(("ServerRequest", "ClientNotification", "ServerNotification"), nothing)
    newer = {name.removeprefix("v2_"): types.pop(name) for name in list(types) if name.startswith("v2_")}
    return {"definitions": {"ClientRequest": {"oneOf": requests}, **unions, **types, "v2": newer}}


def test_a_sample_fits_its_schema_and_takes_real_ids():
    fields = {"expectedTurnId": STRING, "project_ids": {"type": "array", "items": STRING}, "mode": {"enum": ["a"]}}
    schema = {"type": "object", "properties": fields | {"note": STRING}, "required": list(fields)}
    samples = Samples({"turn id": ("turn-1",)})
    samples.learn({"project": {"id": "project-1"}})
    first, *others = samples.attempts(schema)
    assert first == {"expectedTurnId": "turn-1", "project_ids": ["project-1"], "mode": "a"}
    assert "note" in others[-1]
    for attempt in others:
        jsonschema.validate(attempt, schema)


def test_a_thing_is_made_before_it_is_used_and_removed_after():
    names = ["account/logout", "project/delete", "thread/unarchive", "thread/archive", "project/read", "project/create"]
    assert sorted(names, key=order.phase)[:4] == [
        "project/create",
        "project/read",
        "thread/archive",
        "thread/unarchive",
    ]


def test_a_scripts_tools_are_read_from_their_typescript():
    text = """declare const tools: { plan(args: {
      // The steps
      steps: Array<{ state: "open" | "done"; }>;
      limit?: number | null;
    }): Promise<unknown>; };"""
    (schema,) = script_tools(text).values()
    assert Samples({}).of(schema) == {"steps": [{"state": "open"}]}
    assert schema["properties"]["limit"] == {"anyOf": [{"type": "number"}, {"type": "null"}]}


def test_a_reply_is_found_by_its_words_where_no_params_name_it():
    schema = bundle({"account/logout": "", "server/other": ""}, LogoutAccountResponse=ID, GetLimitsResponse=ID)
    replies = {message.name: message.reply.rpartition("/")[2] for message in declared(schema)}
    assert (replies["account/logout"], replies["server/other"]) == ("LogoutAccountResponse", "")


def test_a_field_that_moves_behind_a_reference_is_still_there():
    union = {"anyOf": [{"$ref": "#/definitions/Inner"}], "oneOf": [{"required": ["id"], "title": "With"}]}
    assert "schema:P.id" in type_items(bundle({"a": "P"}, P=union, Inner=ID))


def test_two_protocols_types_of_one_name_stay_apart():
    items = type_items(bundle({"old": "P", "new": "v2/P"}, P={"enum": ["old"]}, v2_P={"enum": ["new"]}))
    assert (items["schema:P"].values, items["schema:v1/P"].values) == (("new",), ("old",))


def test_elements_values_defaults_and_closed_objects_are_facts():
    fields = {
        "list": {"type": "array", "items": STRING},
        "map": {"type": "object", "additionalProperties": {"type": "integer"}},
        "flag": {"type": "boolean", "default": True},
    }
    items = type_items(bundle({"a": "P"}, P={"type": "object", "properties": fields, "additionalProperties": False}))
    assert (items["schema:P.list[]"].types, items["schema:P.map.*"].types) == (("string",), ("integer",))
    assert (items["schema:P.flag"].default_value, items["schema:P"].closed) == ("true", True)


def test_a_screen_keeps_its_fixed_words_and_nothing_that_varies():
    screen = "│ >_ Codex (v0.1.2) │\n\n  Tip: one of\n  many\n\n› 1. Yes, go on\n  gpt-6.1 high · 3 seconds ago"  # noqa: RUF001
    assert set(labels(screen)) == {">_ Codex (N)", "(the mark ›)", "1. Yes, go on", "MODEL high"}  # noqa: RUF001
