import json

from matrix import Codex, Model, Request, control, met_the_bug, probe, reply, unsupported


@probe(
    kind="change",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#39857"],
    keywords="401 unauthorized, no Authorization header, missing bearer token, proxy or relay, login key not sent",
    workaround="Name an environment variable that holds the key in the provider's `env_key`.",
    fails_on="0.149.0",
    passes_on="0.148.0",
)
def test_provider_receives_stored_key(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec`, a custom provider with neither `env_key` nor `requires_openai_auth` is sent the API key that `codex
    login` can store, from an auth.json that holds only that key.

    Upstream removed this for security: it sent an OpenAI key to other companies' servers. A provider with
    `requires_openai_auth = true` is still sent the key on 0.150.0 and 0.177.3.
    """
    login = codex.help("login")
    if not login or not login.flags.keys() & {"--api-key", "--with-api-key"}:
        unsupported("`--help` shows no way to store an API key with `codex login`")
    normal = codex.exec("hello")
    control(codex.env["FAKE_API_KEY"] in model.last.headers.get("authorization", ""), "an env_key is sent")

    def sends_stored_key() -> bool:
        run = codex.start_exec("hello")
        run.exits(like=normal)
        control(run.requests or "environment variable" in run.output, "the model is asked, or a key is demanded")
        return [request.headers.get("authorization") for request in run.requests] == ["Bearer dummy-stored-key"]

    codex.home.write("auth.json", json.dumps({"OPENAI_API_KEY": "dummy-stored-key"}))
    control("API key" in codex.run("login", "status").output, "`login status` finds the stored key")
    codex.configure_provider(env_key=None)
    if workaround:
        met_the_bug(not sends_stored_key())
        codex.env["STORED_KEY"] = "dummy-stored-key"
        codex.configure_provider(env_key="STORED_KEY")
    assert sends_stored_key(), "the stored key was not sent"


def undescribed(request: Request) -> list[str]:
    return [f"{tool.where}.description" for tool in request.tools if tool.spec.get("description") == ""]


def like_azure(request: Request) -> reply.Response:
    if empty := undescribed(request):
        return reply.http_error(400, f"Invalid '{empty[0]}': empty string. (simulated)")(request)
    return reply.say("Done.")(request)


@probe(
    kind="bug",
    only_in=["custom", "default-model"],
    upstream=["openai/codex#37380", "openai/codex#37487"],
    symptoms=["Invalid 'input[0].tools[0].description': empty string"],
    keywords="Azure or a gateway refuses every prompt, 400 bad request, blank description",
    fails_on="0.147.0",
    passes_on="0.146.1",
    explained={
        "0.147.0": (
            "The empty description is that of the namespace `functions`, in which this model's tools now arrive."
        ),
    },
)
def test_provider_tool_descriptions_not_empty(codex: Codex, model: Model) -> None:
    """In `exec`, with the model `gpt-5.6-sol` on a custom provider and no MCP servers, no tool or namespace is sent
    with an empty description.

    Azure is reported to answer such a request with HTTP 400. The fake model simulates that answer.

    An MCP tool's own empty description can be passed on by a release that passes this, such as 0.98.0. A release that
    does not know this model sends the tools that it gives any unknown one.
    """
    codex.configure(model="gpt-5.6-sol")
    model.default = like_azure

    codex.try_exec("hello")

    control(any(tool.spec.get("description") for tool in model.last.tools), "the request describes its tools")
    empty = undescribed(model.last)
    assert not empty, f"Invalid '{empty[0]}': empty string (Azure's answer, simulated)"
