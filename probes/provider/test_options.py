from matrix import Codex, Model, control, probe, unsupported


@probe(
    kind="bug",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#43353"],
    symptoms=["failed to connect to websocket: HTTP error: 426 Upgrade Required"],
    fails_on="0.165.0",
    passes_on="0.166.0",
)
def test_provider_websocket_fallback_is_quiet(codex: Codex, model: Model) -> None:
    """When the server answers a WebSocket with HTTP 426, the turn goes on over HTTP and no ERROR is logged about it."""
    model.websocket = False
    run = codex.exec("hello")
    if not any("upgrade" in exchange.headers for exchange in model.exchanges):
        unsupported("it does not try a WebSocket")
    logged = any("ERROR" in line and "websocket" in line.lower() for line in run.stderr.splitlines())
    assert not logged, "an ERROR about the WebSocket was logged, though the turn succeeded"


@probe(kind="bug", only_in=["custom"], fails_on="0.144.6", passes_on="0.145.0")
def test_provider_receives_reasoning_effort(codex: Codex, model: Model) -> None:
    """`model_reasoning_effort` reaches the request for a model that Codex does not know."""
    codex.require("config:model_reasoning_effort")

    def effort_sent_for(name: str) -> str | None:
        codex.exec("--model", name, "hello")
        return (model.last.body.get("reasoning") or {}).get("effort")

    codex.configure(model_reasoning_effort="low")
    control(
        any(effort_sent_for(known) == "low" for known in ("gpt-5.5", "o3", "gpt-5.6-sol")),
        "it is sent for a known model",
    )
    effort = effort_sent_for("fake-model")
    assert effort == "low", "the reasoning effort was left out of the request"
