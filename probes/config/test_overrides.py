from collections.abc import Callable

from matrix import Codex, Model, RpcError, ServerExited, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#39012"],
    keywords="config overrides dropped, flags before and after the subcommand, order, only the last -c counts",
    workaround="Put every `-c` on the same side of `exec`.",
    fails_on="0.163.0",
    passes_on="0.164.0",
    explained={
        "0.164.0": "It also passes with the three features that this release turns on by default switched off.",
    },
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
    only_in=["custom", "default-model"],
    upstream=["openai/codex#34261", "openai/codex#35780"],
    keywords="command line override silently does nothing, project trust_level, key with dots, quotes or a path",
    workaround="Drop the quotes. If the key needs them, override its table with an inline table and quote it in there.",
    fails_on="0.158.0",
    explained={
        "0.177.3": (
            "The quoted top-level key is now refused by name, as an unknown field. The quoted key within a "
            "table is still ignored in silence."
        ),
    },
)
def test_config_quoted_key_applies(codex: Codex, model: Model, workaround: bool) -> None:
    """A `-c` key with a quoted segment applies, or is refused by name with a non-zero exit.

    Two keys are tried: `"model"`, and then a quoted name within a provider's `http_headers`.
    """

    def check(bare: str, quoted: str, name: str, received: Callable[[], object]) -> None:
        normal = codex.exec("-c", bare, "hello")
        control(received() == "chosen", "the bare key applies")

        run = codex.start_exec("-c", quoted, "hello")
        assert run.exits(like=normal), f"exec hangs on the quoted key {name}"
        if run.requests:
            value = received()
            assert value == "chosen", f"the quoted key {name} was silently ignored"
        else:
            assert run.exit_code != 0 and name in run.error, f"the quoted key {name} broke the turn: {run.error}"

    quoted = "model=chosen" if workaround else '"model"=chosen'
    check("model=chosen", quoted, '"model"', lambda: model.last.body["model"])

    headers = "model_providers.fake.http_headers"
    quoted = f'{headers}={{"X-Probe"="chosen"}}' if workaround else f'{headers}."X-Probe"=chosen'
    check(f"{headers}.X-Probe=chosen", quoted, '"X-Probe"', lambda: model.last.headers.get("x-probe"))


@probe(
    kind="change",
    upstream=["openai/codex#39973"],
    symptoms=['approval_policy = "untrusted" is no longer supported'],
    keywords="untrusted approval mode removed, does not start after an upgrade, config fails to load",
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
