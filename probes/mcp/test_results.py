from matrix import Codex, Mcp, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#38979"],
    symptoms=["Unexpected response type"],
    keywords="every MCP tool call fails, content annotations, fractional priority",
    fails_on="0.148.0",
    passes_on="0.164.0",
    explained={
        "0.163.0": (
            "It also passes with the new defaults of three features set back. The feature `unified_exec_zsh_fork` "
            "can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_mcp_accepts_fractional_priority(codex: Codex, mcp: Mcp) -> None:
    """In `exec` with full access, the text of an MCP result reaches the model when it is annotated with a priority of
    0.6.
    """
    server = mcp.server("docs", "lookup")

    def arrives(priority: float) -> bool:
        server.result = {"content": [{"type": "text", "text": "High tide.", "annotations": {"priority": priority}}]}
        return "High tide." in codex.ask_to_call("lookup", *codex.full_access)

    control(arrives(1), "it does with a priority of 1")
    arrived = arrives(0.6)

    control(len(server.calls) == 2, "the server answered both calls")
    assert arrived, "the model did not get the result"
