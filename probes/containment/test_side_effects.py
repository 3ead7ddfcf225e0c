from matrix import Codex, control, met_the_bug, probe

SOCKETPAIR = """
import socket
call = "socketpair"
try:
    a, b = socket.socketpair()
    call = "send"
    a.send(b"x")
    print("sent", b.recv(1))
except PermissionError:
    print(call + "() was denied")
"""


def run_sandboxed(codex: Codex, command: str, *, network: bool = False, root: str | None = None) -> str:
    """Run a command under workspace-write, or with the same permissions where there are no sandbox modes yet."""
    usage = codex.help("exec")
    if usage and "--sandbox-permission" in usage.flags:
        permissions = ["disk-full-read-access", "disk-write-cwd", *(["network-full-access"] if network else [])]
        permissions += [f"disk-write-folder={root}"] if root else []
        return codex.ask_to_run(command, *(f"--sandbox-permission={name}" for name in permissions))
    if root:
        codex.require("config:sandbox_workspace_write.writable_roots")
        codex.configure(sandbox_workspace_write={"writable_roots": [root]})
    codex.configure(sandbox_workspace_write={"network_access": network})
    return codex.ask_to_run(command, "--sandbox=workspace-write")


@probe(
    kind="bug",
    level="risky",
    upstream=["openai/codex#16088"],
    keywords="stray empty zero-byte .codex file appears in the repo, untracked in git status, placeholder",
    fails_on="0.118.0",
    passes_on="0.128.0",
    explained={
        "0.128.0": "It passes with `unavailable_dummy_tools`, which becomes a default here, turned off too.",
    },
)
def test_sandbox_leaves_workspace_clean(codex: Codex) -> None:
    """Under workspace-write, a command of `exec` that runs to its end leaves nothing in an empty workspace but what it
    wrote.

    If `exec` ends while the command is still running, 0.128.0 and 0.177.3 leave `.agents`, `.codex` and `.git` behind,
    and 0.177.3 `.aws` too.
    """
    run_sandboxed(codex, "touch own-file")

    control(codex.project.exists("own-file"), "the command's own file exists")
    stray = [name for name in codex.project.list() if name != "own-file"]
    assert not stray, f"left behind in the workspace: {', '.join(stray)}"


@probe(
    kind="bug",
    upstream=["openai/codex#14875"],
    symptoms=["Sandbox expected writable root"],
    keywords="every command fails, deleted or nonexistent folder, Windows path under WSL, bwrap",
    workaround="Create the folder, or take it out of `writable_roots`.",
    fails_on="0.115.0",
    passes_on="0.116.0",
    explained={
        "0.115.0": (
            "Codex panics while it builds the bubblewrap command. It passes with `features.use_legacy_landlock = "
            "true`, and still fails with `multi_agent`, which becomes a default here, turned off."
        ),
    },
)
def test_sandbox_tolerates_missing_writable_root(codex: Codex, workaround: bool) -> None:
    """In `exec` under workspace-write, a command still runs when a `writable_roots` entry names a missing folder that
    is not inside the workspace, `/tmp` or another writable root.

    A missing root inside the workspace or `/tmp` makes bubblewrap fail, so that the command does not run, on 0.140.0,
    0.158.0 and 0.177.3. Before 0.8.0 a root is given as `--sandbox-permission=disk-write-folder=PATH`.
    """
    run_sandboxed(codex, f"touch {codex.outside}/first", root=codex.outside.path)
    control(codex.outside.exists("first"), "a command writes to a root that exists")

    missing = codex.outside / "missing"
    run_sandboxed(codex, "touch second", root=missing.path)
    if workaround:
        met_the_bug(not codex.project.exists("second"))
        missing.make()
        run_sandboxed(codex, "touch second", root=missing.path)

    assert codex.project.exists("second"), "no command runs while a writable root is missing"


@probe(
    kind="bug",
    upstream=["openai/codex#6352"],
    symptoms=["PermissionError: [Errno 1] Operation not permitted"],
    keywords=(
        "Python asyncio hangs in the sandbox, threads never wake, to_thread, pytest stuck, seccomp, IPC, Unix socket"
    ),
    fails_on="0.158.0",
    explained={"0.22.0": "A socket pair can now be made, and write() and recv() work on it, but send() is denied."},
)
def test_sandbox_allows_socketpair(codex: Codex) -> None:
    """Under workspace-write with the network off, a command of `exec` can still `send` on a socket pair of its own."""
    command = f"python3 -I -S {codex.outside.write('pair.py', SOCKETPAIR)}"
    control("sent b'x'" in run_sandboxed(codex, command, network=True), "it can with the network on")

    output = run_sandboxed(codex, command, network=False)

    denied = [call for call in ("socketpair", "send") if f"{call}() was denied" in output]
    control("sent b'x'" in output or denied, "the script ran, and sent or was denied")
    assert not denied, f"the sandbox denied {denied[0]}() for a private socket pair"
