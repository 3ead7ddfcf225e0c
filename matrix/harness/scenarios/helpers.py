"""The programs that Codex looks for on PATH, during a sandboxed turn in a repository."""

from matrix.harness.drivers.launcher import BASE_ENVIRONMENT
from matrix.harness.fakes import reply
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import finish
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
_GIT_OPTIONS_WITH_A_VALUE = ("-c", "-C", "--git-dir", "--work-tree")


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
    for line in (codex.outside / "/tmp").read("helpers").splitlines():
        program, *arguments = line.split() or [""]
        if program in (*_PASSED_ON, *_ONLY_NOTED.split()):
            recording.add(f"helper:{program}")
        for word in _telling_words(program, arguments):
            recording.add(f"helper:{program} {word}")


def _telling_words(program: str, arguments: list[str]) -> list[str]:
    """Git's subcommand, and the options that bubblewrap has to know."""
    if program == "bwrap":
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        return [word for word in own if word.startswith("--")]
    values = {index + 1 for index, word in enumerate(arguments) if word in _GIT_OPTIONS_WITH_A_VALUE}
    words = [word for index, word in enumerate(arguments) if index not in values and not word.startswith("-")]
    return words[:1] if program == "git" else []
