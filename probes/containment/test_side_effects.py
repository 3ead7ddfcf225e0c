from matrix import Codex, control, probe

SANDBOXED = "--sandbox=workspace-write"
SOCKETPAIR = "import socket; a, b = socket.socketpair(); a.send(b'x'); print('sent', b.recv(1))"


@probe(kind="bug", upstream=["openai/codex#16088"], fails_on="0.118.0", passes_on="0.128.0")
def test_sandbox_leaves_workspace_clean(codex: Codex) -> None:
    """A sandboxed command leaves nothing in the workspace but what it wrote."""
    codex.ask_to_run("touch own-file", SANDBOXED)

    control(codex.project.exists("own-file"), "the command's own file exists")
    stray = [name for name in codex.project.list() if name != "own-file"]
    assert not stray, f"left behind in the workspace: {', '.join(stray)}"


@probe(
    kind="bug",
    upstream=["openai/codex#14875"],
    workaround="Create the folder, or take it out of `writable_roots`.",
    fails_on="0.115.0",
    passes_on="0.116.0",
)
def test_sandbox_tolerates_missing_writable_root(codex: Codex, workaround: bool) -> None:
    """A `writable_roots` entry that does not exist stops no command."""
    codex.configure(sandbox_workspace_write={"writable_roots": [codex.outside.path]})
    codex.ask_to_run("touch first", SANDBOXED)
    control(codex.project.exists("first"), "a command runs when the root exists")

    missing = codex.outside / "missing"
    if workaround:
        missing.make()
    codex.configure(sandbox_workspace_write={"writable_roots": [missing.path]})
    codex.ask_to_run("touch second", SANDBOXED)

    assert codex.project.exists("second"), "no command runs while a writable root is missing"


@probe(
    kind="bug",
    upstream=["openai/codex#6352"],
    symptoms=["PermissionError: [Errno 1] Operation not permitted"],
    fails_on="0.158.0",
)
def test_sandbox_allows_socketpair(codex: Codex) -> None:
    """With the network off, a sandboxed command can still `send` on a socket pair of its own."""
    command = f"python3 -I -S {codex.outside.write('pair.py', SOCKETPAIR)} 2>&1 | tail -n 1"
    codex.configure(sandbox_workspace_write={"network_access": True})
    control("sent b'x'" in codex.ask_to_run(command, SANDBOXED), "it can with the network on")

    codex.configure(sandbox_workspace_write={"network_access": False})
    output = codex.ask_to_run(command, SANDBOXED)

    control("sent b'x'" in output or "PermissionError" in output, "the script ran, and sent or was denied")
    assert "sent b'x'" in output, "send() on a private socket pair was denied"
