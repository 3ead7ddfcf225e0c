"""Turns with pictures, a skill, no text or a huge one; and calls on threads that are archived, unsaved or foreign."""

import re
from collections.abc import Iterator
from typing import Any

from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.extensions import Skills
from matrix.harness.recording.calls import complaint, is_unknown
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.pictures import attached, png
from matrix.harness.recording.threads import server_with_threads, try_input
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_THREAD_CALLS: dict[str, dict[str, Any]] = {
    "thread/read": {"includeTurns": True},
    "thread/name/set": {"name": "A name"},
    "thread/fork": {},
    "thread/resume": {},
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    server = server_with_threads(scene.codex)
    thread = server.start_thread()
    for case, part in _inputs(scene).items():
        _record(recording, f"turn/start (with {case})", try_input(thread, [part]))
    for state, thread_id in _threads(scene, server):
        for method, params in _THREAD_CALLS.items():
            answer = server.call(method, params={"threadId": thread_id, **params})
            if not is_unknown(method, answer):
                _record(recording, f"{method} (on {state})", complaint(answer))


def _record(recording: Recording, call: str, why_not: str) -> None:
    said = re.sub(r" \d{7,} ", " N ", why_not)  # a long number would be taken for an id
    recording.outcome(f"call:{call}", "refused" if why_not else "ok", said)


def _inputs(scene: Scene) -> dict[str, dict[str, str]]:
    project, picture = scene.codex.project, png(1, 1)
    skill = project.write(".codex/skills/a-skill/SKILL.md", Skills.text("a-skill"))
    return {
        "a picture in a data URL": attached(picture),
        "a picture at an HTTP URL": {"type": "image", "url": f"{scene.model.url}/picture.png"},
        "a picture in a file": {"type": "localImage", "path": project.write("picture.png", picture)},
        "a picture whose file is missing": {"type": "localImage", "path": project.locate("missing.png")},
        "a skill": {"type": "skill", "name": "a-skill", "path": skill},
        "an empty text": {"type": "text", "text": ""},
        "a text of two million characters": {"type": "text", "text": "A word or two here. " * 100_000},
    }


def _threads(scene: Scene, server: AppServer) -> Iterator[tuple[str, str]]:
    """Each has had a turn."""
    archived = server.start_thread()
    archived.turn("hello")
    if not complaint(server.call("thread/archive", params={"threadId": archived.id})):
        yield "an archived thread", archived.id
    if scene.codex.has("field:thread/start ephemeral"):
        unsaved = server.start_thread(ephemeral=True)
        unsaved.turn("hello")
        yield "an ephemeral thread", unsaved.id
    earlier = scene.codex.rollouts.keys()
    scene.codex.exec("hello")
    for saved in scene.codex.rollouts.keys() - earlier:
        yield "a session that `codex exec` saved", saved
