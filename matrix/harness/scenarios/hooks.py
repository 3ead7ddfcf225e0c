"""Every hook event in the schema, with each key that a hook can have, in `exec` and in app-server."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from matrix.facts.walks import Reach, Walked
from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.extensions import Hooks
from matrix.harness.drivers.protocol_schema import Schema, constants, variants
from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.recording.calls import Answerer, record_messages
from matrix.harness.recording.facts import Recording, sentence
from matrix.harness.recording.samples import Samples
from matrix.harness.recording.tool_walk import is_a_sub_agents
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import finish, if_offered, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

# Releases took these before their schema listed any. The file spells `timeoutSec` as `timeout`.
_USUAL_KEYS: dict[str, Any] = {"timeout": 10, "async": True, "statusMessage": "Working"}
_NOT_OPTIONS = ("type", "command", "timeoutSec")
_PLAIN = "plain"
# Only app-server is led through every event, so an event that `exec` does not show here may still fire there.
_OCCASIONS = {"exec": "a turn of exec that only runs a command", "app-server": "app-server"}
_LAUNCH = {
    "runs in bash": '[ -n "$BASH_VERSION" ]',
    "runs in a login shell": "shopt -q login_shell",
    "runs in the project's folder": "[ -d .git ]",
    "has its own process group": '[ "$(cut -d" " -f5 /proc/$$/stat)" = $$ ]',
}
_WITH_CONTEXT = {"hookSpecificOutput": {"hookEventName": "EVENT", "additionalContext": "Context of EVENT."}}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, hooks = scene.codex, Hooks(scene.codex)
    bundle = codex.abilities.whole_schema()
    events = [name[0].upper() + name[1:] for shape in _shapes(bundle, "HookEventName") for name in constants(shape)]
    control(events, "the schema lists the hook events")
    keys = _loadable(recording, scene, events, _declared_keys(bundle) | _USUAL_KEYS)

    _plant(scene, hooks, "exec", events, keys)
    scene.model.unhurried = True  # a hook in the background needs its time
    scene.model.script(reply.run("true"))
    finish(recording, scene, "a turn with hooks", codex.start_exec(*json_flag(scene), *codex.full_access, "Hello"))
    in_exec = _record_fired(recording, scene, "exec", events)
    for event in in_exec:
        has_added = any(f"Context of {event}." in request for request in scene.model.requests)
        record_effect(recording, f"a hook on `{event}` can add context", has_added)
    for key in keys:
        has_fired = codex.outside.exists(f"exec/SessionStart.{key}")
        record_effect(recording, f"a SessionStart hook with `{key}` fires in exec", has_fired)

    _record_launch(recording, scene, hooks)
    _plant(scene, hooks, "app-server", events, {})
    _provoke_everything(recording, scene, bundle)
    fired = {*in_exec, *_record_fired(recording, scene, "app-server", events)}
    for event in events:
        reach = Reach.AT_WORK if event in fired else Reach.TRIED
        recording.walked(Walked.HOOK, event, reach, "nothing that the scenario does makes it fire")


def _shapes(bundle: Schema, name: str) -> list[Schema]:
    return [shape for prefix in ("", "v2/") for shape in variants({"$ref": f"#/definitions/{prefix}{name}"}, bundle)]


def _declared_keys(bundle: Schema) -> dict[str, Any]:
    """The optional keys of a hook that runs a command, each with a value."""
    fields: Schema = next((shape["properties"] for shape in _shapes(bundle, "ConfiguredHookHandler")), {})
    samples = Samples({"limit": (1000,)}, bundle)
    return {key: samples.of(schema, key) for key, schema in fields.items() if key not in _NOT_OPTIONS}


def _loadable(recording: Recording, scene: Scene, events: list[str], keys: dict[str, Any]) -> dict[str, Any]:
    """Those keys with which the file still loads. One that spoils it must not silence the others."""
    server, loadable = scene.codex.app_server(experimental=True), {}
    for key, value in keys.items():
        _write(scene, {event: [{"type": "command", "command": "true", key: value}] for event in events})
        answer = server.call("hooks/list", params={"cwds": [scene.codex.project.path]})
        entries = answer.get("result", {}).get("data") if answer else None
        if entries is None or any(entry["hooks"] for entry in entries):
            loadable[key] = value
        if entries is not None:
            is_listed = any(hook["eventName"] == "sessionStart" for entry in entries for hook in entry["hooks"])
            recording.outcome(f"loads:a SessionStart hook with `{key}`", "loaded" if is_listed else "ignored")
        for warning in (warning for entry in entries or () for warning in entry.get("warnings", ())):
            recording.add(f"warning:{sentence(str(warning))}")
    server.stop()
    return loadable


def _plant(scene: Scene, hooks: Hooks, front_end: str, events: Iterable[str], keys: Mapping[str, Any]) -> None:
    folder = (scene.codex.outside / front_end).make()

    def handlers(event: str) -> list[dict[str, Any]]:
        answer = json.dumps(_WITH_CONTEXT).replace("EVENT", event) if keys else ""
        plain = {"command": f"cat > {folder}/{event}.{_PLAIN}; printf '{answer}'"}
        others = [{"command": f": > {folder}/{event}.{key}", key: value} for key, value in keys.items()]
        return [{"type": "command", **handler} for handler in (plain, *others)]

    _write(scene, {event: handlers(event) for event in events})
    hooks.trust()


def _write(scene: Scene, handlers: Mapping[str, list[dict[str, Any]]]) -> None:
    listed = {event: [{"hooks": own}] for event, own in handlers.items()}
    scene.codex.home.write("hooks.json", json.dumps({"hooks": listed}))


def _record_fired(recording: Recording, scene: Scene, front_end: str, events: Iterable[str]) -> list[str]:
    folder = scene.codex.outside / front_end
    fired = [event for event in events if folder.exists(f"{event}.{_PLAIN}")]
    for event in events:
        record_effect(recording, f"a hook on `{event}` fires in {_OCCASIONS[front_end]}", event in fired)
    for event in fired:
        recording.shape(f"hook:{event}", json.loads(folder.read(f"{event}.{_PLAIN}") or "{}"))
    return fired


def _record_launch(recording: Recording, scene: Scene, hooks: Hooks) -> None:
    """How a trusted project's own hook is started."""
    codex, report = scene.codex, scene.codex.outside.locate("launch")
    checks = "".join(f"{test} && echo yes || echo no; " for test in _LAUNCH.values())
    handler = {"type": "command", "command": f"({checks}) > {report}"}
    _write(scene, {})
    codex.shell("git init -q")
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    codex.project.write(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}}))
    hooks.trust()
    codex.try_exec("Hello")
    has_fired = codex.outside.exists("launch")
    record_effect(recording, "a project's hook fires", has_fired)
    for what, answer in zip(_LAUNCH, codex.outside.read("launch").split() if has_fired else (), strict=False):
        record_effect(recording, f"a hook {what}", answer == "yes")
    codex.shell("rm -r .codex")


