import json

from matrix import Codex, Model, control, observe, probe, reply, unsupported


@probe(kind="change", upstream=["openai/codex#17539"], fails_on="0.79.0", passes_on="0.77.0")
def test_resume_usage_is_per_turn(codex: Codex, model: Model) -> None:
    """The `turn.completed` event of a resumed session reports that turn's tokens, not the session's total."""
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
    kind="bug",
    upstream=["openai/codex#22998"],
    symptoms=["unexpected argument '--output-schema' found"],
    workaround="Put `--output-schema` before `resume`.",
    fails_on="0.131.0",
    passes_on="0.132.0",
)
def test_resume_accepts_output_schema(codex: Codex, model: Model, workaround: bool) -> None:
    """`--output-schema` after `resume ID` reaches the model."""
    schema = {"type": "object", "description": "schema-marker", "properties": {}}
    flag = ["--output-schema", codex.outside.write("schema.json", json.dumps(schema))]
    codex.exec(*flag, "plain")
    control("schema-marker" in model.last, "plain exec sends the schema")
    session = codex.session("first")

    run = session.try_resume("second", flags=flag) if workaround else session.try_resume(*flag, "second")

    assert not run.usage_error, f"resume refused the flag: {run.usage_error}"
    control(session.continued_by(run), "the history was resumed")
    assert "schema-marker" in model.last, "the schema did not reach the model"


@probe(kind="change", upstream=["openai/codex#11805"], fails_on="0.100.0", passes_on="0.99.0")
def test_compaction_honours_explicit_limit(codex: Codex, model: Model) -> None:
    """A session is not compacted below its `model_auto_compact_token_limit`, even close to the window."""

    def compacts(limit: int) -> bool:
        codex.configure(model_context_window=100_000, model_auto_compact_token_limit=limit)
        model.script(reply.say("A long answer.", input_tokens=93_000))
        session = codex.session("opening-prompt")
        resumed = session.try_resume("later-prompt").check()
        control("opening-prompt" in model.last and "later-prompt" in model.last, "the session was resumed")
        # Compacting is a request of its own, beside one for each turn.
        return len(session.first.requests + resumed.requests) > 2

    if not compacts(50_000):
        unsupported("it does not compact a resumed session even far above the limit, so there is no limit to honour")
    assert not compacts(99_000), "93,000 tokens were compacted under a limit of 99,000"
