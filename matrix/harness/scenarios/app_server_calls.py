"""Scenarios for `codex app-server`."""

from typing import Any

from matrix.harness.drivers.app_server import AppServer, Message
from matrix.harness.fakes import reply
from matrix.harness.scenarios import work
from matrix.harness.scenarios.files import record_home
from matrix.harness.scenarios.recording import Recording, sentence
from matrix.harness.scenarios.traffic import record_account, record_mcp, record_model
from matrix.harness.scene import Scene
from matrix.results.items import Facts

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
_WARNINGS = ("warning", "configWarning", "deprecationNotice")


def working_thread(recording: Recording, scene: Scene) -> None:
    """A turn with a command, a patch and an MCP call; one that needs approval; one that fails; and a compaction."""
    mcp = work.add_server(scene)
    scene.codex.configure(approvals_reviewer="user")
    server = scene.codex.app_server()
    thread = server.start_thread(sandbox="danger-full-access", approvalPolicy="never")
    work.script_a_turn(scene)
    thread.turn("opening prompt")
    work.record_work(recording, scene, mcp)
    scene.model.unhurried = False

    guarded = server.start_thread(sandbox="read-only", approvalPolicy="on-request")
    scene.model.script(reply.run("touch approved", escalate=True), reply.patch("*** Add File: asked.txt\n+text"))
    guarded.turn("ask first", decision="accept")
    scene.model.script(reply.http_error(400))
    start = len(server.messages)
    guarded.start_turn("go wrong")
    server.end_of_turn(after=start)
    scene.codex.settle()
    _call(recording, server, "thread/read", "includeTurns", params={"threadId": thread.id, "includeTurns": True})
    _call(recording, server, "thread/compact/start", "", params={"threadId": thread.id})
    scene.codex.settle()
    for method in ("model/list", "account/read"):
        _call(recording, server, method, "", params={})
    _record_messages(recording, server.messages)
    recording.shape("reply:thread/start", thread.reply)
    server.stop()
    record_model(recording, scene)
    record_account(recording, scene)
    record_mcp(recording, mcp)
    record_home(recording, scene.codex)


def common_calls(recording: Recording, scene: Scene) -> None:
    """What clients call most: on a fresh thread and on a used one, and with optional parts left out or null."""
    server = scene.codex.app_server()
    recording.shape("reply:initialize", next(message["result"] for message in server.messages if "result" in message))
    used, kept = server.start_thread(), server.start_thread()
    for thread in (used, kept):
        thread.turn("hello")
    scene.codex.settle()
    for method in _LISTS:
        _call(recording, server, method, "", params={})
        _call(recording, server, method, "no params")
        _call(recording, server, method, "null params", params=None)
    _call(recording, server, "thread/start", "nothing given", params={})
    _call(recording, server, "thread/start", "optional fields null", params=dict.fromkeys(_OPTIONAL))
    _call(recording, server, "thread/start", "an unknown field", params={"madeUp": True})
    _call(recording, server, "command/exec", "", params={"command": ["true"]})
    _call(
        recording, server, "thread/resume", "an unknown id", params={"threadId": "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee"}
    )
    for method, detail, params in _THREAD_CALLS:
        fresh = server.start_thread()
        _call(recording, server, method, f"{detail}a fresh thread", params={"threadId": fresh.id, **params})
        _call(recording, server, method, f"{detail}a used thread", params={"threadId": used.id, **params})
    held = {"threadId": kept.id}
    second = scene.codex.app_server()
    _call(recording, second, "thread/resume", "a thread that another server has open", params=held)
    server.stop()
    _call(recording, second, "thread/resume", "after a restart", params=held)
    text = {"type": "text", "text": "hello"}
    _call(
        recording,
        second,
        "turn/start",
        "optional fields null",
        params={**held, "input": [text], "model": None, "effort": None},
    )


def _call(recording: Recording, server: AppServer, method: str, case: str, **envelope: Any) -> None:
    answer = server.call(method, **envelope)
    name = f"call:{method} ({case})" if case else f"call:{method}"
    if not answer:
        recording.put(name, Facts(values=("no answer",)))
    elif "error" not in answer:
        recording.put(name, Facts(values=("ok",)))
        recording.shape(f"reply:{method}", answer["result"])
    elif f"unknown variant `{method}`" not in (message := str(answer["error"].get("message"))):
        recording.put(name, Facts(values=(f"error {answer['error'].get('code')}",), note=sentence(message)))


def _record_messages(recording: Recording, messages: list[Message]) -> None:
    for message in messages:
        if method := message.get("method"):
            params = message.get("params") or {}
            recording.shape(f"message:{method}", params)
            recording.shape("message:every message", message, without=["id", "method", "params"])
            if method in _WARNINGS:
                recording.add(f"warning:{sentence(str(params.get('message') or params.get('summary')))}")
