"""Run a user's own reproducer."""

import re
import shlex
import signal
import tomllib
from pathlib import Path

from matrix.harness import journal
from matrix.harness.drivers.config_file import merge_config
from matrix.harness.drivers.config_loader import dotted, flat
from matrix.harness.fakes.scripted import as_reply, serve_requests
from matrix.harness.junit import read_report
from matrix.harness.scene import Scene
from matrix.harness.tasks import ScriptResult, ScriptTask, TestReport
from matrix.harness.usage import CallLogger
from matrix.redaction import redacted
from matrix.results.model import Setup
from matrix.results.usage import Usage
from matrix.sandbox.folder import TOOLS, Folder
from matrix.sandbox.process import OutputFlood
from matrix.sandbox.watch import watching
from matrix.text import one_line, printable

_KEPT_OUTPUT = 20_000
# There is no network, so package managers should use what is installed, and say so at once if that is not enough.
_OFFLINE = {"npm_config_offline": "true", "npm_config_update_notifier": "false", "UV_NO_SYNC": "1", "UV_OFFLINE": "1"}


def run_script(scene: Scene, script: ScriptTask) -> ScriptResult:
    codex, cell = scene.codex, scene.cell
    if script.project:
        codex.project = Folder(cell, script.project.cwd)
        codex.env |= _OFFLINE | script.project.variables
        codex.env["PATH"] = codex.env["PATH"].replace(TOOLS, ":".join([TOOLS, *script.project.on_path]), 1)
    _copy_in(scene, script)
    _configure(scene, script)
    stale = _remove_old_report(scene, script.junit) if script.junit else None
    recorder = CallLogger.put_on_path(scene, script) if script.records_usage or script.explains else None
    binary = recorder.path if recorder else codex.binary
    argv = [word.replace("{codex}", binary) for word in script.argv]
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
        calls, transcript = recorder.calls() if recorder and script.explains else ([], "")
        run.process.signal(signal.SIGKILL, group=True)
        output = printable(run.stdout)
        usage = recorder.usage() if recorder else None
        return ScriptResult(
            exit_code=None if cut_off else run.exit_code,
            output=redacted(output)[-_KEPT_OUTPUT:],
            cut_off=cut_off,
            used_codex=was_opened() and _had_a_way_to_codex(scene, script, usage),
            matching_line=_matching_line(script, output),
            report=(stale or read_report(codex.project, script.junit)) if script.junit else None,
            usage=usage,
            calls=calls,
            transcript=transcript,
        )


def _remove_old_report(scene: Scene, name: str) -> TestReport | None:
    """One that an earlier run left would pass for this run's. Returns what stands for the report if it stays."""
    run = scene.codex.spawn(["rm", "-f", "--", name], shown_as="").wait()
    problem = f"an old {name} cannot be removed, so no report there can be trusted ({run.error})"
    return TestReport(problem=one_line(problem), is_missing=True) if run.exit_code else None


def _had_a_way_to_codex(scene: Scene, script: ScriptTask, usage: Usage | None) -> bool:
    """Anything on this machine may open the binary. Every way to it in this cell, but for {codex}, is one link."""
    if usage:
        return bool(usage.command_lines)
    return any("{codex}" in word for word in script.argv) or scene.launcher.was_found_on_path()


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


def _configure(scene: Scene, script: ScriptTask) -> None:
    codex, model = scene.codex, scene.model
    if script.setup:
        model.script(*(as_reply(scripted, model) for scripted in script.replies))
        codex.env["CODEX_MATRIX_MODEL_URL"] = model.url
        codex.env["CODEX_MATRIX_REQUESTS_URL"] = serve_requests(scene.cell, model)
        if script.project and script.setup is not Setup.SIGNED_IN:  # a client may give Codex few of its variables
            codex.configure_provider(env_key=None)
        settings = tomllib.loads(script.config or "")
        settings.pop("model_provider", None)  # no other provider can be reached
        merge_config(codex.home, settings)
        if settings:  # its values may be secrets
            journal.note(f"config.toml also sets {', '.join(map(dotted, flat(settings)))}")
        return
    del codex.env["FAKE_API_KEY"]
    codex.spawn(["rm", codex.home.locate("config.toml")], shown_as="").check()
    if script.config is not None:
        codex.home.unrecorded.write("config.toml", script.config)


def _matching_line(script: ScriptTask, output: str) -> str | None:
    found = re.search(script.match, output, re.MULTILINE) if script.match else None
    if not found:
        return None
    start = output.rfind("\n", 0, found.start()) + 1
    return one_line(output[start : found.end()] + output[found.end() :].partition("\n")[0])
