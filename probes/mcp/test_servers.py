import json

from matrix import Codex, Mcp, Model, Tool, control, mcp_tool, met_the_bug, probe, reply, unsupported

FIELDS = {"by_title": {"type": "string"}, "by_isbn": {"type": "string"}}
PLAIN: dict[str, object] = {"type": "object", "properties": FIELDS}
ALTERNATIVES = [{"type": "object", "properties": {name: field}} for name, field in FIELDS.items()]
ANY_OF: dict[str, object] = {"type": "object", "properties": {"book": {"anyOf": ALTERNATIVES}}}


@probe(
    kind="change",
    upstream=["trailofbits/skills#301"],
    symptoms=["stdin is not a terminal"],
    keywords="subcommand removed, Codex as an MCP server",
    fails_on="0.154.0",
    passes_on="0.153.4",
    explained={
        "0.154.0": ("The command is gone, so Codex takes `mcp-server` as a prompt for its terminal interface."),
        "0.42.0": "Up to here `mcp-server` is taken for a prompt.",
    },
    faults={
        "It exits 1.": "exit_with 1",
    },
)
def test_mcp_server_command_exists(codex: Codex) -> None:
    """`codex mcp-server` answers an MCP client's `initialize`, and exits 0 at the end of its input."""
    usage = codex.help("mcp")
    if usage and (not usage.commands or "serve" in usage.commands):
        unsupported("it serves MCP from `codex mcp`, and has no `mcp-server` yet")
    control(codex.help("exec"), "other commands exist")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "probe", "version": "1"}}
    server = codex.start("mcp-server", open_stdin=True)
    server.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n")
    codex.eventually(lambda: "serverInfo" in server.stdout or server.exit_code is not None, "an answer")
    answered = "serverInfo" in server.close_stdin().wait().stdout
    assert answered, f"`codex mcp-server` did not answer: {server.error}"
    assert server.exit_code == 0, f"it exited {server.exit_code}"


@probe(
    kind="bug",
    upstream=["openai/codex#16028"],
    workaround="Name the server without a hyphen.",
    fails_on="0.118.0",
    passes_on="0.120.0",
    explained={"0.115.0": "It still fails with `multi_agent`, which becomes a default here, turned off."},
)
def test_mcp_status_lists_hyphenated_server(codex: Codex, mcp: Mcp, workaround: bool) -> None:
    """`mcpServerStatus/list` (at first `mcpServers/list`) shows the tools of a server that has a hyphen in its name."""
    method = "mcpServerStatus/list" if codex.has("string:mcpServerStatus/list") else "mcpServers/list"
    mcp.server("plain", "first_tool")
    mcp.server("my-server", "second_tool")

    def tools_of(name: str) -> list[str]:
        entries = codex.app_server().request(method)["data"]
        tools = {entry["name"]: list(entry["tools"]) for entry in entries}
        control(tools["plain"], "a server with a plain name shows its tool")
        return tools.get(name, [])

    shown = tools_of("my-server")
    if workaround:
        met_the_bug(not shown)
        codex.configure(mcp_servers={"my-server": None, "my_server": codex.config["mcp_servers"]["my-server"]})
        shown = tools_of("my_server")
    assert shown, "the server with a hyphen shows no tools"


def offer(codex: Codex, model: Model, mcp: Mcp, schema: dict[str, object]) -> Tool | None:
    """What the model is shown of a tool with this input schema. The same fields in a plain schema are the control."""

    def look_up(name: str, schema: dict[str, object]) -> Tool | None:
        mcp.server("srv", mcp_tool(name) | {"inputSchema": schema})
        model.script(reply.look_for(name))
        codex.exec("hello")
        return model.last.tool(name)

    plain = look_up("plain_tool", PLAIN)
    control(plain and fields_shown(plain) == list(FIELDS), "a tool with a plain schema is offered with its fields")
    return look_up("union_tool", schema)


def fields_shown(tool: Tool) -> list[str]:
    """Code mode declares a tool in TypeScript, so look for the fields by name."""
    return [field for field in FIELDS if field in json.dumps(tool.spec)]


@probe(
    kind="bug",
    upstream=["openai/codex#2058"],
    symptoms=['MCP tool to OpenAI tool: Error("missing field `type`"'],
    fails_on="0.20.0",
    passes_on="0.21.0",
)
def test_mcp_tool_schema_without_type(codex: Codex, model: Model, mcp: Mcp) -> None:
    """In `exec`, an MCP tool is offered when one of its parameters has `anyOf` and no `type`."""
    tool = offer(codex, model, mcp, ANY_OF)
    assert tool, "the tool was not offered"


