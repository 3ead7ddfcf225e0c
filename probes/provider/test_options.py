from matrix import Codex, Model, control, met_the_bug, probe


@probe(
    kind="bug",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#43353"],
    symptoms=[
        "failed to connect to websocket: HTTP error: 426 Upgrade Required",
        "failed to connect to Responses WebSocket",
    ],
    fails_on="0.153.4",
    explained={
        "0.87.0": "The feature `tui2`, which goes next, is no earlier name for `responses_websockets`.",
        "0.166.0": ("The line is reworded and no longer names the 426, but it is still logged as an ERROR."),
        "0.93.0": "Codex begins to fall back to HTTP. Before this, the refused WebSocket ends the turn.",
    },
)
def test_provider_websocket_fallback_is_quiet(codex: Codex, model: Model) -> None:
    """In a signed-in `exec` with WebSockets on for the built-in provider, when the server answers a WebSocket with HTTP
    426, the turn goes on over HTTP and no ERROR about it is logged to stderr.

    WebSockets are on by default from 0.116.0. Before that, the probe turns on the feature `responses_websockets`.
    0.87.0 has them only for a custom provider with `wire_api = "responses_websocket"`, which does not fall back.
    """

    def tried_a_websocket() -> bool:
        return any("upgrade" in exchange.headers for exchange in model.exchanges)

    model.websocket = False
    run = codex.try_exec("hello")
    if not tried_a_websocket():
        run.check()
        codex.require("feature:responses_websockets")
        codex.configure(features={"responses_websockets": True})
        run = codex.try_exec("hello")
    control(tried_a_websocket(), "it tries a WebSocket")
    assert run.requests and run.exit_code == 0, "the turn did not go on over HTTP"
    errors = [line.partition("ERROR ")[2] for line in run.stderr.splitlines()]
    logged = sorted({error.partition(", url:")[0] for error in errors if "websocket" in error.lower()})
    assert not logged, "an ERROR about the WebSocket was logged, though the turn succeeded"


@probe(
    kind="bug",
    only_in=["custom"],
    upstream=["zhukunpenglinyutong/jetbrains-cc-gui#1377"],
    workaround="Set `model_supports_reasoning_summaries = true`.",
    fails_on="0.144.6",
    passes_on="0.145.0",
)
def test_provider_receives_reasoning_effort(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec`, `model_reasoning_effort` reaches the request for a model that Codex does not know.

    The releases that fail do so by design: they take an unknown model for one that cannot reason. A name that begins
    with a known model's name counts as known.
    """
    codex.require("config:model_reasoning_effort")

    def effort_sent_for(name: str) -> str | None:
        codex.exec("--model", name, "hello")
        return (model.last.body.get("reasoning") or {}).get("effort")

    codex.configure(model_reasoning_effort="low")
    control(
        any(effort_sent_for(known) == "low" for known in ("gpt-5.5", "gpt-5.2", "o3", "gpt-5.6-sol")),
        "it is sent for a known model",
    )
    if workaround:
        met_the_bug(effort_sent_for("fake-model") != "low")
        codex.configure(model_supports_reasoning_summaries=True)
    effort = effort_sent_for("fake-model")
    assert effort == "low", "the reasoning effort was left out of the request"
