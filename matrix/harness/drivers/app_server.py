"""A client for `codex app-server`, which speaks one JSON-RPC message a line."""

import itertools
import json
import re
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from matrix.harness import journal
from matrix.harness.drivers import inputs
from matrix.harness.drivers.run import Run, arrives
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.sandbox.cell import CellSandbox, DeadlineExceeded
from matrix.sandbox.folder import Folder

Message = dict[str, Any]

_METHOD_NOT_FOUND = -32601
_SLOWEST_START = 4.0
_LONGEST_CALL = 30  # seconds, for a server that keeps busy and does not answer
ENDS_OF_TURN = ("turn/completed", "codex/event/task_complete")
# How the first servers ask for approval, and spell the answers.
_EARLY_APPROVALS = ("execCommandApproval", "applyPatchApproval")
_EARLY_DECISIONS = {"accept": "approved", "decline": "denied"}
_UNKNOWN_VARIANT = re.compile(r"unknown variant `([^`]+)`, expected (.*)")


class RpcError(Exception):
    """app-server answered a call with an error."""

    def __init__(self, method: str, message: str) -> None:
        super().__init__(f"{method}: {message}")
        self.message = message


class AppServer:
    """An initialized `codex app-server`, driven as a host app would."""

    def __init__(self, cell: CellSandbox, launch: Callable[[], Run], cwd: str, experimental: bool) -> None:
        self._cell = cell
        self._launch = launch
        self._cwd = cwd
        self._experimental = experimental
        self._ids = itertools.count(1)
        self._sent: list[str] = []
        self._messages: list[Message] = []
        self._parsed = 0
        self._answered: list[object] = []
        self._slowest = 0.0
        journal.current.get().attach("app-server-input.jsonl", lambda: "".join(self._sent))
        self._connect()

    def request(self, method: str, /, **params: Any) -> Any:
        """The result of a call. An error raises RpcError, and an unknown method is `unsupported`."""
        __tracebackhide__ = True
        params = inputs.kept_keys(params)
        response = self._exchange(method, params)
        if "error" not in response:
            if method != "initialize":
                journal.note(f"{_describe(method, params)}: ok")
            return response["result"]

        message = str(response["error"].get("message"))
        unknown = _UNKNOWN_VARIANT.search(message)
        if response["error"].get("code") == _METHOD_NOT_FOUND or (unknown and unknown[1] == method):
            raise Unsupported(f"app-server does not know the method {method}")
        # The first servers say only "Invalid request", whatever is wrong.
        if message == "Invalid request" and self._exchange("made/up", {}).get("error") == response["error"]:
            raise Unsupported(f"app-server answers {method} exactly as it answers a made-up method")
        if unknown and (respelled := _respell(params, unknown[1], unknown[2])) != params:
            journal.current.get().trace.respelled.append(unknown[1])
            journal.note(f"{method} refused `{unknown[1]}`, which this release spells in another way")
            return self.request(method, **respelled)
        journal.note(f"{_describe(method, params)}: error: {message}")
        raise RpcError(method, message)

    def answers(self, method: str, /, **params: Any) -> bool:
        """Whether a call gets a result or an error, judged against the slowest call so far."""
        number = self._send_request(method, params)

        def answered() -> bool:
            return any(_answers(message, number) for message in self.messages)

        came = arrives(self._cell, lambda: answered() or self.has_exited(), f"an answer to {method}", self._slowest)
        if came and not answered():
            raise self._exited(f"an answer to {method}")
        journal.note(f"{_describe(method, params)}: {'answered' if came else 'no answer, and the server is idle'}")
        return came

    def call(self, method: str, **envelope: Any) -> Message | None:
        """The whole answer to a call, whatever it is, or None if none comes. `params=` may be left out."""
        start, limit = len(self.messages), time.monotonic() + _LONGEST_CALL
        number = self.post(method, **envelope)

        def answer() -> Message | None:
            return next((message for message in self.messages[start:] if _answers(message, number)), None)

        def is_over() -> object:
            return answer() or self.has_exited() or time.monotonic() > limit

        arrives(self._cell, is_over, f"an answer to {method}", self._slowest)
        return answer()

    def post(self, method: str, **envelope: Any) -> int:
        """Make a call, and do not wait for its answer. Returns its id."""
        number = next(self._ids)
        self._send({"id": number, "method": method, **envelope})
        return number

    def start_thread(self, **params: Any) -> "Thread":
        __tracebackhide__ = True
        return Thread(self, self.request("thread/start", **{"cwd": self._cwd, **params}))

    def resume_thread(self, thread_id: str, **params: Any) -> "Thread":
        __tracebackhide__ = True
        return Thread(self, self.request("thread/resume", threadId=thread_id, **params))

    def try_resume_thread(self, thread_id: str) -> "Thread | RpcError":
        try:
            return self.resume_thread(thread_id)
        except RpcError as error:
            return error

    @property
    def messages(self) -> list[Message]:
        """Everything that this process has sent so far."""
        with self._cell.changed:
            output = self._run.process.stdout
            end = output.rfind(b"\n") + 1
            lines = bytes(output[self._parsed : end]).split(b"\n")
            self._messages += [json.loads(line) for line in lines if line.startswith(b"{")]
            self._parsed = end
            return self._messages

    def notifications(self, method: str) -> list[Message]:
        """The params of each notification of one method so far."""
        return [message["params"] for message in self.messages if message.get("method") == method]

    @property
    def unanswered(self) -> list[Message]:
        """The requests that the server has sent us, such as for approval, and that we have not answered."""
        asked = (message for message in self.messages if "method" in message and "id" in message)
        return [request for request in asked if request["id"] not in self._answered]

    def wait_for_request(self, method: str = "") -> Message:
        """The oldest unanswered request from the server, of one method or of any."""
        __tracebackhide__ = True

        def waiting() -> list[Message]:
            return [request for request in self.unanswered if method in ("", request["method"])]

        self.wait_until(waiting, f"a request {method or 'from the server'}")
        return waiting()[0]

    def respond(self, request: Message, /, **result: Any) -> None:
        """Answer a request from the server: `respond(request, decision="accept")`."""
        journal.note(f"answered {request['method']} with {json.dumps(result)}")
        self._answered.append(request["id"])
        self._send({"id": request["id"], "result": result})

    def decide(self, request: Message, decision: str) -> None:
        """Answer a request for approval with `accept` or `decline`, as this release spells them."""
        is_early = request["method"] in _EARLY_APPROVALS
        self.respond(request, decision=_EARLY_DECISIONS.get(decision, decision) if is_early else decision)

    def wait_for(self, matches: Callable[[Message], object], what: str, *, after: int = 0) -> Message:
        """The first message that matches, skipping the first `after`."""
        __tracebackhide__ = True
        self.wait_until(lambda: any(map(matches, self.messages[after:])), what)
        return next(filter(matches, self.messages[after:]))

    def wait_until(self, holds: Callable[[], object], what: str) -> None:
        """Wait for something that this server must bring about. If it exits first, raise ServerExited."""
        __tracebackhide__ = True
        try:
            self._cell.wait(lambda: holds() or self.has_exited(), what)
        except DeadlineExceeded as error:
            raise DeadlineExceeded(f"{error}{self._unanswered_hint()}") from None
        if not holds():
            raise self._exited(what)

    def end_of_turn(self, *, after: int = 0) -> Message:
        """The turn of the first `turn/completed`, skipping the first `after` messages."""
        __tracebackhide__ = True

        def sent(*methods: str) -> list[Message]:
            return [message for message in self.messages[after:] if message.get("method") in methods]

        self.wait_until(lambda: sent(*ENDS_OF_TURN) or self.unanswered, "the turn to complete")
        if not arrives(self._cell, lambda: sent(*ENDS_OF_TURN), "the turn to complete", self._slowest):
            raise ControlFailed(f"the turn cannot complete{self._unanswered_hint()}")
        if arrives(self._cell, lambda: sent("turn/completed"), "turn/completed", 0):
            return dict(sent("turn/completed")[0]["params"]["turn"])
        # The first servers end a turn with the older event alone.
        errors = sent("codex/event/error")
        return {"status": "failed", "error": errors[0]["params"]} if errors else {"status": "completed"}

    def has_ended_a_turn(self, *, after: int) -> bool:
        return any(message.get("method") in ENDS_OF_TURN for message in self.messages[after:])

    def saved(self, thread: "Thread", kind: str) -> list[Message]:
        """The payloads of one type in a thread's rollout file, such as `turn_context`."""
        if not (path := thread.reply["thread"].get("path")):
            raise ControlFailed("this app-server does not say where it saves a thread")
        lines = Folder(self._cell, "/").read(path).split("\n")
        return [entry["payload"] for entry in map(json.loads, filter(None, lines)) if entry["type"] == kind]

    def stop(self) -> None:
        """Close its stdin, as a host app would, and end it if it then only idles."""
        self._run.process.close_stdin()
        if not arrives(self._cell, self.has_exited, "app-server to exit", 0):
            self._run.signal(signal.SIGTERM)
        self._run.wait()

    def kill(self) -> None:
        if not self.has_exited():
            self._run.kill()

    @property
    def stderr(self) -> str:
        return self._run.stderr

    def restart(self) -> Self:
        """Stop it, and go on with a new process."""
        self.stop()
        self._connect()
        return self

    def _connect(self) -> None:
        self._run = self._launch()
        self._messages = []
        self._parsed = 0
        self._answered = []
        client = {"name": "codex_matrix", "title": "codex-matrix", "version": "1"}
        extra = {"capabilities": {"experimentalApi": True}} if self._experimental else {}
        self.request("initialize", clientInfo=client, **extra)
        self._send({"method": "initialized"})

    def _exchange(self, method: str, params: Message) -> Message:
        started = time.monotonic()
        number = self._send_request(method, params)
        if method == "initialize" and not arrives(self._cell, self._has_spoken, "its first answer", _SLOWEST_START):
            self.kill()
            raise ServerExited("app-server hangs before its answer to initialize")
        response = self.wait_for(lambda message: _answers(message, number), f"an answer to {method}")
        self._slowest = max(self._slowest, time.monotonic() - started)
        return response

    def _has_spoken(self) -> bool:
        return bool(self.messages) or self.has_exited()

    def _send_request(self, method: str, params: Message) -> int:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        return number

    def _send(self, message: Message) -> None:
        params = message.get("params")
        if isinstance(params, dict):
            journal.act(f"{message.get('method')} {sorted(params)}")
            journal.tried(*inputs.sandbox_modes([params.get("sandbox")]))
        self._sent.append(json.dumps(message) + "\n")
        self._run.process.write(self._sent[-1].encode())

    def _unanswered_hint(self) -> str:
        methods = ", ".join(request["method"] for request in self.unanswered)
        return f"; nobody answered its request {methods}. Pass `decision=`, or call `respond`" if methods else ""

    def has_exited(self) -> bool:
        return self._run.exit_code is not None

    def _exited(self, what: str) -> "ServerExited":
        self._run.wait()
        return ServerExited(f"app-server exited {self._run.exit_code} before {what}: {self._run.error}")


