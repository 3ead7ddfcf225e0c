"""The npm manifest, the package's size, and what the binary can do without the files beside it."""

import json
import re

from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import CODEX_MOUNT, LONE_BINARY, Scene
from matrix.harness.verdict import Unsupported
from matrix.results.items import Facts
from matrix.results.model import Setup

_MANIFEST_KEYS = ("bin", "type", "main", "exports", "engines", "os", "cpu", "license", "scripts")
_DEPENDENCY_KEYS = ("dependencies", "optionalDependencies", "peerDependencies")


@scenario(Setup.DEFAULT_MODEL)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    if not scene.manifest:
        raise Unsupported("the registry was not asked for its manifest")
    _record_manifest(recording, json.loads(scene.manifest))
    kilobytes = codex.spawn(["du", "-sk", "--apparent-size", str(CODEX_MOUNT)]).check().stdout.split()[0]
    recording.put("size:the package", Facts(size=round(int(kilobytes) * 1024, -6)))
    recording.add("output:--version", re.sub(r"\d[\w.-]*", "N", codex.run("--version").stdout.strip()))
    alone = [str(LONE_BINARY), "exec", "--skip-git-repo-check"]
    modes = {"with full access": codex.full_access, "in its sandbox": [codex.workspace_write]}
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
