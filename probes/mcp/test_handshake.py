from matrix import Codex, Mcp, control, probe


@probe(
    kind="change",
    level="risky",
    upstream=["openai/codex#44458", "openai/codex#45889", "repoprompt/repoprompt-ce#995"],
    symptoms=["The data couldn\u2019t be read because it isn\u2019t in the correct format"],
    keywords="MCP server written in Swift fails to start, handshake, -32603, codex/auth-change",
    fails_on="0.154.0",
    passes_on="0.153.4",
)
def test_mcp_announces_no_experimental_objects(codex: Codex, mcp: Mcp) -> None:
    """In `exec`, the `initialize` request to a stdio MCP server has no object among its experimental capabilities,
    where servers that are built on version 0.12 of the Swift SDK are reported to refuse one.

    The protocol allows such objects, but those servers expect strings there. No such server is run here: the request
    itself is judged.
    """
    server = mcp.server("docs", "lookup")

    codex.exec("hello")

    handshakes = [message["params"] for message in server.received if message.get("method") == "initialize"]
    control(handshakes, "the server is sent `initialize`")
    experimental = handshakes[0]["capabilities"].get("experimental") or {}
    objects = sorted(name for name, value in experimental.items() if isinstance(value, dict))
    assert not objects, f"Codex announces {', '.join(objects)}"
