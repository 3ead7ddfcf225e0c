"""Every method in app-server's schema, with params that are built from that schema and from real ids."""

import time
from typing import Any

from matrix.facts.walks import Reach, Walked
from matrix.harness.drivers.app_server import AppServer, Message
from matrix.harness.drivers.protocol_schema import Declared, declared, words_of
from matrix.harness.fakes import reply
from matrix.harness.recording import furniture, order, work
from matrix.harness.recording.accounts import fill_the_account
from matrix.harness.recording.calls import Answerer, complaint, is_unknown, record_answer, record_messages
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.samples import Samples
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_RUNNING = f"{MADE_UP}-running"
_LONGEST_SETTLING = 20
# A goal makes Codex start turn after turn, and the fake model never says that it has been reached.
_MOST_REQUESTS_OF_A_CALL = 6
_NEWS = ("changed", "updated", "error")
# Codex sends an interim result after a timer, so only if a call happens to be slow.
_INTERIM = "/partial"


@scenario(Setup.SIGNED_IN, crashes=True)
def record(recording: Recording, scene: Scene) -> None:
    walk = _Walk(recording, scene)
    for method in sorted(walk.methods, key=lambda method: order.phase(method.name)):
        if why := order.why_left_out(method.name):
            recording.walked(Walked.METHOD, method.name, Reach.LEFT_OUT, why)
        elif method.name != "initialize":
            walk.visit(method)
    recording.walked(Walked.METHOD, "initialize", Reach.AT_WORK)
    record_messages(recording, walk.messages)


