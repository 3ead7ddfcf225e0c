"""Scenarios for the terminal interface, and for those who package Codex."""

import json
import re

from matrix.harness.fakes import reply
from matrix.harness.fakes.recorders import Recorders
from matrix.harness.scenarios import work
from matrix.harness.scenarios.exec_turns import record_notifications
from matrix.harness.scenarios.files import record_home
from matrix.harness.scenarios.recording import Recording
from matrix.harness.scenarios.traffic import record_account, record_model
from matrix.harness.scenarios.work import finish, record_effect
from matrix.harness.scene import CODEX_MOUNT, LONE_BINARY, Scene
from matrix.results.items import Facts

_MANIFEST_KEYS = ("bin", "type", "main", "exports", "engines", "os", "cpu", "license", "scripts")
_DEPENDENCY_KEYS = ("dependencies", "optionalDependencies", "peerDependencies")


def terminal_turn(recording: Recording, scene: Scene) -> None:
    """A turn in the terminal interface, from its start to `/quit`."""
    codex, server = scene.codex, work.add_server(scene)
    notifier = Recorders(scene.cell).command("notifier")
    codex.configure(notify=[notifier.command], sandbox_mode="danger-full-access", approval_policy="never")
    terminal = codex.tui()
    work.script_a_turn(scene)
    terminal.turn("opening prompt")
    codex.settle()
    record_notifications(recording, notifier.seen)
    terminal.quit()
    record_effect(
        recording,
        "a process outlives the terminal interface",
        not codex.eventually(lambda: not scene.cell.call("occupied"), "its helpers to end"),
    )
    work.record_work(recording, scene, server)
    record_model(recording, scene)
    record_account(recording, scene)
    record_home(recording, codex)


def package(recording: Recording, scene: Scene, manifest: str) -> None:
    """The npm manifest, the package's size, and what the binary can do without the files beside it."""
    codex = scene.codex
    _record_manifest(recording, json.loads(manifest))
    kilobytes = codex.spawn(["du", "-sk", "--apparent-size", str(CODEX_MOUNT)]).check().stdout.split()[0]
    recording.put("size:the package", Facts(size=round(int(kilobytes) * 1024, -6)))
    recording.add("output:--version", re.sub(r"\d[\w.-]*", "N", codex.run("--version").stdout.strip()))
    alone = [str(LONE_BINARY), "exec", "--skip-git-repo-check"]
    modes = {"with full access": codex.full_access, "in its sandbox": ["--sandbox=workspace-write"]}
    for mode, flags in modes.items():
        scene.model.script(reply.run("echo ran-$((1+1))"))
        run = finish(recording, scene, f"the binary alone, {mode}", codex.spawn([*alone, *flags, "Hello"]))
        ran = any("ran-2" in request.tool_output for request in run.requests)
        record_effect(recording, f"the binary alone runs a command {mode}", ran)


def _record_manifest(recording: Recording, manifest: dict[str, object]) -> None:
    for key in (*_MANIFEST_KEYS, *_DEPENDENCY_KEYS):
        value = manifest.get(key)
        if isinstance(value, dict):
            recording.add(f"manifest:{key}")
            for name, inner in value.items():
                shown = str(inner).replace(str(manifest.get("version")), "VERSION")
                recording.add(f"manifest:{key} {name.removeprefix('@')}", *([] if key == "scripts" else [shown]))
        elif value:
            recording.add(f"manifest:{key}", *(value if isinstance(value, list) else [value]))
