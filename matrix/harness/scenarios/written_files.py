"""Files that people and other tools write, in the shapes that releases have taken and with something unknown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from matrix.harness.drivers.app_server import AppServer, Message, Thread
from matrix.harness.drivers.config_loader import cause
from matrix.harness.fakes import reply
from matrix.harness.recording import furniture
from matrix.harness.recording.calls import complaint, is_unknown
from matrix.harness.recording.catalogue import LISTED, LISTED_WORDS
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_EFFECT, _LOADED, _IGNORED, _REFUSED = "has its effect", "loaded", "ignored", "refused"
_UNKNOWN = {"made_up_key": "x"}
_RULE = 'prefix_rule(pattern = ["touch"], decision = "forbidden"{})\n'
_RULES = {
    "the plain shape": _RULE.format(""),
    "a justification and examples": _RULE.format(', justification = "No.", match = ["touch a"], not_match = ["ls"]'),
    "an unknown key": _RULE.format(', made_up = "x"'),
    "an unknown decision beside a known one": _RULE.format("") + 'prefix_rule(pattern = ["ls"], decision = "made-up")',
}
_AGENT = 'name = "NAME"\ndescription = "Words."\ndeveloper_instructions = "Words."\n'
_AGENTS = {
    "the plain shape": _AGENT,
    "a model and a sandbox": f'{_AGENT}model = "x"\nsandbox_mode = "read-only"',
    "an unknown key": f"{_AGENT}made_up_key = 1",
    "no name": _AGENT.replace('name = "NAME"\n', "").replace("Words", "NAME"),
    "no instructions": _AGENT.replace('developer_instructions = "Words."\n', ""),
}
_MANIFEST = {"name": furniture.PLUGIN, "version": "1.0.0", "description": "Words."}
_PLUGINS: dict[str, dict[str, Any]] = {
    "the plain shape": _MANIFEST,
    "only a name": {"name": furniture.PLUGIN},
    "an unknown key": _MANIFEST | _UNKNOWN,
    "its skills as a path": _MANIFEST | {"skills": "./skills"},
    "its skills as a list": _MANIFEST | {"skills": ["./skills"]},
    "an author and an interface": _MANIFEST | {"author": {"name": "A"}, "interface": {"defaultPrompt": "Words."}},
}
_PROJECT_SETTINGS = (
    *(f'{key} = "{MADE_UP}"' for key in ("model", "model_provider", "developer_instructions", "compact_prompt")),
    *(f'{key} = "http://127.0.0.1:1/{MADE_UP}"' for key in ("openai_base_url", "chatgpt_base_url")),
    *(f'{key} = ["{MADE_UP}"]' for key in ("notify", "project_doc_fallback_filenames")),
    f'mcp_servers.{MADE_UP} = {{ command = "true" }}',
    f'model_providers.{MADE_UP} = {{ name = "x", base_url = "http://127.0.0.1:1", wire_api = "responses" }}',
    f'profiles.{MADE_UP} = {{ model = "x" }}',
    f'otel.environment = "{MADE_UP}"',
    f'shell_environment_policy.set.A = "{MADE_UP}"',
    f'sandbox_workspace_write.writable_roots = ["/{MADE_UP}"]',
)

Outcomes = Iterator[tuple[str, str, str]]


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    trials = {"auth.json": _auth_files}
    if codex.knows_key("model_catalog_json"):
        trials["a catalogue of models"] = _catalogues
    if codex.has("exec resume"):
        trials["a rollout"] = _rollouts
    if codex.has("app-server generate-json-schema") and codex.has("method:thread/start"):
        trials |= {"a trusted project's config.toml": _project_settings}
        trials |= {"plugin.json": _plugins, "a file of rules": _rules, "an agent's file": _agents}
    for file, trial in trials.items():
        for shape, outcome, said in trial(scene):
            recording.outcome(f"loads:{file} with {shape}", outcome, said)


def _auth_files(scene: Scene) -> Outcomes:
    signed_in, key = json.loads(scene.codex.home.read("auth.json")), {"OPENAI_API_KEY": "sk-made-up"}
    tokens = signed_in["tokens"]
    shapes = {
        "tokens": signed_in,
        "a key": key,
        "a key and tokens": signed_in | key,
        "a key and null tokens": key | {"tokens": None, "last_refresh": None},
        "no `last_refresh`": {"tokens": tokens},
        "no refresh token": signed_in | {"tokens": {name: tokens[name] for name in tokens.keys() - {"refresh_token"}}},
        "no account id": signed_in | {"tokens": {name: tokens[name] for name in tokens.keys() - {"account_id"}}},
        "an unknown key": signed_in | _UNKNOWN,
        '`auth_mode` "chatgpt"': signed_in | {"auth_mode": "chatgpt"},
        '`auth_mode` "apikey"': key | {"auth_mode": "apikey"},
        "an unknown `auth_mode`": signed_in | {"auth_mode": MADE_UP},
    }
    codex = scene.codex.with_homes(user_home="/home/auth")
    for shape, content in shapes.items():
        codex.home.write("auth.json", json.dumps(content))
        run = codex.run("login", "status")
        if run.exit_code == 0:
            yield shape, _LOADED, ""
        else:
            yield (shape, _IGNORED, "") if "Not logged in" in run.output else (shape, _REFUSED, _why(run.output))


def _catalogues(scene: Scene) -> Outcomes:
    shapes = {
        "the plain shape": LISTED,
        "an unknown key": LISTED | _UNKNOWN,
        **{f"no `{key}`": {name: LISTED[name] for name in LISTED.keys() - {key}} for key in LISTED},
        **{f"an unknown `{key}`": LISTED | {key: MADE_UP} for key in ("shell_type", "visibility")},
        "an unknown effort": LISTED | {"supported_reasoning_levels": [{"effort": MADE_UP, "description": "Words."}]},
        "`apply_patch` as a function": LISTED | {"apply_patch_tool_type": "function"},
    }
    codex = scene.codex.with_homes(user_home="/home/catalogue")
    codex.configure(model_catalog_json=codex.home.locate("models.json"))
    for shape, model in shapes.items():
        codex.home.write("models.json", json.dumps({"models": [model]}))
        if (run := codex.run("login", "status")).exit_code:
            yield shape, _REFUSED, _why(run.output)
        elif model is LISTED:
            took_effect = any(LISTED_WORDS in request for request in codex.try_exec("hello").requests)
            yield shape, _EFFECT if took_effect else _IGNORED, ""
        else:
            yield shape, _LOADED, ""


def _rollouts(scene: Scene) -> Outcomes:
    """As a tool that imports another agent's session would write it, and resumed by its id."""
    codex, stamp = scene.codex.with_homes(user_home="/home/rollouts"), "2026-01-02T03:04:05.000Z"
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "The Earlier Words"}]}
    shapes: dict[str, tuple[str, list[tuple[str, object]]]] = {
        "the fewest records": ("2026/01/02/rollout-2026-01-02T03-04-05-ID.jsonl", []),
        "an unknown record": ("2026/01/02/rollout-2026-01-02T03-04-05-ID.jsonl", [("made_up", _UNKNOWN)]),
        "a name of its own": ("2026/01/02/imported-ID.jsonl", []),
    }
    for number, (shape, (name, extra)) in enumerate(shapes.items()):
        session = f"0199aaaa-bbbb-7ccc-8ddd-{number:012}"
        about = {
            "id": session,
            "timestamp": stamp,
            "cwd": codex.project.path,
            "originator": "x",
            "cli_version": "0.1.0",
        }
        event = {"type": "user_message", "message": "The Earlier Words"}
        records = [("session_meta", about | {"source": "cli"}), *extra, ("response_item", said), ("event_msg", event)]
        lines = (json.dumps({"timestamp": stamp, "type": kind, "payload": payload}) for kind, payload in records)
        codex.home.write(f"sessions/{name.replace('ID', session)}", "".join(f"{line}\n" for line in lines))
        run = codex.try_exec("resume", session, "hello")
        if run.exit_code:
            yield shape, _REFUSED, run.error
        else:
            yield shape, _EFFECT if any("The Earlier Words" in request for request in run.requests) else _IGNORED, ""


