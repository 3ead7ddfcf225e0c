import time

from matrix import Codex, Model, Request, control, probe, reply


def requests_after(first: reply.Reply, codex: Codex, model: Model) -> int:
    """How many requests one turn takes when the first is answered with `first` and any other succeeds."""
    codex.configure_provider(request_max_retries=2, stream_max_retries=2)
    model.script(first)
    run = codex.try_exec("hello")
    control(run.requests, "the model is asked")
    return len(run.requests)


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#30471"],
    symptoms=["exceeded retry limit, last status: 429 Too Many Requests"],
    keywords="rate limit wait is ignored, gives up at once, tried only once, Azure, throttled",
    fails_on="0.160.1",
    passes_on="0.161.0",
    explained={
        "0.64.0": "The request is still retried, but before the time in `Retry-After` has passed.",
        "0.80.0": "An HTTP 429 is no longer retried at all, with or without the header.",
        "0.161.0": "It waits and retries, also with `api_key_model_discovery` switched back off.",
    },
)
def test_provider_retries_429_with_retry_after(codex: Codex, model: Model) -> None:
    """In `exec`, a custom provider's HTTP 429 with `Retry-After: 3` and no error code or type is retried, and no sooner
    than 3 s later.

    Releases that pass do not retry an `insufficient_quota` error, as tried on 0.63.0, 0.161.0 and 0.177.3. A
    `Retry-After` that is a date is ignored by 0.63.0, and obeyed by the other two. Both of the provider's retry limits
    are set to 2.
    """
    control(requests_after(reply.http_error(500), codex, model) == 2, "an HTTP 500 is retried")
    asked_at = []

    def timed(answer: reply.Reply) -> reply.Reply:
        def respond(request: Request) -> reply.Response:
            asked_at.append(time.monotonic())
            return answer(request)

        return respond

    model.script(timed(reply.http_error(429, headers={"Retry-After": "3"})), timed(reply.say("Done.")))
    run = codex.try_exec("hello")

    control(run.requests, "the model is asked")
    assert len(run.requests) > 1, "an HTTP 429 with Retry-After was not retried"
    waited_3_seconds = asked_at[1] - asked_at[0] >= 3
    assert waited_3_seconds, "an HTTP 429 was retried sooner than its Retry-After allows"


@probe(
    kind="change",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#30471"],
    symptoms=["exceeded retry limit, last status: 429 Too Many Requests"],
    keywords="one rate limit kills the turn, no backoff, request_max_retries ignored",
    fails_on="0.80.0",
    passes_on="0.79.0",
)
def test_provider_retries_bare_429(codex: Codex, model: Model) -> None:
    """In `exec`, a custom provider's HTTP 429 without `Retry-After`, and with no error code or type, is retried, as an
    HTTP 500 is.

    An error of the type `usage_limit_reached` is not retried even by 0.63.0, which passes this. Both of the provider's
    retry limits are set to 2.
    """
    control(requests_after(reply.http_error(500), codex, model) == 2, "an HTTP 500 is retried")

    assert requests_after(reply.http_error(429), codex, model) > 1, "an HTTP 429 was not retried"


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#38831"],
    symptoms=["stream disconnected before completion: Incomplete response returned, reason: max_output_tokens"],
    keywords="truncated answer is sent again and again, output limit, length, billed repeatedly, reconnect loop",
    fails_on="0.162.1",
    passes_on="0.163.0",
    explained={
        "0.163.0": (
            "The turn fails at once with exit status 1, also with the three features that are newly on by "
            "default switched off. `unified_exec_zsh_fork` is removed and cannot be switched back on."
        ),
    },
)
def test_provider_incomplete_not_retried(codex: Codex, model: Model) -> None:
    """In `exec`, a response that stops at `max_output_tokens` is not requested again.

    Both of the provider's retry limits are set to 2.
    """
    control(requests_after(reply.cut(), codex, model) == 2, "a cut stream is retried")

    asked = requests_after(reply.incomplete("max_output_tokens"), codex, model)

    assert asked == 1, f"an incomplete response cost {asked} requests, expected 1"


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#37141"],
    symptoms=["failed to parse ResponseCompleted: missing field `reasoning_tokens`"],
    keywords="third-party or local model keeps reconnecting, token counts missing, parse error at the end",
    fails_on="0.158.0",
    passes_on="0.1.2505291658",
    tolerates=["output_tokens_details"],
    explained={
        "0.8.0": ("Codex begins to read the usage report. Earlier releases pass because they ignore it."),
    },
)
def test_provider_tolerates_partial_usage(codex: Codex, model: Model) -> None:
    """In `exec`, a turn whose usage report has empty `output_tokens_details` succeeds, with no second request.

    Both of the provider's retry limits are set to 2.
    """
    codex.configure_provider(request_max_retries=2, stream_max_retries=2)
    normal = codex.exec("hello")
    control(len(normal.requests) == 1, "a full usage report takes one request")

    model.script(reply.say("Done.", output_tokens_details={}))
    run = codex.try_exec("hello")

    control(run.requests, "the model is asked")
    asked = len(run.requests)
    cause = (
        f"a partial usage report cost {asked} requests, expected 1" if asked > 1 else f"the turn failed: {run.error}"
    )
    assert asked == 1 and run.exit_code == 0 and "reasoning_tokens" not in run.error, cause
