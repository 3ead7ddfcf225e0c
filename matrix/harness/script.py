"""Run a user's own reproducer."""

import contextlib
import ctypes
import os
import re
import select
import shlex
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

from matrix.harness.scene import Scene
from matrix.harness.tasks import ScriptResult, ScriptTask
from matrix.sandbox.folder import Folder
from matrix.sandbox.process import OutputFlood
from matrix.text import printable

_KEPT_OUTPUT = 20_000
_IN_OPEN = 0x20


def run_script(scene: Scene, script: ScriptTask) -> ScriptResult:
    codex, cell = scene.codex, scene.cell
    codex.spawn(["cp", "-R", f"{script.files}/.", "."], shown_as="").check()
    launchers = Folder(cell, "/work/interpreters")
    for name, path in script.interpreters.items():
        launchers.write(name, f'#!/bin/sh\nexec {shlex.quote(path)} "$@"\n', executable=True)
    codex.env["PATH"] = f"{launchers}:{codex.env['PATH']}"
    if not script.fake_model:
        codex.spawn(["rm", codex.home.locate("config.toml")], shown_as="").check()
        del codex.env["FAKE_API_KEY"]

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
        matched = bool(script.match and re.search(script.match, output, re.MULTILINE))
        exit_code = None if cut_off else run.exit_code
        return ScriptResult(exit_code, output[-_KEPT_OUTPUT:], cut_off, was_opened(), matched)


@contextlib.contextmanager
def watching(binary: Path) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether anything has opened or run `binary`. In doubt, it says yes."""
    libc = ctypes.CDLL(None)
    descriptor = libc.inotify_init1(os.O_CLOEXEC)
    if descriptor < 0:
        yield lambda: True
        return
    try:
        watched = libc.inotify_add_watch(descriptor, bytes(binary), _IN_OPEN) >= 0
        yield lambda: not watched or bool(select.select([descriptor], [], [], 0)[0])
    finally:
        os.close(descriptor)