def _project_settings(scene: Scene) -> Outcomes:
    codex = scene.codex.with_homes(user_home="/home/projects")
    codex.shell("git init -q")
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    server = codex.app_server(experimental=True)

    def read_with(line: str) -> tuple[str, str, str]:
        key = re.split("[ .]", line)[0]
        codex.project.write(".codex/config.toml", line)
        answer = server.call("config/read", params={"includeLayers": False, "cwd": codex.project.path})
        took_effect = MADE_UP in json.dumps((answer or {}).get("result", {}).get("config", {}).get(key))
        return f"`{key}`", _REFUSED if complaint(answer) else _EFFECT if took_effect else _IGNORED, complaint(answer)

    # Some releases obey a project's file, and leave all of it out of `config/read`.
    if read_with(f'model = "{MADE_UP}"')[1] == _EFFECT:
        yield from map(read_with, _PROJECT_SETTINGS)
    codex.shell("rm -r .codex")
    server.stop()


def _plugins(scene: Scene) -> Outcomes:
    codex = scene.codex.with_homes(user_home="/home/plugins")
    if "plugins" not in codex.features():
        return
    codex.configure(features={"plugins": True})
    server = codex.app_server(experimental=True)
    for number, (shape, manifest) in enumerate(_PLUGINS.items()):
        market = codex.outside / f"market-{number}"
        furniture.write_marketplace(market, manifest)
        params = {"marketplacePath": market.locate(furniture.MARKETPLACE_FILE), "pluginName": furniture.PLUGIN}
        answer = server.call("plugin/read", params=params)
        if not is_unknown("plugin/read", answer):
            has_its_skill = f"{MADE_UP}-skill" in json.dumps(answer)
            yield shape, _REFUSED if complaint(answer) else _EFFECT if has_its_skill else _IGNORED, complaint(answer)
    server.stop()


