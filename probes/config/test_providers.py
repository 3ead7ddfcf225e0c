from matrix import Codex, Model, control, met_the_bug, probe, unsupported


def provider(model: Model, **settings: str) -> dict[str, str]:
    return {"name": "Other", "base_url": model.url, "env_key": "FAKE_API_KEY", "wire_api": "responses", **settings}


@probe(
    kind="change",
    upstream=["OpenRouterLabs/spawn#1608"],
    symptoms=['`wire_api = "chat"` is no longer supported'],
    keywords="chat completions removed, Ollama, LM Studio, local model",
    fails_on="0.95.0",
    passes_on="0.94.0",
    tolerates=["wire_api"],
)
def test_config_accepts_chat_wire_api(codex: Codex, model: Model) -> None:
    """In `exec`, a custom provider with `wire_api = "chat"` in the user's config.toml stops no turn that uses another
    provider.
    """
    codex.configure(model_providers={"other": provider(model)})
    codex.exec("hello")
    codex.configure(model_providers={"other": {"wire_api": "chat"}})
    run = codex.try_exec("hello")
    control(run.requests or "wire_api" in run.output, "any refusal names the key")
    assert run.requests and run.exit_code == 0, 'config.toml is refused for an unused `wire_api = "chat"`'


@probe(
    kind="change",
    only_in=["custom", "default-model"],
    upstream=["CherryHQ/cherry-studio#15050"],
    symptoms=["model_providers contains reserved built-in provider IDs"],
    workaround="Give the provider another id.",
    fails_on="0.115.0",
    passes_on="0.114.0",
    explained={"0.115.0": "Codex refuses the reserved id as it loads config.toml. No feature is involved."},
    tolerates=["model_providers"],
)
def test_config_allows_builtin_provider_id(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec`, a provider defined as `[model_providers.openai]` in the user's config.toml stops no turn that uses
    another provider.
    """
    codex.configure(model_providers={"other": provider(model)})
    codex.exec("hello")
    codex.configure(model_providers={"openai": provider(model)})
    run = codex.try_exec("hello")
    if workaround:
        met_the_bug(not run.requests)
        codex.configure(model_providers={"openai": None, "my-openai": provider(model)})
        run = codex.try_exec("hello")
    control(run.requests or "openai" in run.stderr, "any refusal names the provider")
    assert run.requests and run.exit_code == 0, "config.toml is refused for an unused `[model_providers.openai]`"


@probe(
    kind="change",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#22222"],
    symptoms=["Ignored unsupported project-local config keys"],
    workaround="Choose the provider with `-c model_provider=NAME`.",
    fails_on="0.129.0",
    passes_on="0.128.0",
)
def test_config_project_selects_provider(codex: Codex, model: Model, workaround: bool) -> None:
    """With `exec` at the root of a trusted git repository, `model_provider` in the project's `.codex/config.toml`
    chooses among the user's custom providers.
    """
    codex.shell("git init -q")
    other = provider(model, base_url=f"{model.url}/other")
    codex.configure(model_providers={"other": other}, projects={codex.project.path: {"trust_level": "trusted"}})
    codex.project.write(".codex/config.toml", "model = [[1.5]]\n")
    run = codex.try_exec("hello")
    if run.requests and "invalid type" not in run.output:
        unsupported("it reads no project's config.toml: a value of the wrong type there goes unnoticed")
    codex.project.write(".codex/config.toml", 'model = "project-model"\nmodel_provider = "other"\n')
    codex.exec("hello")
    if workaround:
        met_the_bug(model.last.exchange.route != "/v1/other/responses")
        codex.exec("-c", "model_provider=other", "hello")
    control(model.last.body["model"] == "project-model", "the project's `model` applies")
    route = model.last.exchange.route
    assert route == "/v1/other/responses", "the project's `model_provider` was ignored"