def _provoke_everything(recording: Recording, scene: Scene, bundle: Schema) -> None:
    """An approval, a sub-agent, a compaction, an interruption, and the end of the session."""
    codex, model = scene.codex, scene.model
    codex.configure(approvals_reviewer="user")
    server = codex.app_server(experimental=True)
    thread = server.start_thread(sandbox="workspace-write", approvalPolicy="on-request")
    # Some releases do not ask about a harmless command, even if it is to leave the sandbox.
    needs_approval = reply.run("touch approved", escalate=True)
    calls = [needs_approval, reply.call("spawn_agent", {"message": "hello"}), reply.run("true")]
    waiting = [if_offered(call) for call in calls]

    def respond(request: Request) -> reply.Response:
        response = (reply.say("Done.") if is_a_sub_agents(request) or not waiting else waiting.pop(0))(request)
        waiting[:0] = [response.then] if response.then else []
        return replace(response, then=None)

    model.default = respond
    Answerer(bundle).through_a_turn(thread)
    codex.settle()
    model.unhurried = False
    server.call("thread/compact/start", params={"threadId": thread.id})
    codex.settle()
    _interrupt_a_turn(scene, server, thread.id)
    server.stop()
    record_messages(recording, [message for message in server.messages if "hook" in message.get("method", "")])


def _interrupt_a_turn(scene: Scene, server: AppServer, thread_id: str) -> None:
    scene.model.script(reply.stall())
    turn = server.request("turn/start", threadId=thread_id, input=[{"type": "text", "text": "hello"}])["turn"]
    scene.codex.settle()
    server.call("turn/interrupt", params={"threadId": thread_id, "turnId": turn["id"]})
    scene.codex.settle()
