from matrix import Codex, Mcp, Model, control, mcp_tool, met_the_bug, observe, probe, reply


@probe(
    kind="bug",
    upstream=["openai/codex#28858"],
    keywords="only some or the first of a server's tools show up, many tools, rest missing, nextCursor",
    fails_on="0.161.0",
    passes_on="0.162.0",
    explained={
        "0.162.0": "It passes with `instant_interrupt`, which becomes a default here, turned off too.",
    },
)
def test_mcp_follows_pagination(codex: Codex, model: Model, mcp: Mcp) -> None:
    """In `exec`, tools on the second page of an MCP server's `tools/list` are offered to the model."""
    mcp.server("srv", "page_one", "page_two").page_size = 1
    model.script(reply.look_for("page_one", "page_two"))

    codex.exec("hello")

    control(model.last.tool("page_one"), "the tool on page one is offered")
    assert model.last.tool("page_two"), "the tool on page two was not offered"


@probe(
    kind="bug",
    upstream=["openai/codex#33266"],
    keywords="tools added at run time never appear until a restart, dynamic, stale list, notification ignored",
    workaround="Set `features.mcp_tool_list_changed = true`, and restart Codex.",
    fails_on="0.164.0",
)
def test_mcp_refreshes_on_list_changed(codex: Codex, model: Model, mcp: Mcp, workaround: bool) -> None:
    """With default features, after a stdio MCP server sends `tools/list_changed`, the next turn of app-server (before
    0.57.0, of interactive `codex`) offers its new tool.

    A release with no threads in app-server is tried in its terminal interface.
    """
    server = mcp.server("srv", "old_tool")

    def refreshes() -> bool:
        server.tools = [mcp_tool("old_tool")]
        conversation = codex.conversation()
        model.script(reply.look_for("old_tool"))
        conversation.turn("first")
        control(model.last.tool("old_tool") and server.alive, "the server runs, and its first tool is offered")
        server.change_tools([mcp_tool("old_tool"), mcp_tool("new_tool")])
        codex.settle()
        model.script(reply.look_for("new_tool"))
        conversation.turn("second")
        return bool(model.last.tool("new_tool"))

    if workaround:
        met_the_bug(not refreshes())
        codex.configure(features={"mcp_tool_list_changed": True})
    assert refreshes(), "the new tool was not offered in the next turn"


@probe(
    kind="change",
    upstream=["openai/codex#16685"],
    symptoms=[
        "user cancelled MCP tool call",
        "MCP tool call cancelled: interactive approval is unavailable in exec mode",
    ],
    keywords="tool call cancelled or rejected by itself in a non-interactive run, needs approval, readOnlyHint",
    workaround='Set `approval_mode = "approve"` under `mcp_servers.NAME.tools.TOOL`.',
    fails_on="0.117.0",
    passes_on="0.116.0",
    explained={
        "0.117.0": (
            "The model is told that the user cancelled the call. It still fails with the five features that become "
            "defaults here, `tool_call_mcp_elicitation` among them, turned off."
        ),
    },
)
def test_mcp_exec_calls_unannotated_tool(codex: Codex, mcp: Mcp, workaround: bool) -> None:
    """With its default sandbox and approval settings, `codex exec` calls an MCP tool that has no annotations."""
    server = mcp.server("srv", "read_only", mcp_tool("unannotated", read_only=False))
    codex.ask_to_call("read_only")
    control(server.calls == ["read_only"], "a read-only tool is called")

    codex.ask_to_call("unannotated")
    if workaround:
        met_the_bug("unannotated" not in server.calls)
        codex.configure(mcp_servers={"srv": {"tools": {"unannotated": {"approval_mode": "approve"}}}})
        codex.ask_to_call("unannotated")

    assert "unannotated" in server.calls, "the call never reached the server"


@probe(
    kind="change",
    only_in=["custom"],
    upstream=["openai/codex#38287"],
    keywords="tool result is missing its text or content, model sees only the JSON, dropped",
    fails_on="0.25.0",
    passes_on="0.23.0",
    explained={
        "0.25.0": (
            "Codex begins to read `structuredContent`, and sends it in place of the text. Earlier releases ignore it."
        ),
    },
)
def test_mcp_keeps_text_beside_structured_content(codex: Codex, mcp: Mcp) -> None:
    """In `exec`, the text of an MCP result reaches a model that Codex does not know, even beside `structuredContent`.

    Such a model calls MCP tools as functions. No release that sends it `structuredContent` sends the text too.
    """
    server = mcp.server("srv", "lookup")
    server.result = {"content": [{"type": "text", "text": "text-part"}]}
    control("text-part" in codex.ask_to_call("lookup"), "text on its own reaches the model")

    structured = {"structuredContent": {"value": "structured-part"}}
    server.result = {"content": [{"type": "text", "text": "text-part"}], **structured}
    output = codex.ask_to_call("lookup")

    observe(structured_content_sent="structured-part" in output)
    assert "text-part" in output, "the text was dropped in favour of structuredContent"


@probe(
    kind="change",
    setup="default-model",
    only_in=["default-model", "signed-in"],
    upstream=["openai/codex#38287"],
    fails_on="0.143.0",
    passes_on="0.144.0",
    explained={
        "0.144.0": ('The default model now uses code mode. With `model = "gpt-5.5"` it fails here and on 0.177.3.'),
        "0.25.0": (
            "Codex begins to read `structuredContent`, and sends it in place of the text. Earlier releases ignore it."
        ),
    },
)
def test_mcp_keeps_text_beside_structured_content_default_model(codex: Codex, mcp: Mcp) -> None:
    """In `exec`, the text of an MCP result reaches the release's default model, or its script in code mode, even beside
    `structuredContent`.

    In code mode the model's own script gets the whole result, and chooses what to read.
    """
    test_mcp_keeps_text_beside_structured_content(codex, mcp)


@probe(
    kind="change",
    only_in=["custom"],
    upstream=["openai/codex#23186"],
    keywords=(
        "MCP tools do not work with a local or third-party model, Ollama, LM Studio, vLLM, llama.cpp, proxy, "
        "unsupported call"
    ),
    fails_on="0.121.0",
    passes_on="0.120.0",
    explained={
        "0.121.0": "It still fails with `general_analytics`, which becomes a default here, turned off.",
        "0.135.0": "The cause is the same. Only the namespace's name changes, from `mcp__srv__` to `mcp__srv`.",
    },
)
def test_mcp_tools_are_plain_functions(codex: Codex, model: Model, mcp: Mcp) -> None:
    """In `exec` with a model that Codex does not know, a custom provider is sent MCP tools as plain functions, outside
    any namespace.
    """
    mcp.server("srv", "lookup")

    codex.exec("hello")

    offered = [tool for tool in model.last.tools if tool.name.endswith("lookup")]
    control(offered, "the tool is offered")
    assert not offered[0].namespace, f"the tool was sent inside the namespace {offered[0].namespace}"
