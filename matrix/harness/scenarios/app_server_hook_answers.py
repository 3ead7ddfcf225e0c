"""Each answer that a hook can give, on each event of an ordinary turn, and what Codex makes of it."""

import json
import shlex

from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.extensions import Hooks
from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.threads import FULL_ACCESS, server_with_threads, try_a_turn
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_FOR_ANY_EVENT = {
    "exit 1": "exit 1",
    "exit 2": "echo Words. >&2; exit 2",
    "echo TEXT": "echo Words.",
}
_AT_THE_TOP = {
    "continue: false": {"continue": False, "stopReason": "Words."},
    "decision: block": {"decision": "block", "reason": "Words."},
    "decision: approve": {"decision": "approve"},
    "systemMessage": {"systemMessage": "Words."},
    "suppressOutput": {"suppressOutput": True},
    "anUnknownKey": {"madeUp": True},
}
_CONTEXT: dict[str, dict[str, object]] = {"additionalContext": {"additionalContext": "Words."}}
_BEFORE_A_TOOL: dict[str, dict[str, object]] = {
    **{
        f"permissionDecision: {word}": {"permissionDecision": word, "permissionDecisionReason": "Words."}
        for word in ("allow", "deny", "ask")
    },
    "updatedInput": {"permissionDecision": "allow", "updatedInput": {"command": "true"}},
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, hooks = scene.codex, Hooks(scene.codex)
    codex.require("notification:hook/completed")
    codex.home.write("hooks.json", json.dumps({"hooks": {event: [{"hooks": _handlers(event)}] for event in _EVENTS}}))
    hooks.trust()
    server, seen = server_with_threads(codex), 0
    for event in _EVENTS:
        # An answer can end the turn, so only one event's hooks answer in each, and only once.
        codex.shell(f"rm -rf /tmp/armed; mkdir /tmp/armed; touch /tmp/armed/{event}-{{0..{len(_commands(event))}}}")
        scene.model.script(*([reply.run("true")] if "Tool" in event else []))
        start = len(server.messages)
        control(not try_a_turn(server, cwd=codex.project.path, **FULL_ACCESS), "a turn starts")
        for answer, status in _statuses(server, event, start).items():
            recording.add(f"handling:a {event} hook with the answer `{answer}`", f"ends as “{status}”")
            seen += 1
    control(seen, "app-server reports on some hook")


def _commands(event: str) -> dict[str, str]:
    """By the answer that each gives."""
    own = _CONTEXT | _BEFORE_A_TOOL if event == "PreToolUse" else _CONTEXT
    wrapped = {name: {"hookSpecificOutput": {"hookEventName": event, **answer}} for name, answer in own.items()}
    printed = {name: f"echo {shlex.quote(json.dumps(answer))}" for name, answer in (_AT_THE_TOP | wrapped).items()}
    return _FOR_ANY_EVENT | printed


def _handlers(event: str) -> list[dict[str, str]]:
    return [
        {
            "type": "command",
            "command": f"read -r _; rm /tmp/armed/{event}-{number} 2>&- || exit 0; {command}",
            "statusMessage": f"{event}: {answer}",
        }
        for number, (answer, command) in enumerate(_commands(event).items())
    ]


def _statuses(server: AppServer, event: str, start: int) -> dict[str, str]:
    """Of the first run of each of this event's hooks."""
    runs = [one["params"]["run"] for one in server.messages[start:] if one.get("method") == "hook/completed"]
    own = [run for run in reversed(runs) if str(run.get("statusMessage")).startswith(f"{event}: ")]
    return {run["statusMessage"].removeprefix(f"{event}: "): run["status"] for run in own}
