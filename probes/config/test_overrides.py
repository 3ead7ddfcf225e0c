from collections.abc import Callable

from matrix import Codex, Model, RpcError, ServerExited, control, met_the_bug, probe


@probe(
    kind="bug",
    upstream=["openai/codex#39012"],
    keywords="config overrides dropped, flags before and after the subcommand, order, only the last -c counts",
    workaround="Put every `-c` in one place, with no subcommand, such as `exec` or `resume`, between them.",
    fails_on="0.163.0",
    passes_on="0.164.0",
    explained={
        "0.164.0": "It also passes with the three features that this release turns on by default switched off.",
    },
)
def test_config_overrides_merge_across_subcommand(codex: Codex, model: Model, workaround: bool) -> None:
    """A `-c` before `exec` still applies when a `-c` for another key follows `exec`."""
    first, second = ["-c", "model=chosen-model"], ["-c", "hide_agent_reasoning=true"]
    codex.exec("hello", before=first)
    control(model.last.body["model"] == "chosen-model", "the first -c applies on its own")

    codex.exec(*second, "hello", before=first)
    if workaround:
        met_the_bug(model.last.body["model"] != "chosen-model")
        codex.exec(*first, *second, "hello")

    assert model.last.body["model"] == "chosen-model", "the -c before `exec` was dropped"


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#34261", "openai/codex#35780"],
    keywords="command line override silently does nothing, project trust_level, key with dots, quotes or a path",
    workaround=(
        "Drop the quotes. If the key needs them, override its table with an inline table and "
        "quote it in there. Up to 0.66.0 that replaces the whole table, so repeat its other "
        "entries."
    ),
    fails_on="0.158.0",
    explained={
        "0.156.0": "Codex now warns by name that it ignores the quoted top-level key, and still runs the turn.",
        "0.177.3": (
            "The quoted top-level key is now refused by name, as an unknown field. The quoted key within a "
            "table is still ignored in silence."
        ),
    },
)
def test_config_quoted_key_applies(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec`, a `-c` key with a quoted segment applies, or is refused by name with a non-zero exit.

    Two keys are tried: `"model"`, and then a quoted name within a provider's `http_headers`.
    """

    def problem(bare: str, quoted: str, name: str, received: Callable[[], object]) -> str:
        normal = codex.exec("-c", bare, "hello")
        control(received() == "chosen", "the bare key applies")
        run = codex.start_exec("-c", quoted, "hello")
        if not run.exits(like=normal):
            return f"exec hangs on the quoted key {name}"
        if run.requests:
            how = "with a warning" if f"`{name}` is ignored" in run.output else "in silence"
            return "" if received() == "chosen" else f"the quoted key {name} was ignored {how}"
        return "" if run.exit_code and name in run.error else f"the quoted key {name} broke the turn: {run.error}"

    def first_problem(model_key: str, header: str) -> str:
        return problem("model=chosen", model_key, '"model"', lambda: model.last.body["model"]) or problem(
            f"{headers}.X-Probe=chosen", header, '"X-Probe"', lambda: model.last.headers.get("x-probe")
        )

    headers = "model_providers.fake.http_headers"
    found = first_problem('"model"=chosen', f'{headers}."X-Probe"=chosen')
    if workaround:
        met_the_bug(found)
        found = first_problem("model=chosen", f'{headers}={{"X-Probe"="chosen"}}')
    assert not found, found


@probe(
    kind="change",
    upstream=["openai/codex#39973"],
    symptoms=['approval_policy = "untrusted" is no longer supported'],
    keywords="untrusted approval mode removed, does not start after an upgrade, config fails to load",
    fails_on="0.149.0",
    passes_on="0.148.0",
    tolerates=["approval_policy"],
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_config_accepts_untrusted_approval(codex: Codex) -> None:
    """`thread/start` succeeds when config.toml says `approval_policy = "untrusted"`.

    On 0.177.3, `exec` exits 1 with the same error.
    """
    codex.need_threads()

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