class ServerExited(ControlFailed):
    """app-server exited while something was expected of it."""


@dataclass(frozen=True)
class Thread:
    """A conversation on an app-server. `reply` is what `thread/start` or `thread/resume` returned."""

    server: AppServer
    reply: Message

    @property
    def id(self) -> str:
        return str(self.reply["thread"]["id"])

    def start_turn(self, text: str, **params: Any) -> str:
        """Returns the turn's id at once."""
        params = dict(threadId=self.id, input=[{"type": "text", "text": text}], **params)
        try:
            started = self.server.request("turn/start", **params)
        except RpcError as error:
            mode = params.get("collaborationMode", {})
            if "settings" not in mode or "missing field `model`" not in error.message:
                raise
            # The first collaboration modes hold their settings directly.
            started = self.server.request("turn/start", **params | {"collaborationMode": mode | mode["settings"]})
        return str(started["turn"]["id"])

    def turn(self, text: str, *, decision: str | None = None, **params: Any) -> list[Message]:
        """Run a turn, which must complete, answering each approval request with `decision`. Returns its items."""
        __tracebackhide__ = True
        start = len(self.server.messages)
        self.start_turn(text, **params)
        if decision:
            self._decide_until_the_end(decision, start)
        turn = self.server.end_of_turn(after=start)
        if turn["status"] != "completed":
            raise ControlFailed(f"the turn ended as {turn['status']}: {turn.get('error')}")

        def items(method: str) -> list[Message]:
            messages = self.server.messages[start:]
            return [message["params"]["item"] for message in messages if message.get("method") == method]

        # A command's item can complete after its turn has.
        running = {item["id"] for item in items("item/started") if item["type"] == "commandExecution"}
        self.server.wait_until(lambda: running <= {item["id"] for item in items("item/completed")}, "commands to end")
        return items("item/completed")

    def _decide_until_the_end(self, decision: str, start: int) -> None:
        server = self.server
        while not server.has_ended_a_turn(after=start):
            server.wait_until(lambda: server.unanswered or server.has_ended_a_turn(after=start), "the turn to complete")
            for request in self.server.unanswered:
                if not request["method"].endswith(("/requestApproval", *_EARLY_APPROVALS)):
                    return  # waiting for the turn's end says what was left unanswered
                self.server.decide(request, decision)


def _answers(message: Message, number: int) -> bool:
    return message.get("id") == number and "method" not in message


def _respell(params: Message, rejected: str, expected: str) -> Message:
    """Early releases spell enum values in camelCase, and list their spellings in the error."""
    for spelling in re.findall(r"`([^`]+)`", expected):
        if spelling.lower() == rejected.replace("-", ""):
            return {key: spelling if value == rejected else value for key, value in params.items()}
    return params


def _describe(method: str, params: Message) -> str:
    implied = ("cwd", "threadId", "turnId") if method.startswith(("thread/", "turn/")) else ()
    shown = {key: value for key, value in params.items() if key not in implied}
    return f"{method} {json.dumps(shown)}" if shown else method
