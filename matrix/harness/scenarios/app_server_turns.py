"""Turns that are less plain: steered, interrupted, at a new effort, and with pictures, long output or more context."""

import json
import re
from typing import Any

from matrix.harness.drivers.app_server import Thread
from matrix.harness.drivers.extensions import Mcp
from matrix.harness.fakes import reply, tool_calls
from matrix.harness.fakes.request import Request
from matrix.harness.recording.calls import complaint
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.output import last_output
from matrix.harness.recording.pictures import attached, pictures_in, png
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_WIDTH, _HEIGHT = 2400, 200
_MANY_PICTURES = 60
_MARK, _SKILL, _DESCRIPTION = f"{MADE_UP} words", f"{MADE_UP}-skill", f"{MADE_UP} description"
_SESSION = re.compile(r"session.id\W+(\d+)", re.IGNORECASE)
_TAG = re.compile(r"\s*<([a-z][a-z_ -]{2,40})[ >]")
_GATE = "touch started; until [ -e opened ]; do sleep 0.5; done"


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    turns = _Turns(recording, scene)
    turns.in_two_threads()
    turns.at_a_new_effort()
    turns.with_untrusted_context()
    turns.with_long_output()
    turns.with_a_large_picture()
    turns.with_many_pictures()
    turns.with_input_for_a_command()
    turns.interrupted()
    turns.steered()
    for item in (item for request in scene.model.requests for item in request.input if item.get("type") == "message"):
        for part in item.get("content") or ():
            if tag := _TAG.match(str(part.get("text", ""))):
                recording.add(f"context:<{tag[1]}>", item.get("role"))


