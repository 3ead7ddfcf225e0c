from matrix import Codex, Model, RpcError, ServerExited, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#39012"],
    workaround="Put every `-c` on the same side of `exec`.",
    fails_on="0.163.0",
    passes_on="0.164.0",
)
def test_config_overrides_merge_across_subcommand(codex: Codex, model: Model, workaround: bool) -> None:
    """A `-c` before `exec` still applies when another `-c` follows `exec`."""
    first, second = ["-c", "model=chosen-model"], ["-c", "hide_agent_reasoning=true"]
    codex.exec("hello", before=first)
    control(model.last.body["model"] == "chosen-model", "the first -c applies on its own")

    if workaround:
        codex.exec(*first, *second, "hello")
    else:
        codex.exec(*second, "hello", before=first)

    assert model.last.body["model"] == "chosen-model", "the -c before `exec` was dropped"


@probe(
    kind="bug",
    upstream=["openai/codex#34261"],
    workaround="Override the enclosing table with an inline table, and quote the key inside it.",
    fails_on="0.64.0",
    passes_on="0.63.0",
)
def test_config_quoted_key_applies(codex: Codex, model: Model, workaround: bool) -> None:
    """A `-c` key with a quoted segment applies, or is refused."""
    headers = "model_providers.fake.http_headers"
    codex.configure_provider(request_max_retries=0, stream_max_retries=0)
    normal = codex.exec("-c", f"{headers}.X-Probe=yes", "hello")
    control(model.last.headers.get("x-probe") == "yes", "the bare key sets the header")

    override = f'{headers}={{"X-Probe"="yes"}}' if workaround else f'{headers}."X-Probe"=yes'
    run = codex.start_exec("-c", override, "hello")
    run.exits(like=normal)

    if run.requests:
        assert model.last.headers.get("x-probe") == "yes", "the quoted key was silently ignored"
    else:
        control("error" in run.output.lower(), "a turn that does not run is refused with an error")


@probe(
    kind="change",
    upstream=["openai/codex#39973"],
    symptoms=['approval_policy = "untrusted" is no longer supported'],
    fails_on="0.149.0",
    passes_on="0.148.0",
)
def test_config_accepts_untrusted_approval(codex: Codex) -> None:
    """app-server starts a thread when config.toml says `approval_policy = "untrusted"`."""

    def refusal(policy: str) -> str | None:
        codex.configure(approval_policy=policy)
        try:
            codex.app_server().start_thread()
        except (RpcError, ServerExited) as error:
            return str(error)
        return None

    control(refusal("on-request") is None, "a thread starts with on-request")
    refused = refusal("untrusted")
    control(refused is None or "untrusted" in refused, "any refusal names the policy")
    assert refused is None, refused
