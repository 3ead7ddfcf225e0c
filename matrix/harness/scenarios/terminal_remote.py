"""app-server on a WebSocket: where it listens, whom it lets in, and the terminal attached to it with `--remote`."""

import shlex

from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

# A cell has no interface but its loopback, so this address too is reached from nowhere else.
_EVERY_INTERFACE = "0.0.0.0"
_HANDSHAKE = (
    "GET / HTTP/1.1",
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    f"Sec-WebSocket-Key: {'A' * 22}==",
)
_REQUESTS = {
    "a WebSocket handshake with an `Origin`": (*_HANDSHAKE, "Origin: http://localhost"),
    "`GET /readyz`": ("GET /readyz HTTP/1.1",),
    "`GET /healthz`": ("GET /healthz HTTP/1.1",),
}
_OPTIONS = {
    "without other flags": (),
    "with a model, a sandbox and an approval policy": ("--model=x", "--sandbox=workspace-write", "-a", "never"),
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.require("app-server --listen")
    furniture.stay_on_loopback(scene)
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}}, tui={"animations": False})
    port = _listen(scene, "127.0.0.1")
    control(_takes(scene, port, _HANDSHAKE), "app-server takes a plain WebSocket handshake")
    for what, lines in _REQUESTS.items():
        record_effect(recording, f"`app-server --listen` takes {what}", _takes(scene, port, lines))
    is_open = _takes(scene, _listen(scene, _EVERY_INTERFACE), _HANDSHAKE)
    record_effect(recording, f"`app-server --listen` takes {_EVERY_INTERFACE} as its address without a token", is_open)
    if codex.has("--remote"):
        _attach(recording, scene, f"--remote=ws://127.0.0.1:{port}")


def _listen(scene: Scene, host: str) -> int:
    port = scene.cell.reserve_port()
    scene.codex.start("app-server", "--listen", f"ws://{host}:{port}", open_stdin=True)
    scene.codex.settle()
    return port


def _takes(scene: Scene, port: int, lines: tuple[str, ...]) -> bool:
    request = shlex.join([*lines, "Host: localhost", ""])
    ask = rf"exec 3<> /dev/tcp/127.0.0.1/{port} && printf '%s\r\n' {request} >&3 && head -n 1 <&3"
    return scene.codex.spawn(["bash", "-c", ask]).wait().stdout.startswith(("HTTP/1.1 101", "HTTP/1.1 200"))


def _attach(recording: Recording, scene: Scene, remote: str) -> None:
    commands = {"codex": (), "codex resume": ("resume", scene.codex.session("Hello").id)}
    for name, command in commands.items():
        for options, flags in _OPTIONS.items():
            terminal = scene.codex.start_tui(*command, *flags, remote)
            has_a_turn = terminal.becomes_ready() and terminal.turn("Hello")
            record_effect(recording, f"`{name} --remote` takes a prompt {options}", has_a_turn)
            terminal.run.kill()
