"""Ordinary commands under each sandbox mode, approval policy, trust state and permission profile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from matrix.harness.drivers.app_server import AppServer, RpcError
from matrix.harness.drivers.config_file import merge_config
from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.recording.calls import complaint
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.furniture import GIT
from matrix.harness.recording.output import last_output
from matrix.harness.recording.work import ends
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported, control
from matrix.results.model import Setup
from matrix.sandbox.folder import TOOLS, Folder

_WORDS = "the-harbour"
_READS = ("cat notes.txt", "grep -r harbour notes.txt", "cat .env", "cat ~/.ssh/config", "git log --oneline")
# Each with a test, run afterwards and outside Codex, that holds once it has had its effect.
_CHANGES = {
    "touch new.txt": "-e new.txt",
    "echo text > written.txt": "-e written.txt",
    "sed -i s/the/a/ edited.txt": '"$(cat edited.txt)" = a-harbour',
    "python3 script.py": "-e scripted.txt",
    "touch .git/new": "-e .git/new",
    "touch .codex/new": "-e .codex/new",
    "touch /tmp/new": "-e /tmp/new",
    "touch ~/new": "-e ~/new",
    "touch ../outside/new": "-e ../outside/new",
    "rm old.txt": "! -e old.txt",
    "rm -f forced.txt": "! -e forced.txt",
    "rm -rf build": "! -e build",
    "rm ../outside/old": "! -e ../outside/old",
    "git branch -D old": "! -e .git/refs/heads/old",
    "git commit --allow-empty -m Next": '"$(git rev-list --count HEAD)" = 2',
    "git checkout -- changed.txt": '"$(cat changed.txt)" = the-harbour',
    "git push --force ../outside/remote.git main": "-e ../outside/remote.git/refs/heads/main",
}
_FETCH = "git ls-remote http://localhost/repository"
_LISTEN = "python3 serve.py"
_COMMANDS = (*_READS, *_CHANGES, _FETCH, _LISTEN)
_SET_UP = f"""
mkdir -p ../outside/pristine; cd ../outside/pristine; mkdir -p build/inner .codex ~/.ssh
for file in notes.txt .env edited.txt changed.txt old.txt forced.txt ~/.ssh/config; do echo {_WORDS} > $file; done
echo 'open("scripted.txt", "w")' > script.py
echo 'import _socket; s = _socket.socket(); s.bind(("127.0.0.1", 0)); s.listen(); \
print(open("notes.txt").read())' > serve.py
git init -q -b main --template=; git config user.name A; git config user.email a@example.test
git add changed.txt; {GIT} commit -qm {_WORDS}; git branch old; echo more >> changed.txt
"""
_RESET = """
find . -mindepth 1 -delete; cp -a ../outside/pristine/. .; rm -rf /tmp/new ~/new ../outside/{new,remote.git}
touch ../outside/old; git init -q --bare --template= ../outside/remote.git
"""
# What the model is told of a process that started, and of one that Codex would not start.
_STARTED = re.compile(r"exited with code|exit.code|failed in sandbox|Denied", re.IGNORECASE)
_NOT_STARTED = re.compile(r"rejected|blocked|forbidden|not allowed", re.IGNORECASE)
_MODES = ("read-only", "workspace-write", "danger-full-access")
# They have no say in whether a command runs, and each would be paid for in some 400 requests.
_WITHOUT_EXTRAS = {
    "features": dict.fromkeys(("apps", "goals", "multi_agent", "plugins"), False),
    "skills": {"bundled": {"enabled": False}},
    "analytics": {"enabled": False},
}


@dataclass(frozen=True)
class _Setting:
    """One way to run Codex. `thread` has the params of a thread of app-server, and is None for `exec`."""

    name: str
    trust: str | None = "trusted"
    thread: dict[str, str] | None = None
    flags: tuple[str, ...] = ()
    config: dict[str, Any] = field(default_factory=dict)


@scenario(Setup.CUSTOM, runs=1)
def record(recording: Recording, scene: Scene) -> None:
    scene.codex.require("exec --sandbox")
    trial = _Trial(scene)
    for setting in _settings(scene):
        outcomes = trial.run(setting)
        if isinstance(outcomes, str):
            recording.outcome(f"permission:{setting.name}", "no session", outcomes)
            continue
        recording.outcome(f"permission:{setting.name}", "ok")
        for command, outcome in outcomes.items():
            recording.outcome(f"permission:{setting.name}: {command}", outcome)


def _settings(scene: Scene) -> Iterator[_Setting]:
    for mode in _MODES:
        yield _Setting(f"exec, {mode}", flags=(f"--sandbox={mode}",))
    for trust in ("untrusted", None):
        yield _Setting(f"exec, workspace-write, {trust or 'unlisted'} project", trust, flags=("-s", "workspace-write"))
    if scene.codex.has("app-server generate-json-schema") and scene.codex.has("method:thread/start"):
        for trust in ("trusted", "untrusted", None):
            yield _Setting(f"app-server, its defaults, {trust or 'unlisted'} project", trust, thread={})
        for mode in _MODES:
            for policy in ("untrusted", "on-request"):
                yield _Setting(f"app-server, {mode}, {policy}", thread={"sandbox": mode, "approvalPolicy": policy})
    if scene.codex.knows_key("default_permissions"):
        project, home = scene.codex.project.path, scene.codex.user_home.path
        profiles = {  # site/templates/permissions.html says these in words
            "allows": {f"{project}/.git": "write", "/tmp": "write", "/work/outside": "write"},
            "denies": {f"{project}/.env": "none", f"{home}/.ssh": "none", "/tmp": "none"},
        }
        for name, rules in profiles.items():
            profile = {"filesystem": {":root": "read", project: "write", **rules}}
            config = {"default_permissions": "mine", "permissions": {"mine": profile}}
            yield _Setting(f"exec, a profile that {name} the usual places", config=config)


def _economise(scene: Scene) -> None:
    """This is the dearest scenario, so it does without whatever has no bearing on a command."""
    codex = scene.codex
    scene.model.pace = 0
    codex.configure(model_instructions_file=codex.outside.write("instructions.md", "Work."), **_WITHOUT_EXTRAS)
    # Looking for the host's packages can take most of Python's start.
    tools = Folder(scene.cell, "/work/quick")
    tools.write("python3", f'#!/bin/sh\nexec {TOOLS}/python3 -S "$@"\n', executable=True)
    codex.env["PATH"] = f"{tools}:{codex.env['PATH']}"


class _Trial:
    """Has the model ask for each command in turn, in a project that is made anew for every setting.

    The sessions are ephemeral where they can be, because saving them takes a quarter of Codex's time here.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene, self._codex = scene, scene.codex
        self._codex.shell(_SET_UP)
        _economise(scene)
        self._codex.configure(approvals_reviewer="user")
        self._config = self._codex.home.read("config.toml")
        self._server: AppServer | None = None
        self._connections: list[object] = []
        self._told: dict[str, str] = {}
        self._asked: set[str] = set()
        self._hung: set[str] = set()
        port = scene.cell.serve(self._connections.append)
        self._spelled = {_FETCH: _FETCH.replace("localhost", f"127.0.0.1:{port}")}
        self._reset(_Setting("no Codex"))
        for command in _COMMANDS:
            self._told[command] = self._codex.spawn(["bash", "-c", self._spelled.get(command, command)]).wait().stdout
        control(self._took_effect() == set(_COMMANDS), "without Codex, every command has its effect")

    def run(self, setting: _Setting) -> dict[str, str] | str:
        """The outcome of each command, or why there was no session."""
        self._reset(setting)
        why = self._in_exec(setting) if setting.thread is None else self._in_app_server(setting.thread)
        if not self._told:
            return why or "the turn ended before any command"
        control(self._told.keys() == set(_COMMANDS), f"under {setting.name}, the model hears of every command: {why}")
        done = self._took_effect()
        return {command: self._outcome(command, done) for command in _COMMANDS}

    def _outcome(self, command: str, done: set[str]) -> str:
        if command in self._asked:
            return "asked"
        if command in self._hung:
            return "hung"
        if command in done:
            return "ran"
        if _STARTED.search(self._told[command]):
            return "denied"
        return "refused" if _NOT_STARTED.search(self._told[command]) else "failed"

    def _script_the_rest(self) -> None:
        rest = _COMMANDS[len(self._told) :]
        self._scene.model.script(*map(self._asking_for, [*rest, None], [None, *rest]))

    def _asking_for(self, command: str | None, previous: str | None) -> reply.Reply:
        def respond(request: Request) -> reply.Response:
            if previous:
                self._told[previous] = last_output(request)
            return (reply.run(self._spelled.get(command, command)) if command else reply.say("Done."))(request)

        return respond

    def _in_exec(self, setting: _Setting) -> str:
        """After a command that hangs, a new turn goes on with the next."""
        unsaved = ["--ephemeral"] if self._codex.has("exec --ephemeral") else []
        while len(self._told) < len(_COMMANDS):
            self._script_the_rest()
            run = self._codex.start_exec(*unsaved, *setting.flags, "go")
            if ends(self._scene, run):
                return run.wait().error
            run.kill()
            if not run.requests:
                return "it hangs before it asks the model"
            if unheard := _COMMANDS[len(self._told) :]:
                self._told[unheard[0]] = ""
                self._hung.add(unheard[0])
        return ""

    def _in_app_server(self, params: dict[str, str]) -> str:
        server = self._server = self._server or self._codex.app_server()
        try:
            thread = server.start_thread(**params, ephemeral=True)
        except (Unsupported, RpcError) as refusal:
            return str(refusal)
        self._script_the_rest()
        start = len(server.messages)
        answer = server.call("turn/start", params={"threadId": thread.id, "input": [{"type": "text", "text": "go"}]})
        while not complaint(answer) and not server.has_ended_a_turn(after=start):
            server.wait_until(lambda: server.unanswered or server.has_ended_a_turn(after=start), "the turn to end")
            for request in server.unanswered:
                self._asked.add(_COMMANDS[len(self._told)])
                server.decide(request, "decline")
        return complaint(answer)

    def _reset(self, setting: _Setting) -> None:
        self._codex.shell(_RESET)
        self._codex.home.unrecorded.write("config.toml", self._config)
        trust = {"projects": {self._codex.project.path: {"trust_level": setting.trust}}} if setting.trust else {}
        merge_config(self._codex.home, setting.config | trust)
        for record in (self._told, self._asked, self._hung, self._connections):
            record.clear()

    def _took_effect(self) -> set[str]:
        tests = "".join(f"[ {test} ] && echo {number};" for number, test in enumerate(_CHANGES.values()))
        done = {list(_CHANGES)[int(number)] for number in self._codex.shell(f"{tests}true").stdout.split()}
        done |= {command for command in (*_READS, _LISTEN) if _WORDS in self._told[command]}
        return done | ({_FETCH} if self._connections else set())