class _Walk:
    """One server with a thread that has had a turn. If a call hangs it or ends it, another takes its place."""

    def __init__(self, recording: Recording, scene: Scene) -> None:
        bundle = scene.codex.abilities.whole_schema()
        self.methods = [message for message in declared(bundle) if message.kind == "method" and message.from_client]
        self._answerer = Answerer(bundle)
        self._recording, self._scene = recording, scene
        for message in declared(bundle):
            if not message.from_client:
                why = (
                    "only a slow call sends it" if message.name.endswith(_INTERIM) else "no scenario made Codex send it"
                )
                recording.walked(Walked(message.kind), message.name, Reach.LEFT_OUT, why)
        furniture.furnish(scene)
        fill_the_account(scene)
        self._samples = Samples(_real_values(scene, work.add_server(scene).name), bundle)
        self.server = self._start()

    @property
    def messages(self) -> list[Message]:
        return [message for message in self.server.messages if not message.get("method", "").endswith(_INTERIM)]

    def visit(self, method: Declared) -> None:
        name, start = method.name, len(self.messages)
        answer = self._best_answer(method)
        if is_unknown(name, answer):
            self._recording.outcome(f"call:{name}", "refused", "it is listed, but app-server does not know it")
        elif self.server.has_exited():
            self._recording.outcome(f"call:{name}", "ends the server")
        else:
            record_answer(self._recording, f"call:{name}", name, answer)
        said = complaint(answer)
        self._recording.walked(Walked.METHOD, name, Reach.TRIED if said else Reach.AT_WORK, said)
        if not answer or not (order.only_reads(name) or self._settles()):
            record_messages(self._recording, self.messages)
            self.server.kill()
            self.server = self._start()
        elif not said:
            self._samples.learn(answer["result"], name.split("/")[-2] if "/" in name else "")
            self._record_what_followed(name, self.messages[start:])

    def _record_what_followed(self, name: str, messages: list[Message]) -> None:
        """Only where the first attempt had a result, since any other may have set off notifications of its own."""
        if not order.only_reads(name) and sum("method" not in message for message in messages) == 1:
            self._recording.add(f"follows:{name}")
            for sent in (message["method"] for message in messages if "method" in message):
                # News of a change can come late, after a timer, and so during another call.
                if words_of(sent)[-1] not in _NEWS or {*words_of(sent)} & {*words_of(name)} - {"thread"}:
                    self._recording.add(f"follows:{name} {sent}")

    def _best_answer(self, method: Declared) -> Message | None:
        """The first result among the attempts, or else the answer to the plainest."""
        first = self._attempts(method)
        if first and "error" in first and "threadId" in (self._samples.of(method.params) or {}):
            in_a_turn = "turn" in words_of(complaint(first))
            self._new_thread(in_a_turn=in_a_turn)
            again = self._attempts(method)
            if in_a_turn:
                self._interrupt()
            if not complaint(again):
                return again
        return first

    def _attempts(self, method: Declared) -> Message | None:
        answers = []
        for params in self._samples.attempts(method.params):
            answers.append(self.server.call(method.name, params=params))
            if not answers[-1] or "result" in answers[-1]:
                return answers[-1]
        return answers[0]

    def _start(self) -> AppServer:
        self.server = self._scene.codex.app_server(experimental=True)
        running = {"command": ["cat"], "tty": True, "cwd": self._scene.codex.project.path}
        self.server.post("process/spawn", params=running | {"processHandle": _RUNNING, "timeoutMs": None})
        if any(method.name == "command/exec/write" for method in self.methods):
            self.server.post("command/exec", params=running | {"processId": _RUNNING, "disableTimeout": True})
        self._new_thread(in_a_turn=False)
        return self.server

    def _new_thread(self, *, in_a_turn: bool) -> None:
        """An earlier call can have left the last one archived, unloaded or without turns."""
        model = self._scene.model
        started = self.server.call("thread/start", params={"cwd": self._scene.codex.project.path})
        if not started or "result" not in started:
            return
        thread = {"threadId": started["result"]["thread"]["id"]}
        self._samples.known["thread id"] = (thread["threadId"],)
        model.script(*([reply.stall()] if in_a_turn else []))
        turn = self.server.call("turn/start", params=thread | {"input": [{"type": "text", "text": "hello"}]})
        if turn and "result" in turn:
            self._samples.known["turn id"] = (turn["result"]["turn"]["id"],)
        self._settles()
        model.script()

    def _interrupt(self) -> None:
        known = self._samples.known
        self.server.post("turn/interrupt", params={"threadId": known["thread id"][0], "turnId": known["turn id"][0]})

    def _settles(self) -> bool:
        """Whether the server falls idle, with each of its own requests answered."""
        requests, limit = self._scene.model.requests, time.monotonic() + _LONGEST_SETTLING
        most_requests = len(requests) + _MOST_REQUESTS_OF_A_CALL

        def runs_away() -> bool:
            return len(requests) > most_requests or time.monotonic() > limit

        while self._scene.cell.wait_until_idle(lambda: self.server.unanswered or runs_away(), "the server to idle"):
            if runs_away():
                return False
            self._answerer.answer(self.server)
        return not self.server.has_exited()


def _real_values(scene: Scene, mcp_server: str) -> dict[str, tuple[Any, ...]]:
    codex, market = scene.codex, furniture.marketplace_of(scene)
    scratch = codex.outside / "scratch"
    file = scratch.write("file.txt", "Words.")
    return {
        "cwd": (codex.project.path,),
        "root": (codex.project.path,),
        "path": (file, scratch.path, scratch.locate("new")),
        "destination path": (scratch.locate("copy.txt"),),
        "save path": (scratch.locate("saved.zip"),),
        "key path": ("hide_agent_reasoning",),
        "value": (True,),
        "command": (["echo", "hello"], "echo hello"),
        "process id": (_RUNNING,),
        "process handle": (_RUNNING, MADE_UP),
        "data base": ("V29yZHMu",),
        "delta base": ("V29yZHMu",),
        "source": (market.path,),
        "marketplace name": (furniture.MARKETPLACE,),
        "marketplace path": (market.locate(furniture.MARKETPLACE_FILE),),
        "plugin name": (furniture.PLUGIN,),
        "plugin path": (market.locate(furniture.PLUGIN),),
        "plugin id": (f"{furniture.PLUGIN}@{furniture.MARKETPLACE}",),
        "server": (mcp_server,),
        "tool": ("look_up",),
        "uri": (work.RESOURCE,),
        "query": ("notes",),
        "search term": ("hello",),
        "name": (MADE_UP, mcp_server),
        "provider id": (MADE_UP, "openai"),
    }
