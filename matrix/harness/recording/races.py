"""Races within Codex that a recording must always see end the same way."""

from matrix.harness.fakes.mcp import McpServer

_A_MOMENT = 0.01


def start_sessions_last(required: McpServer) -> None:
    """Some terminals drop their list of models, and all that depends on it, if the session starts before it has come.

    A session waits for a required MCP server, so that server answers only once Codex has nothing else to do.
    """
    required.startup_seconds = _A_MOMENT
