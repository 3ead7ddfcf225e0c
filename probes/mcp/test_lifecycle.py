import signal

from matrix import Codex, Mcp, Model, Request, control, met_the_bug, probe, reply


@probe(
    kind="bug",
    upstream=["openai/codex#6201"],
    keywords="orphan or zombie processes left running after exit, pile up, memory leak, npx, node",
    fails_on="0.98.0",
    passes_on="0.99.0",
    slow=True,
    explained={
        "0.99.0": "It passes with `shell_snapshot`, which becomes a default here, turned off too.",
    },
)
def test_mcp_servers_exit_with_codex(codex: Codex, model: Model, mcp: Mcp) -> None:
    """Neither an MCP server that ignores the end of its input, nor its child, outlives a `codex exec` whose turn
    succeeds.

    Other endings are not tried. After SIGTERM, both survive on releases that pass this, from 0.99.0 to 0.172.0. On
    0.177.3 neither does.
    """
    server = mcp.server("srv", "lookup", stubborn=True)
    during_the_turn: set[str] = set()

    def look(request: Request) -> reply.Response:
        during_the_turn.update(server.alive)
        return reply.say("Done.")(request)

    model.script(look)
    codex.exec("hello")

    control(during_the_turn == {"server", "child"}, "the server and its child run during the turn")
    gone = codex.eventually(lambda: not server.alive, "the MCP server to exit")
    assert gone, f"still running after exec exited: the MCP {' and '.join(sorted(server.alive, reverse=True))}"


@probe(
    kind="change",
    only_in=["custom"],
    upstream=["openai/codex#38689"],
    keywords="tools missing on the first turn, no such tool, startup race, connects too late, handshake",
    workaround="Set `required = true` for the server.",
    fails_on="0.147.0",
    passes_on="0.146.1",
    slow=True,
)
def test_mcp_waits_for_slow_server(codex: Codex, model: Model, mcp: Mcp, workaround: bool) -> None:
    """In `exec` with a model that Codex does not know, an optional MCP server that takes 2.5 s to start, within its
    timeout, has its tools in the first request.
    """
    mcp.server("srv", "fast_tool")
    codex.exec("hello")
    control(model.last.tool("fast_tool"), "a fast server's tool is offered")

    slow = mcp.server("srv", "slow_tool", required=False, startup_timeout_sec=60)
    slow.startup_seconds = 2.5
    model.unhurried = True  # or a busy machine could end the run before the server has been heard from
    run = codex.exec("hello")
    if workaround:
        met_the_bug(not run.requests[0].tool("slow_tool"))
        codex.configure(mcp_servers={"srv": {"required": True}})
        run = codex.exec("hello")

    control("initialize" in slow.methods, "the server that takes 2.5 s to answer `initialize` was asked")
    assert run.requests[0].tool("slow_tool"), "the turn began without the slow server's tools"


@probe(
    kind="bug",
    upstream=["openai/codex#6201"],
    keywords="orphan processes after a kill, a timeout or a cancelled job",
    fails_on="0.172.0",
    passes_on="0.177.3",
    slow=True,
    explained={
        "0.177.3": (
            "It also passes with the new defaults of eight features set back. The feature `skill_search` can no "
            "longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_mcp_servers_exit_on_sigterm(codex: Codex, model: Model, mcp: Mcp) -> None:
    """Neither a stdio MCP server that has started and ignores the end of its input, nor its child, outlives a `codex
    exec` that gets SIGTERM while it waits for the model.

    If the signal comes while the server is still starting, the child survives on 0.177.3 too.
    """
    server = mcp.server("srv", "lookup", stubborn=True)
    model.script(reply.stall())
    run = codex.start_exec("hello")
    model.wait_for_request(1)
    codex.settle()
    control(set(server.alive) == {"server", "child"}, "the server and its child run during the turn")

    run.signal(signal.SIGTERM)
    run.wait()

    gone = codex.eventually(lambda: not server.alive, "the MCP server to exit")
    assert gone, f"still running after SIGTERM: the MCP {' and '.join(sorted(server.alive, reverse=True))}"