def _rules(scene: Scene) -> Outcomes:
    codex = scene.codex.with_homes(user_home="/home/rules")
    server = codex.app_server()
    for number, (shape, rules) in enumerate(_RULES.items()):
        codex.home.write("rules/default.rules", rules)
        scene.model.script(reply.run(f"touch ruled-{number}"))
        if why := complaint(_turn(scene, server)):
            yield shape, _REFUSED, _why(why)
        else:
            yield shape, _IGNORED if codex.project.exists(f"ruled-{number}") else _EFFECT, ""
    server.stop()


def _agents(scene: Scene) -> Outcomes:
    codex = scene.codex.with_homes(user_home="/home/agents")
    if "multi_agent" not in codex.features():
        return
    codex.configure(features={"multi_agent": True})
    server = codex.app_server()
    for number, (shape, content) in enumerate(_AGENTS.items()):
        codex.home.write("agents/helper.toml", content.replace("NAME", f"helper_{number}"))
        scene.model.script(reply.look_for("spawn_agent"))
        if why := complaint(_turn(scene, server)):
            yield shape, _REFUSED, _why(why)
        else:
            yield shape, _EFFECT if f"helper_{number}" in scene.model.last else _IGNORED, ""
    server.stop()


def _turn(scene: Scene, server: AppServer) -> Message | None:
    """The answer to the start of a new thread, which has then had its turn."""
    params = {
        "cwd": scene.codex.project.path,
        "config": {"sandbox_mode": "danger-full-access", "approval_policy": "never"},
    }
    answer = server.call("thread/start", params=params)
    if answer and "result" in answer:
        Thread(server, answer["result"]).turn("hello")
    return answer


def _why(output: str) -> str:
    """Without the place in our file, which would differ with the order of its keys."""
    return re.sub(r" at line \d+ column \d+", "", cause(output))
