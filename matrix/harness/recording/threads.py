"""A single turn in a new thread of app-server, however it ends."""

from typing import Any

from matrix.harness.drivers.app_server import AppServer, Thread
from matrix.harness.drivers.codex import Codex
from matrix.harness.recording.calls import complaint

FULL_ACCESS = {"sandbox": "danger-full-access", "approvalPolicy": "never"}


def server_with_threads(codex: Codex) -> AppServer:
    codex.require("app-server generate-json-schema")
    codex.require("method:thread/start")
    return codex.app_server(experimental=True)


def try_a_turn(server: AppServer, text: str = "hello", **params: Any) -> str:
    """Returns why the thread or its turn could not be started, or nothing. `params` are the thread's."""
    started = server.call("thread/start", params=params)
    if not started or "result" not in started:
        return complaint(started)
    return try_input(Thread(server, started["result"]), [{"type": "text", "text": text}])


def try_input(thread: Thread, parts: list[dict[str, Any]]) -> str:
    """Returns why the turn could not be started, or nothing once it has ended."""
    server, start = thread.server, len(thread.server.messages)
    if why := complaint(server.call("turn/start", params={"threadId": thread.id, "input": parts})):
        return why
    server.end_of_turn(after=start)
    return ""
