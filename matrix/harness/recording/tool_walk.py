"""A model that calls every tool that it is offered: once well, and once so that the call fails."""

import json
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

from matrix.facts.walks import Reach, Walked
from matrix.harness import journal
from matrix.harness.drivers.config_loader import WRONG_FOR_ANY_KEY
from matrix.harness.fakes import reply, tool_calls
from matrix.harness.fakes.declarations import script_tools
from matrix.harness.fakes.request import Request, Tool
from matrix.harness.recording import furniture, order, work
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.output import last_output, record_text
from matrix.harness.recording.samples import Samples
from matrix.harness.scene import Scene
from matrix.harness.verdict import ControlFailed

ROLE = "made_up_role"
_ROLE_WORDS = "The Role's Words"
_FAILURE = re.compile(
    r"^\W*(script (?:error|failed)|error|err:|unsupported|unknown|invalid|unable|cannot|could not|provide )"
    r"|^.{0,80}\b(failed|unavailable|not found|not supported|must |missing |requires |is required|aborted|cancelled)",
    re.IGNORECASE,
)
_SCRIPT_HEADER = re.compile(r"\A(?:.*\n)*?Script \w+.*\nWall time.*\nOutput:\s*")
_ABORTED, _MOST_TRIES = "aborted", 3
_RUNNING = re.compile(r"(?:session ID|cell ID) (\w+)")
_PATCH = "*** Begin Patch\n*** Add File: made.txt\n+text\n*** End Patch"
_THE_AWAITED_LINE = {"chars": "\n", "yield_time_ms": 10_000}
_FAILING = {"cmd": "exit 3", "command": "exit 3", "path": "/no/such/file"}
# The provider runs these, and Codex only reports them.
_HOSTED: dict[str, dict[str, Any]] = {
    "web_search": {"type": "web_search_call", "action": {"type": "search", "query": "a harbour"}},
    "image_generation": {"type": "image_generation_call", "result": furniture.ONE_PIXEL},
}
# What Codex asks of the provider for a tool that it runs itself: a search, or a picture.
_ANY_RESULT = {"output": "Found.", "created": 1, "data": [{"b64_json": furniture.ONE_PIXEL}]}

Steps = Generator[reply.Response, Request, None]
Asking = Generator[reply.Response, Request, str]


@dataclass(frozen=True)
class _Callable:
    """`direct` is its declaration in the request, unless only a script can call it."""

    name: str
    parameters: dict[str, Any]
    direct: Tool | None = None


