"""Run a user's own reproducer."""

import re
import shlex
import signal
import tomllib
from pathlib import Path

from matrix.harness.drivers.codex import Codex
from matrix.harness.scene import Scene
from matrix.harness.tasks import ScriptResult, ScriptTask
from matrix.sandbox.folder import Folder
from matrix.sandbox.process import OutputFlood
from matrix.sandbox.watch import watching
from matrix.text import one_line, printable

_KEPT_OUTPUT = 20_000


def run_script(scene: Scene, script: ScriptTask) -> ScriptResult:
    codex, cell = scene.codex, scene.cell
    _copy_in(scene, script)
    _configure(codex, script)
    argv = [word.replace("{codex}", codex.binary) for word in script.argv]
    with watching(Path(scene.build.root, scene.build.binary)) as was_opened:
        # One stream, so that the last line is the one that a terminal would show last.
        run = codex.spawn(["sh", "-c", 'exec "$@" 2>&1', "sh", *argv], shown_as=shlex.join(script.argv))
        cut_off = None
        try:
            if not cell.wait(lambda: run.exit_code is not None, "the script", script.seconds):
                cut_off = f"timed out after {script.seconds:g} s"
        except OutputFlood:
            cut_off = "flooded its output"
            cell.faults.clear()
        run.process.signal(signal.SIGKILL, group=True)
        output = printable(run.stdout)
        exit_code = None if cut_off else run.exit_code
        return ScriptResult(exit_code, output[-_KEPT_OUTPUT:], cut_off, was_opened(), _matching_line(script, output))


def _copy_in(scene: Scene, script: ScriptTask) -> None:
    codex = scene.codex
    codex.spawn(["cp", "-R", f"{script.files}/.", "."], shown_as="").check()
    for name in script.shell_scripts:  # a shell takes a byte order mark or a carriage return for part of a word
        source = codex.project.read_bytes(name)
        codex.project.unrecorded.write(name, source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
    launchers = Folder(scene.cell, "/work/interpreters").unrecorded
    for name, path in script.interpreters.items():
        launchers.write(name, f'#!/bin/sh\nexec {shlex.quote(path)} "$@"\n', executable=True)
    codex.env["PATH"] = f"{launchers}:{codex.env['PATH']}"


def _configure(codex: Codex, script: ScriptTask) -> None:
    if script.setup:
        settings = tomllib.loads(script.config or "")
        settings.pop("model_provider", None)  # no other provider can be reached
        codex.configure(**settings)
        return
    del codex.env["FAKE_API_KEY"]
    codex.spawn(["rm", codex.home.locate("config.toml")], shown_as="").check()
    if script.config is not None:
        codex.home.write("config.toml", script.config)


def _matching_line(script: ScriptTask, output: str) -> str | None:
    found = re.search(script.match, output, re.MULTILINE) if script.match else None
    if not found:
        return None
    start = output.rfind("\n", 0, found.start()) + 1
    return one_line(output[start : found.end()] + output[found.end() :].partition("\n")[0])
