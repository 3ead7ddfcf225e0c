from matrix import Codex, Model, control, probe, reply


def requests_after(first: reply.Reply, codex: Codex, model: Model) -> int:
    """How many requests one turn takes when the first is answered with `first` and any other succeeds."""
    codex.configure_provider(request_max_retries=2, stream_max_retries=2)
    model.script(first)
    run = codex.try_exec("hello")
    control(run.requests, "the model is asked")
    return len(run.requests)


@probe(
    kind="bug",
    upstream=["openai/codex#30471"],
    symptoms=["exceeded retry limit, last status: 429 Too Many Requests"],
    fails_on="0.160.1",
    passes_on="0.161.0",
)
def test_provider_retries_429_with_retry_after(codex: Codex, model: Model) -> None:
    """An HTTP 429 with `Retry-After` is retried when retries are configured."""
    control(requests_after(reply.http_error(500), codex, model) == 2, "an HTTP 500 is retried")

    asked = requests_after(reply.http_error(429, headers={"Retry-After": "1"}), codex, model)

    assert asked > 1, "an HTTP 429 with Retry-After was not retried"


@probe(
    kind="change",
    upstream=["openai/codex#30471"],
    symptoms=["exceeded retry limit, last status: 429 Too Many Requests"],
    fails_on="0.80.0",
    passes_on="0.79.0",
)
def test_provider_retries_bare_429(codex: Codex, model: Model) -> None:
    """An HTTP 429 without `Retry-After` is retried when retries are configured."""
    control(requests_after(reply.http_error(500), codex, model) == 2, "an HTTP 500 is retried")

    assert requests_after(reply.http_error(429), codex, model) > 1, "an HTTP 429 was not retried"


@probe(
    kind="bug",
    upstream=["openai/codex#38831"],
    symptoms=["Incomplete response returned, reason: max_output_tokens"],
    fails_on="0.162.1",
    passes_on="0.163.0",
)
def test_provider_incomplete_not_retried(codex: Codex, model: Model) -> None:
    """A response that stops at `max_output_tokens` is not requested again."""
    control(requests_after(reply.cut(), codex, model) == 2, "a cut stream is retried")

    asked = requests_after(reply.incomplete("max_output_tokens"), codex, model)

    assert asked == 1, f"an incomplete response cost {asked} requests, expected 1"


@probe(
    kind="bug",
    upstream=["openai/codex#37141"],
    symptoms=["failed to parse ResponseCompleted: missing field `reasoning_tokens`"],
    fails_on="0.158.0",
)
def test_provider_tolerates_partial_usage(codex: Codex, model: Model) -> None:
    """A usage report with empty `output_tokens_details` costs no second request."""
    control(requests_after(reply.say("Done."), codex, model) == 1, "a full usage report takes one request")

    asked = requests_after(reply.say("Done.", output_tokens_details={}), codex, model)

    assert asked == 1, f"a partial usage report cost {asked} requests, expected 1"
