import json

from matrix import Codex, Model, control, observe, probe, reply, unsupported


@probe(
    kind="change",
    audience="scripts",
    upstream=["openai/codex#17539"],
    keywords="token counts are cumulative, keep growing, overcounted, cost or billing too high, SDK",
    fails_on="0.79.0",
    passes_on="0.77.0",
    explained={
        "0.79.0": (
            "`exec resume` gains its own `--json` here, but the probe puts the flag before `resume`, "
            "where both sides take it. The verdict is the same with `undo` on."
        ),
    },
)
def test_resume_usage_is_per_turn(codex: Codex, model: Model) -> None:
    """The `turn.completed` event of `exec --json resume ID` reports that turn's tokens, not the session's total."""
    model.script(reply.say("One.", input_tokens=1000), reply.say("Two.", input_tokens=30))
    session = codex.session("--json", "first")
    if not session.first.events("turn.completed") and '"msg":' in session.first.stdout:
        unsupported("`exec --json` prints the older `msg` events, without `turn.completed`")
    control(
        session.first.events("turn.completed")[0]["usage"]["input_tokens"] == 1000,
        "the first turn reports 1000",
    )

    (completed,) = session.resume("second", flags=["--json"]).events("turn.completed")

    reported = completed["usage"]["input_tokens"]
    observe(input_tokens=reported)
    assert reported == 30, f"the resumed turn reported {reported} input tokens, expected 30"


@probe(
    kind="contract",
    audience="scripts",
    upstream=["openai/codex#22998"],
    symptoms=["unexpected argument '--output-schema' found"],
    keywords="structured JSON output on a follow-up or continued session",
    passes_on="0.132.0",
    faults={
        "Codex ignores the flag.": "ignore --output-schema 1",
    },
)
def test_resume_accepts_output_schema(codex: Codex, model: Model) -> None:
    """In `exec`, the schema of an `--output-schema` that stands after `resume ID` reaches the model.

    `exec resume` has the flag from 0.132.0. From 0.42.0 to 0.131.0, put it before `resume`.
    """
    codex.require("exec resume --output-schema")
    schema = {"type": "object", "description": "schema-marker", "properties": {}}
    flag = ["--output-schema", codex.outside.write("schema.json", json.dumps(schema))]
    session = codex.session("first")

    session.resume(*flag, "second")

    copies = model.last.count("schema-marker")
    assert copies > 0, "the schema did not reach the model"


@probe(
    kind="change",
    upstream=["openai/codex#11805"],
    keywords="compacts or summarizes too early, threshold ignored, clamped to 90%",
    fails_on="0.100.0",
    passes_on="0.99.0",
    explained={
        "0.100.0": ("With a window of 100,000 tokens and a limit of 99,000, it compacts at 91,000 and not at 89,000."),
        "0.34.0": (
            "Up to here the limit is ignored, and Codex does not compact by itself. The keys that go as "
            "it comes are about resuming and signing in."
        ),
    },
)
def test_compaction_honours_explicit_limit(codex: Codex, model: Model) -> None:
    """In `exec`, a running session of 93,000 tokens is not compacted under a `model_auto_compact_token_limit` of
    99,000, in a context window of 100,000.
    """
    codex.require("config:model_auto_compact_token_limit")

    def compacts(limit: int) -> bool:
        codex.configure(model_context_window=100_000, model_auto_compact_token_limit=limit)
        # Any tool call, even a refused one, makes the turn go on, and so gives Codex a moment to compact.
        call = {"type": "function_call", "name": "no_such_tool", "arguments": "{}", "call_id": "call_1"}
        model.script(reply.items(call, input_tokens=93_000))
        requests = codex.exec("go").requests
        control(len(requests) > 1, "the turn goes on after 93,000 tokens")
        # Compacting has a route of its own, or sends something after the tool's result.
        second = requests[1]
        return second.exchange.route.endswith("/compact") or second.input[-1]["type"] != "function_call_output"

    control(compacts(50_000), "93,000 tokens are compacted under a limit of 50,000")

    compacted_below_limit = compacts(99_000)

    assert not compacted_below_limit, "93,000 tokens were compacted under a limit of 99,000"
