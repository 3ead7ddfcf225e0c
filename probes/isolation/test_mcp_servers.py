from matrix import Codex, Mcp, Model, control, probe, reply


@probe(
    kind="contract",
    keywords="disabled server is launched anyway",
    passes_on="0.158.0",
    mutation="The thread leaves the server enabled.",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_isolation_disabled_mcp_never_starts(codex: Codex, model: Model, mcp: Mcp, guard_off: bool) -> None:
    """An MCP server that `thread/start` turns off, with the dotted key `mcp_servers.NAME.enabled` in its config, is not
    started by that thread's first turn.

    Asking for the servers' status without the thread's id does start it: see isolation-mcp-status-respects-thread.
    """
    codex.need_threads()
    wanted, unwanted = mcp.server("wanted", "allowed_tool"), mcp.server("unwanted", "hidden_tool")

    model.script(reply.look_for("allowed_tool"))
    codex.app_server().start_thread(config={"mcp_servers.unwanted.enabled": guard_off}).turn("hello")
    codex.settle()

    control(wanted.spawns and model.last.tool("allowed_tool"), "an enabled server is started")
    assert not unwanted.spawns, "the disabled MCP server was started"


@probe(
    kind="contract",
    keywords="listing status launches a disabled server",
    passes_on="0.135.0",
    mutation="The request leaves out the thread's id.",
    explained={
        "0.135.0": (
            "The request gains `threadId`. Without it, here as in earlier releases, asking for the "
            "status starts a server that the thread turned off."
        ),
        "0.134.0": ("Up to here `threadId` is ignored, and asking for the status starts the server."),
    },
)
def test_isolation_mcp_status_respects_thread(codex: Codex, mcp: Mcp, guard_off: bool) -> None:
    """`mcpServerStatus/list` with a thread's id does not start a server which that thread turned off."""
    wanted, unwanted = mcp.server("wanted", "allowed_tool"), mcp.server("unwanted", "hidden_tool")
    server = codex.app_server()
    thread = server.start_thread(config={"mcp_servers.unwanted.enabled": False})
    thread.turn("hello")
    control(wanted.spawns and not unwanted.spawns, "the thread starts only the enabled server")

    server.request("mcpServerStatus/list", threadId=None if guard_off else thread.id)
    codex.require("field:mcpServerStatus/list threadId")  # after the call: the oldest servers have no schema to ask
    codex.settle()

    assert not unwanted.spawns, "asking for the status started the disabled MCP server"
