"""What Codex costs, where that is steady from run to run: memory, disk, processes, and the prompt's prefix."""

import json

from matrix.harness.fakes.request import Request
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import record_effect
from matrix.harness.scene import Scene
from matrix.results.items import Facts

_MEGABYTE = 1_000_000
# Below this, the home's size is mostly that of databases' logs, which come and go.
_SMALL_HOME = 20 * _MEGABYTE


def record_memory(recording: Recording, scene: Scene, of: str) -> None:
    peaks = _peaks(scene)
    recording.put(f"cost:the peak memory of {of}", Facts(size=_rounded(sum(peaks) * 1024)))
    record_processes(recording, scene, f"the processes of {of}")


def record_processes(recording: Recording, scene: Scene, which: str) -> None:
    recording.add(f"cost:{which}", len(_peaks(scene)))


def record_home_size(recording: Recording, scene: Scene, when: str) -> None:
    usage = scene.codex.spawn(["du", "-sb", scene.codex.home.path], shown_as="").wait().stdout
    size = max(int(usage.split()[0]), _SMALL_HOME)
    recording.put(f"cost:the size of CODEX_HOME {when}", Facts(size=_rounded(size)))


def record_prefix(recording: Recording, what: str, first: Request, later: Request) -> None:
    """A provider's cache of prompts helps only while each request starts as the one before it did."""
    before, after = _as_cached(first), _as_cached(later)
    record_effect(recording, f"{what} keeps the prefix of the prompt", after[: len(before)] == before)


def _as_cached(request: Request) -> list[str]:
    """Without what travels beside the prompt, such as ids."""
    keys = ("role", "content", "tools", "name", "arguments", "input", "output")
    items = [{key: item.get(key) for key in keys} for item in request.input]
    return [json.dumps(part) for part in (request.body.get("instructions"), request.body.get("tools"), *items)]


def _peaks(scene: Scene) -> list[int]:
    """Of Codex's own processes, without the MCP servers and commands that it has started."""
    return [kilobytes for name, kilobytes in scene.cell.call("peaks") if name.startswith("codex")]


def _rounded(size: int) -> int:
    return round(size / _MEGABYTE) * _MEGABYTE
