from matrix import Codex, Model, Recorders, control, met_the_bug, probe, reply


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#31376"],
    keywords="hangs for ever on a stalled request, stuck on thinking or working, no response, timeout never fires",
    fails_on="0.158.0",
    slow=True,
)
def test_provider_times_out_waiting_for_headers(codex: Codex, model: Model) -> None:
    """In `exec`, a custom provider's `stream_idle_timeout_ms` also ends an HTTP request to a server that sends no
    headers.

    Before 0.8.0 the timeout is the variable `OPENAI_STREAM_IDLE_TIMEOUT_MS`.
    """
    if codex.has("string:OPENAI_STREAM_IDLE_TIMEOUT_MS"):
        codex.env.update(OPENAI_REQUEST_MAX_RETRIES="0", OPENAI_STREAM_MAX_RETRIES="0")
        codex.env["OPENAI_STREAM_IDLE_TIMEOUT_MS"] = "300"
    else:
        codex.require("config:model_providers.fake.stream_idle_timeout_ms")
    codex.configure_provider(stream_idle_timeout_ms=300, request_max_retries=0, stream_max_retries=0)

    def gives_up(stall: reply.Reply) -> bool:
        model.script(stall)
        number = len(model.requests) + 1
        codex.start_exec("hello")
        request = model.wait_for_request(number)
        return codex.eventually(lambda: request.abandoned, "Codex to hang up")

    control(gives_up(reply.stall()), "silence after the headers ends the request")
    assert gives_up(reply.stall(before_headers=True)), "it waits for headers far beyond the idle timeout"


@probe(
    kind="change",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#40435"],
    symptoms=["Reconnecting... waiting for network"],
    keywords="keeps reconnecting for ever, endless retries, server down, offline, unreachable, wrong base URL",
    workaround="Set `features.unbounded_connection_retries = false`.",
    fails_on="0.148.0",
    passes_on="0.147.0",
    slow=True,
    explained={
        "0.21.0": (
            "Earlier releases keep running after an HTTP 500 too. From here the run ends, though at first "
            "with exit status 0."
        ),
        "0.148.0": (
            "The verdict follows the new feature `unbounded_connection_retries`, which is on by default. With "
            "it off, the run ends."
        ),
    },
)
def test_provider_refused_connection_exits(codex: Codex, model: Model, record: Recorders, workaround: bool) -> None:
    """In `exec`, a custom provider's refused HTTP connection ends the run once the retries are used up.

    Both limits on retries are set to 0, so that the run need not wait for them.
    """
    if codex.has("string:OPENAI_REQUEST_MAX_RETRIES"):  # the limits were variables before they were keys
        codex.env.update(OPENAI_REQUEST_MAX_RETRIES="0", OPENAI_STREAM_MAX_RETRIES="0")
    else:
        codex.require("config:model_providers.fake.request_max_retries")
    codex.configure_provider(request_max_retries=0, stream_max_retries=0)
    normal = codex.exec("hello")
    model.script(reply.http_error(500))
    server_error = codex.start_exec("hello")
    ends_on_errors = server_error.exits(like=normal)
    control(len(server_error.requests) == 1, "an HTTP 500 is not retried")

    codex.configure_provider(base_url=f"http://127.0.0.1:{record.closed_port()}/v1")
    if workaround:
        met_the_bug(not codex.start_exec("hello").exits(like=normal))
        codex.configure(features={"unbounded_connection_retries": False})
    run = codex.start_exec("hello")

    cause = (
        "for a server that refuses connections" if ends_on_errors else "after a refused connection, as after any error"
    )
    assert run.exits(like=normal), f"exec keeps waiting {cause}"