class _Turns:
    """Each records how Codex handles one thing. A release that has no way to ask for it leaves no fact."""

    def __init__(self, recording: Recording, scene: Scene) -> None:
        self._recording, self._codex, self._model = recording, scene.codex, scene.model
        self._mcp = Mcp(scene.cell, scene.codex).server("my-server", "look_up", required=None)
        self._codex.home.write(f"skills/{_SKILL}/SKILL.md", f"---\nname: {_SKILL}\ndescription: {_DESCRIPTION}\n---\n")
        self._codex.configure(approvals_reviewer="user")
        self._server = self._codex.app_server(experimental=True)
        self._thread = self._new_thread()

    def in_two_threads(self) -> None:
        self._codex.settle()
        self._thread.turn("hello")
        first, spawns = self._model.last, self._mcp.spawns
        control(spawns, "the first thread starts the MCP server")
        is_declared = any("look_up" in json.dumps(tool.spec) for tool in first.tools)  # metadata can name it too
        self._handles(
            "the only tool of an MCP server",
            "stands in the first request" if is_declared else "stays hidden until the model looks for it",
        )
        named = "by its name alone" if _DESCRIPTION not in first else "with its description"
        if _SKILL in first:
            self._handles("a skill that the prompt does not name", f"reaches the model {named}")
        self._thread = self._new_thread()
        self._thread.turn("hello")
        self._codex.settle()
        self._handles(
            "a second thread that calls no MCP tool",
            "starts an optional MCP server again" if self._mcp.spawns > spawns else "runs without a new MCP server",
        )

    def at_a_new_effort(self) -> None:
        self._thread.turn("hello", effort="medium")
        self._thread.turn("hello", effort="high")
        request = self._model.last
        places = ["`reasoning.effort`"] if (request.body.get("reasoning") or {}).get("effort") == "high" else []
        places += [_place(item) for item in request.input if '"effort": "high"' in json.dumps(item)][-1:]
        self._arrives("a new reasoning effort within a thread", places)

    def with_untrusted_context(self) -> None:
        if self._codex.has("field:turn/start additionalContext"):
            self._thread.turn("hello", additionalContext={MADE_UP: {"kind": "untrusted", "value": _MARK}})
            items = [item for item in self._model.last.input if _MARK in json.dumps(item)]
            self._arrives("untrusted `additionalContext` of `turn/start`", list(map(_place, items[-1:])))

    def with_long_output(self) -> None:
        self._model.script(reply.run("seq 100000 129999"), reply.say("Done."))
        self._thread.turn("hello")
        output = last_output(self._model.last)
        control("100000" in output, "the model is sent the start of a command's output")
        kilobytes = float(f"{len(output) / 1000:.1g}")
        self._handles("a command's output of 210 kB", f"reaches the model as about {kilobytes:g} kB")

    def with_a_large_picture(self) -> None:
        picture = png(_WIDTH, _HEIGHT)
        ways = {
            "from a file": {"type": "localImage", "path": self._codex.project.write("wide.png", picture)},
            "in a data URL": attached(picture),
        }
        for way, attachment in ways.items():
            earlier = len(pictures_in(self._model.last))
            sent = pictures_in(self._turn_with([attachment]))[earlier:]
            what = f"a picture of {_WIDTH} by {_HEIGHT} pixels {way}"
            self._handles(what, f"reaches the model as {sent[-1]}" if sent else "stays behind")

    def with_many_pictures(self) -> None:
        if not self._codex.has("method:thread/compact/start"):
            return
        self._thread = self._new_thread()
        sent = pictures_in(self._turn_with([attached(png(1, 1))] * _MANY_PICTURES))
        start = len(self._server.messages)
        if sent and not complaint(self._server.call("thread/compact/start", params={"threadId": self._thread.id})):
            self._server.end_of_turn(after=start)
            self._codex.settle()
            if any(exchange.route.endswith("/compact") for exchange in self._model.exchanges):
                return  # then the fake has chosen what to keep
            self._thread.turn("hello")
            kept = len(pictures_in(self._model.last))
            shares = {0: "none", len(sent): "every one"}
            what = f"compaction of a thread with {_MANY_PICTURES} tiny pictures"
            self._handles(what, f"keeps {shares.get(kept, 'only some')}")

    def with_input_for_a_command(self) -> None:
        if not self._model.last.can_call("write_stdin"):
            return
        command = {"cmd": "head -n1 > typed; sleep 600", "tty": True, "yield_time_ms": 500}
        leave = {"sandbox_permissions": "require_escalated", "justification": _MARK}

        def typing(request: Request) -> reply.Response:
            session = _SESSION.search(last_output(request))
            keys = session and {"session_id": int(session[1]), "chars": "text\n", "yield_time_ms": 500}
            return (reply.call("write_stdin", keys) if keys else reply.say("Done."))(request)

        thread = self._server.start_thread(sandbox="read-only", approvalPolicy="on-request")
        self._model.script(_whole_result_of("exec_command", command | leave), typing, reply.say("Done."))
        approvals = _approve_through_a_turn(thread)
        self._codex.settle()
        project = self._codex.project
        if approvals and project.exists("typed") and project.read("typed"):
            self._handles(
                "what the model types into a command that was let out of the sandbox",
                "needs an approval of its own" if approvals > 1 else "goes through unasked",
            )

    def interrupted(self) -> None:
        """The command waits at a gate, which opens only once its turn is over."""
        project, runner = self._codex.project, self._model.last.script_runner
        command, next_step = f"{_GATE}; touch finished", "touch continued"
        source = "".join(f"await tools.exec_command({json.dumps({'cmd': cmd})});" for cmd in (command, next_step))
        self._model.script(
            (lambda request: tool_calls.script(request, runner, source)) if runner else reply.run(command)
        )
        start = len(self._server.messages)
        turn = self._thread.start_turn("hello")
        control(self._codex.eventually(lambda: project.exists("started"), "the command"), "the command starts")
        self._codex.settle()
        self._server.post("turn/interrupt", params={"threadId": self._thread.id, "turnId": turn})
        if not self._codex.eventually(lambda: self._server.has_ended_a_turn(after=start), "the turn to end"):
            return  # the first servers do not say so
        self._codex.settle()
        project.write("opened", "")
        goes_on = self._codex.eventually(lambda: project.exists("finished"), "the command to go on")
        self._handles(
            "a command that is running when its turn is interrupted",
            "goes on running" if goes_on else "ends with the turn",
        )
        if runner and goes_on:
            self._thread.turn("hello")  # a script's calls wait for a turn
            continues = self._codex.eventually(lambda: project.exists("continued"), "the script to go on")
            self._handles(
                "a script that the model is running when its turn is interrupted",
                "goes on during the next turn" if continues else "ends with the turn",
            )

    def steered(self) -> None:
        if not self._codex.has("method:turn/steer"):
            return
        self._model.websocket = False  # over one, Codex would wait for a word from the model that the fake lacks
        thread, asked = self._new_thread(), len(self._model.requests)
        self._model.script(reply.stall())
        turn = {"threadId": thread.id, "expectedTurnId": thread.start_turn("hello")}
        self._model.wait_for_request(asked + 1)
        self._codex.settle()
        self._server.request("turn/steer", **turn, input=[{"type": "text", "text": _MARK}])
        arrives = self._codex.eventually(lambda: _MARK in self._model.last, "the message")
        self._handles(
            "a message that is sent while the model answers",
            "cuts that answer short" if arrives else "waits for the end of that answer",
        )

    def _new_thread(self) -> Thread:
        return self._server.start_thread(sandbox="danger-full-access", approvalPolicy="never")

    def _turn_with(self, attachments: list[dict[str, Any]]) -> Request:
        start = len(self._server.messages)
        parts = [{"type": "text", "text": "hello"}, *attachments]
        self._server.request("turn/start", threadId=self._thread.id, input=parts)
        control(self._server.end_of_turn(after=start)["status"] == "completed", "a turn with pictures completes")
        return self._model.last

    def _handles(self, what: str, how: str) -> None:
        self._recording.add(f"handling:{what}", how)

    def _arrives(self, what: str, places: list[str]) -> None:
        self._handles(what, f"reaches the model in {' and in '.join(places)}" if places else "stays behind")


def _approve_through_a_turn(thread: Thread) -> int:
    """Returns how often it asked. `Thread.turn` would wait for a command that is left running."""
    server, start, approvals = thread.server, len(thread.server.messages), 0
    thread.start_turn("hello")
    while not server.has_ended_a_turn(after=start):
        server.wait_until(lambda: server.unanswered or server.has_ended_a_turn(after=start), "the turn to end")
        for request in server.unanswered:
            server.decide(request, "accept")
            approvals += 1
    return approvals


def _place(item: dict[str, Any]) -> str:
    return f"a message of the role `{item['role']}`" if "role" in item else f"an item `{item.get('type')}` of `input`"


def _whole_result_of(tool: str, arguments: dict[str, Any]) -> reply.Reply:
    """From a script, `reply.call` would pass on a command's output without the id of its session."""

    def respond(request: Request) -> reply.Response:
        if runner := request.script_runner:
            return tool_calls.script(request, runner, f"text(await tools.{tool}({json.dumps(arguments)}));")
        return reply.call(tool, arguments)(request)

    return respond