class ToolWalk:
    """Sets the scene, and answers the first conversation that reaches the model. Sub-agents get a plain reply."""

    def __init__(self, recording: Recording, scene: Scene) -> None:
        self._recording, self._scene = recording, scene
        furniture.furnish(scene)
        self.mcp_server = work.add_server(scene)
        self._samples = Samples(_real_values(scene, self.mcp_server.name))
        _add_a_role(scene)
        scene.model.elsewhere = _ANY_RESULT
        scene.model.default = self._respond
        self._steps: Steps | None = None
        self._failing = self._has_asked_for_a_role = False
        self._worked: set[str] = set()
        self._journal = journal.current.get()
        self._request: Request

    def begin_again(self, *, failing: bool) -> None:
        """In the next turn, make each call so that it fails; or else try once more those that have not worked."""
        self._steps, self._failing = None, failing

    def record_role(self) -> None:
        requests = [request for request in self._scene.model.requests if is_a_sub_agents(request)]
        if requests and self._has_asked_for_a_role:
            has_role = any(_ROLE_WORDS in request for request in requests)
            work.record_effect(self._recording, "a sub-agent gets the instructions of its role", has_role)

    def _respond(self, request: Request) -> reply.Response:
        if is_a_sub_agents(request):
            return reply.say("Done.")(request)
        if not self._failing:
            self._scene.cell.hold_back()
        self._request = request
        try:
            if self._steps:
                return self._steps.send(request)
            self._steps = self._walk()
            return next(self._steps)
        except StopIteration:
            return reply.say("All done.")(request)

    def _walk(self) -> Steps:
        if self._request.tool("tool_search"):
            yield tool_calls.search(self._request, "look_up agent")
            self._recording.walked(Walked.TOOL, "tool_search", Reach.AT_WORK)
        deferred = yield from self._deferred_declarations()
        for tool in sorted(self._callables(deferred), key=lambda tool: (order.phase(tool.name), tool.name)):
            if self._failing:
                yield from self._fail(tool)
            elif tool.name not in self._worked:
                yield from self._use(tool)
        if not self._failing:
            hosted = [tool.name for tool in self._request.tools if tool.spec.get("type") in _HOSTED]
            for name in hosted:
                self._recording.walked(Walked.TOOL, name, Reach.AT_WORK)
            items = [{"id": f"item_{name}", "status": "completed", **_HOSTED[name]} for name in hosted]
            yield reply.items(*items, *reply.say("All done.")(self._request).output)(self._request)

    def _deferred_declarations(self) -> Asking:
        """In code mode, the tools that no request names, and that a script finds only if it looks."""
        if not (runner := self._request.script_runner):
            return ""
        named = json.dumps(list(script_tools(runner.spec.get("description", ""))))
        source = f"for (const tool of ALL_TOOLS) if (!{named}.includes(tool.name)) text(tool.description);"
        listing = last_output((yield tool_calls.script(self._request, runner, source)))
        if "Script completed" not in listing:
            raise ControlFailed(f"a script cannot list the tools: {listing}")
        return listing

    def _callables(self, deferred: str) -> Iterator[_Callable]:
        runner = self._request.script_runner
        for tool in {(tool.namespace, tool.name): tool for tool in self._request.tools}.values():
            if tool.spec.get("type") in ("function", "custom"):
                yield _Callable(tool.name, tool.spec.get("parameters") or {"type": "string"}, tool)
        if runner:
            for name, parameters in script_tools(runner.spec.get("description", "") + deferred).items():
                yield _Callable(name, parameters)

    def _use(self, tool: _Callable) -> Steps:
        yield from self._start_something_for(tool)
        failures = []
        for arguments in self._attempts(tool):
            logged = self._errors_logged()
            output = yield from self._call(tool, arguments)
            if not _FAILURE.search(output) and self._errors_logged() == logged:
                self._recording.outcome(f"use:{tool.name}", "ok")
                self._recording.walked(Walked.TOOL, tool.name, Reach.AT_WORK)
                record_text(self._recording, f"result:({tool.name})", output, quotes=False)
                self._learn(output)
                self._worked.add(tool.name)
                yield from self._end_the_command_of(tool, arguments)
                return
            failures.append(output.partition("\n\n")[0])
        self._recording.outcome(f"use:{tool.name}", "fails", failures[0])
        self._recording.walked(Walked.TOOL, tool.name, Reach.TRIED, failures[0])

    def _fail(self, tool: _Callable) -> Steps:
        """With a command that fails or a path that is not there, or else with arguments of the wrong type."""
        arguments = next(self._attempts(tool))
        if isinstance(arguments, str):
            arguments = "no such thing"
        elif wrong := {name: value for name, value in _FAILING.items() if isinstance(arguments.get(name), str)}:
            arguments |= wrong
        elif names := list(tool.parameters.get("properties", ())):
            arguments = dict.fromkeys(names, WRONG_FOR_ANY_KEY)
        else:
            return
        output = yield from self._call(tool, arguments)
        record_text(self._recording, f"result:({tool.name}, failing)", output, quotes=False)

    def _attempts(self, tool: _Callable) -> Iterator[Any]:
        """A sub-agent is asked for by its role, and failing that without, since other tools need a real one."""
        if tool.parameters.get("type") == "string":
            yield _PATCH if "patch" in tool.name else 'text("hello");'
            return
        declared, usual = tool.parameters.get("properties", ()), {"fork_turns": "none", "message": "hello"}
        extra = {name: value for name, value in usual.items() if name in declared}
        for role in ({"agent_type": ROLE}, {}) if "agent_type" in declared else ({},):
            self._has_asked_for_a_role |= bool(role)
            for arguments in self._samples.attempts({"type": "object"} | tool.parameters):
                yield arguments | extra | role

    def _start_something_for(self, tool: _Callable) -> Steps:
        """A tool that goes on with a command or a script needs one that is still running."""
        required, runner = tool.parameters.get("required", ()), self._request.script_runner
        if "session_id" in required and self._request.can_call("exec_command"):
            waiting = {"cmd": "read line", "tty": True, "yield_time_ms": 250}
            self._learn(
                (yield from self._call(_Callable("exec_command", {}, self._request.tool("exec_command")), waiting))
            )
        elif "cell_id" in required and runner:
            source = '// @exec: {"yield_time_ms": 1}\nawait new Promise((done) => setTimeout(done, 1500));'
            self._learn((yield tool_calls.direct(self._request, runner, source)).tool_output)

    def _end_the_command_of(self, tool: _Callable, arguments: Any) -> Steps:
        """One that still runs when Codex exits is killed, and which exit code that leaves is down to chance."""
        if "chars" in tool.parameters.get("properties", ()):
            output = yield from self._call(tool, arguments | _THE_AWAITED_LINE)
            record_text(self._recording, f"result:({tool.name})", output, quotes=False)

    def _call(self, tool: _Callable, arguments: Any) -> Asking:
        """A sub-agent's message can cut in, and Codex then aborts the call or drops it. So it is made again."""
        for _ in range(_MOST_TRIES):
            call = self._calling(tool, arguments)
            output = _output_of(call, (yield call))
            if not output.startswith(_ABORTED):
                break
        return _SCRIPT_HEADER.sub("", output).strip()

    def _calling(self, tool: _Callable, arguments: Any) -> reply.Response:
        if tool.direct or not (runner := self._request.script_runner):
            return tool_calls.direct(self._request, tool.direct or Tool(tool.name, None, "", {}), arguments)
        call = f"text(await tools.{tool.name}({json.dumps(arguments)}) ?? null);"
        source = f"try {{ {call} }} catch (error) {{ text(`Error: ${{error.message ?? error}}`); }}"
        return tool_calls.script(self._request, runner, source)

    def _errors_logged(self) -> int:
        """Newer releases log each call that fails, which tells more surely than its words."""
        return self._journal.errors().count("ERROR codex_core::tools")

    def _learn(self, output: str) -> None:
        known = self._samples.known
        if running := _RUNNING.search(output):
            known["cell id"] = (running[1],)
            known["session id"] = (int(running[1]),) if running[1].isdigit() else ()
        elif output.startswith("{") and output.endswith("}") and "\n" not in output:
            answer = json.loads(output)
            self._samples.learn(answer)
            if answer.get("session_id"):
                known["session id"] = (answer["session_id"],)
            if agent := answer.get("agent_id") or answer.get("task_name"):
                known["target"] = known["id"] = (agent,)