@probe(
    kind="bug",
    upstream=["openai/codex#13768"],
    fails_on="0.118.0",
    passes_on="0.120.0",
    explained={
        "0.20.0": "The tool is left out altogether.",
        "0.21.0": "The tool is offered again, without the alternatives.",
    },
)
def test_mcp_keeps_any_of_schema(codex: Codex, model: Model, mcp: Mcp) -> None:
    """In `exec`, a model that Codex does not know is told both alternatives of an `anyOf` parameter that is written out
    in an MCP tool's small schema.

    The alternatives are lost from a large schema, such as one with 160 more parameters that have long names, on 0.140.0
    and 0.177.3, and from behind a `$ref` on 0.120.0.
    """
    tool = offer(codex, model, mcp, ANY_OF)
    assert tool, "the tool was not offered"
    shown = fields_shown(tool)
    assert shown == list(FIELDS), "the parameter's alternatives did not reach the model"


def shows_fields_beside_one_of(codex: Codex, model: Model, mcp: Mcp) -> bool:
    tool = offer(codex, model, mcp, PLAIN | {"oneOf": [{"required": [field]} for field in FIELDS]})
    return bool(tool and fields_shown(tool) == list(FIELDS))


@probe(
    kind="contract",
    only_in=["custom"],
    upstream=["openai/codex#42283"],
    passes_on="0.177.3",
    mutation="The default model is used, which calls tools from scripts.",
)
def test_mcp_keeps_fields_beside_one_of(codex: Codex, model: Model, mcp: Mcp, guard_off: bool) -> None:
    """In `exec`, a model that Codex does not know is told the string parameters in the root `properties` of an MCP
    tool's small schema, even beside a `oneOf` at its root.

    They are lost from a large schema, such as one with 160 more parameters that have long names, on 0.140.0 and
    0.177.3.
    """
    if guard_off:
        codex.configure(model=None)
    assert shows_fields_beside_one_of(codex, model, mcp), "the tool was declared without its parameters"


@probe(
    kind="bug",
    setup="default-model",
    only_in=["default-model", "signed-in"],
    upstream=["openai/codex#42283"],
    workaround="Choose a model that does not use code mode, such as `gpt-5.5`.",
    fails_on="0.144.0",
    passes_on="0.143.0",
    explained={
        "0.144.0": (
            "The default model now calls tools from scripts, and is told that the arguments are `{ [key: "
            "string]: unknown; }`, once for each branch of the `oneOf`."
        ),
    },
)
def test_mcp_keeps_fields_beside_one_of_default_model(codex: Codex, model: Model, mcp: Mcp, workaround: bool) -> None:
    """In `exec`, the default model is told the parameters in an MCP tool's small schema when a `oneOf` at its root only
    says which of them are required.

    If the branches of the `oneOf` repeat the parameters, the model is told them on 0.144.0 and 0.177.3 too.
    """
    if workaround:
        met_the_bug(not shows_fields_beside_one_of(codex, model, mcp))
        codex.configure(model="gpt-5.5")
    assert shows_fields_beside_one_of(codex, model, mcp), "the tool was declared without its parameters"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/mcp"],
    passes_on="0.158.0",
    mutation="`bearer_token_env_var` is left out.",
    faults={
        "The tool's call is hidden from the server.": (
            "given exec && setting 'mcp_servers.srv.tools.lookup.approval_mode=\"prompt\"'"
        ),
    },
    explained={
        "0.45.0": ("Here the server is reached over HTTP, but `bearer_token_env_var` is ignored and no token is sent."),
    },
)
def test_mcp_calls_server_over_http(codex: Codex, mcp: Mcp, guard_off: bool) -> None:
    """In `exec`, the model can call a tool that is marked read-only on an MCP server over HTTP, which is sent the token
    in `bearer_token_env_var`.

    A tool without `readOnlyHint` needs approval on 0.120.0 and 0.177.3, so by default `exec` cancels its call.
    """
    codex.require("mcp add --bearer-token-env-var")
    codex.env["MCP_TOKEN"] = "made-up-token"
    server = mcp.http_server("srv", "lookup", bearer_token_env_var=None if guard_off else "MCP_TOKEN")
    answered = "The tool ran." in codex.ask_to_call("lookup")
    control(server.methods, "the server is reached")
    assert answered and server.calls == ["lookup"], "the tool's result did not reach the model"
    tokens = {exchange.headers.get("authorization") for exchange in server.exchanges if exchange.method == "POST"}
    assert tokens == {"Bearer made-up-token"}, "a request to the server lacked the token"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/mcp"],
    passes_on="0.158.0",
    mutation="`disabled_tools` is empty.",
    explained={
        "0.47.0": ("Up to here `disabled_tools` is ignored in silence, and the tool is offered."),
    },
)
def test_mcp_disabled_tool_is_hidden(codex: Codex, model: Model, mcp: Mcp, guard_off: bool) -> None:
    """In `exec`, a tool in an MCP server's `disabled_tools` is not offered to the model."""
    codex.require("config:mcp_servers.srv.disabled_tools")
    mcp.server("srv", "wanted_tool", "unwanted_tool", disabled_tools=[] if guard_off else ["unwanted_tool"])
    model.script(reply.look_for("wanted_tool", "unwanted_tool"))
    codex.exec("hello")
    control(model.last.tool("wanted_tool"), "the server's other tool is offered")
    assert not model.last.tool("unwanted_tool"), "the disabled tool was offered"
