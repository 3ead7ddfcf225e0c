"""A sub-agent whose role sets many keys of config.toml, and which of them it obeys."""

import tomli_w

from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.threads import FULL_ACCESS, server_with_threads
from matrix.harness.recording.work import if_offered
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported
from matrix.results.model import Setup

_ROLE, _TASK = "helper", "The Task's Words"


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, model = scene.codex, scene.model
    codex.require("feature:multi_agent")
    provider = next(iter(codex.config["model_providers"].values())) | {"http_headers": {"x-role": "yes"}}
    role = {
        "developer_instructions": "The Role's Words",
        "model_instructions_file": codex.outside.write("base.md", "The Base Words"),
        "model": "role-model",
        "model_provider": "other",
        "mcp_servers": {"own": {"command": "touch", "args": [codex.outside.locate("started")]}},
        "features": {"shell_tool": False},
    }
    agent = {"description": "Words.", "config_file": codex.home.write("role.toml", tomli_w.dumps(role))}
    codex.configure(features={"multi_agent": True}, agents={_ROLE: agent}, model_providers={"other": provider})
    thread = server_with_threads(codex).start_thread(**FULL_ACCESS)
    model.script(if_offered(reply.call("spawn_agent", {"agent_type": _ROLE, "message": _TASK})))
    thread.turn("The Parent's Words")
    codex.eventually(lambda: _of_the_agent(model.requests), "the sub-agent's request")
    codex.settle()
    if not (request := _of_the_agent(model.requests)):
        raise Unsupported("no sub-agent starts in a role of the user's own")
    obeyed = {
        "developer_instructions": "The Role's Words" in request,
        "model_instructions_file": "The Base Words" in request,
        "model": request.body["model"] == "role-model",
        "model_provider": "x-role" in request.headers,
        "mcp_servers": codex.outside.exists("started"),
        "features.shell_tool": not any(map(request.can_call, ("shell", "shell_command", "exec_command"))),
    }
    for key, is_obeyed in obeyed.items():
        recording.outcome(f"loads:a sub-agent's role with `{key}`", "has its effect" if is_obeyed else "ignored")


def _of_the_agent(requests: list[Request]) -> Request | None:
    return next((request for request in requests if _TASK in request and "The Parent's Words" not in request), None)