def _output_of(call: reply.Response, request: Request) -> str:
    """After a call that Codex has dropped, the last output is that of an earlier one."""
    answered = {item.get("call_id") for item in request.input if "output" in item}
    return last_output(request) if call.output[-1]["call_id"] in answered else f"{_ABORTED}: Codex did not run the call"


def is_a_sub_agents(request: Request) -> bool:
    marks = {*request.headers, *(request.body.get("client_metadata") or ())}
    return "x-openai-subagent" in marks or _ROLE_WORDS in request


def _add_a_role(scene: Scene) -> None:
    codex = scene.codex
    if codex.knows_key("agents"):
        file = codex.home.write("role.toml", f'developer_instructions = "{_ROLE_WORDS}"\n')
        if codex.features().keys() & {"multi_agent"}:
            codex.configure(agents={ROLE: {"description": "Words.", "config_file": file}})


def _real_values(scene: Scene, mcp_server: str) -> dict[str, tuple[Any, ...]]:
    project = scene.codex.project
    return {
        "cmd": ("sleep 0.5; echo hello",),  # the output of a quicker one is streamed only at times
        "command": ("echo hello", ["echo", "hello"]),
        "input": (_PATCH,),
        "path": (project.locate("picture.png"), project.locate("notes.txt"), project.path),
        "server": (mcp_server,),
        "uri": (work.RESOURCE,),
        "task name": (MADE_UP.replace("-", "_"),),
        "status": ("pending",),
        "timeout ms": (10_000,),
    }
