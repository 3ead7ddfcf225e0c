"""The programs that Codex looks for on PATH, during a sandboxed turn and when its terminal starts under tmux."""

from matrix.harness.drivers.launcher import BASE_ENVIRONMENT
from matrix.harness.fakes import reply
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

# Every host has the first, so they are passed on. The others only fail, whatever this host has.
_PASSED_ON = ("git", "bwrap", "bash", "sh", "uname", "getconf", "id", "ps", "which", "tar", "env")
_ONLY_NOTED = "rg node npm npx bun pnpm brew gh curl wget ssh tmux zsh xdg-open lsb_release secret-tool systemctl unzip"
_SHIM = """#!/bin/sh
echo "${0##*/} $*" | tr '\\n' ' ' >> /tmp/helpers; echo >> /tmp/helpers
"""


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex, shims = scene.codex, (scene.codex.outside / "shims").unrecorded
    codex.require("exec --sandbox")
    furniture.furnish(scene)
    for name in _PASSED_ON:
        if real := codex.spawn(["bash", "-c", f"type -P {name}"], shown_as="").wait().stdout.strip():
            shims.write(name, f'{_SHIM}exec {real} "$@"\n', executable=True)
    for name in _ONLY_NOTED.split():
        shims.write(name, f"{_SHIM}exit 1\n", executable=True)
    codex.env["PATH"] = f"{shims}:{BASE_ENVIRONMENT['PATH']}"
    control("git --version" in codex.shell("git --version; cat /tmp/helpers; : > /tmp/helpers").stdout, "a shim notes")

    scene.model.unhurried = True
    scene.model.script(reply.run("true", login=False))
    finish(recording, scene, "a turn with every helper watched", codex.start_exec("--sandbox=workspace-write", "Hello"))
    codex.env |= {"TMUX": "/tmp/made-up,1,0", "TMUX_PANE": "%0", "TERM_PROGRAM": "tmux"}
    terminal = codex.start_trusted_tui(*(["--no-daemon"] if codex.has("--no-daemon") else []))
    record_effect(recording, "the terminal takes a prompt under tmux", terminal.becomes_ready())
    codex.settle()
    for line in (codex.outside / "/tmp").read("helpers").splitlines():
        program, *arguments = line.split() or [""]
        if program in (*_PASSED_ON, *_ONLY_NOTED.split()):
            recording.add(f"helper:{program}")
        for word in _telling_words(program, arguments):
            recording.add(f"helper:{program} {word}")


def _telling_words(program: str, arguments: list[str]) -> list[str]:
    """What an older tmux or bubblewrap may not know. Which of its background calls git gets depends on timing."""
    if program == "bwrap":
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        return [word for word in own if word.startswith("--")]
    return arguments[:1] if program == "tmux" else []
