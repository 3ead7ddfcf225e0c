"""What clients call most: on a fresh thread and on a used one, and with optional parts left out or null."""

from typing import Any

from matrix.harness.recording.calls import record_call
from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_LISTS = ("model/list", "thread/list", "thread/loaded/list", "skills/list", "mcpServerStatus/list", "account/read")
_THREAD_CALLS: list[tuple[str, str, dict[str, Any]]] = [
    ("thread/read", "", {}),
    ("thread/read", "includeTurns, ", {"includeTurns": True}),
    ("thread/turns/list", "", {}),
    ("thread/resume", "", {}),
    ("thread/fork", "", {}),
    ("thread/name/set", "", {"name": "A name"}),
    ("thread/rollback", "", {"numTurns": 1}),
    ("thread/archive", "", {}),
    ("thread/unarchive", "", {}),
    ("thread/unsubscribe", "", {}),
]
_OPTIONAL = ("model", "modelProvider", "cwd", "approvalPolicy", "sandbox", "config", "baseInstructions", "serviceTier")


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    server = scene.codex.app_server()
    recording.shape("reply:initialize", next(message["result"] for message in server.messages if "result" in message))
    used, kept = server.start_thread(), server.start_thread()
    for thread in (used, kept):
        thread.turn("hello")
    scene.codex.settle()
    for method in _LISTS:
        record_call(recording, server, method, "", params={})
        record_call(recording, server, method, "no params")
        record_call(recording, server, method, "null params", params=None)
    record_call(recording, server, "thread/start", "nothing given", params={})
    record_call(recording, server, "thread/start", "optional fields null", params=dict.fromkeys(_OPTIONAL))
    record_call(recording, server, "thread/start", "an unknown field", params={"madeUp": True})
    record_call(recording, server, "command/exec", "", params={"command": ["true"]})
    record_call(
        recording, server, "thread/resume", "an unknown id", params={"threadId": "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee"}
    )
    for method, detail, params in _THREAD_CALLS:
        fresh = server.start_thread()
        record_call(recording, server, method, f"{detail}a fresh thread", params={"threadId": fresh.id, **params})
        record_call(recording, server, method, f"{detail}a used thread", params={"threadId": used.id, **params})
    held = {"threadId": kept.id}
    second = scene.codex.app_server()
    record_call(recording, second, "thread/resume", "a thread that another server has open", params=held)
    server.stop()
    record_call(recording, second, "thread/resume", "after a restart", params=held)
    text = {"type": "text", "text": "hello"}
    record_call(
        recording,
        second,
        "turn/start",
        "optional fields null",
        params={**held, "input": [text], "model": None, "effort": None},
    )
