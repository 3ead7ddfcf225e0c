"""The Codex under test, with its home, its project and its configuration."""

import contextlib
import copy
import functools
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from matrix.facts.front_ends import FrontEnd
from matrix.harness import journal
from matrix.harness.drivers import inputs
from matrix.harness.drivers.abilities import Abilities
from matrix.harness.drivers.app_server import AppServer, Thread
from matrix.harness.drivers.config_file import CONFIG_FILE, described, merge_config, read_config
from matrix.harness.drivers.help_text import Feature, Help
from matrix.harness.drivers.launcher import BASE_ENVIRONMENT, TERM, USER_HOME, Launcher
from matrix.harness.drivers.run import Run, arrives
from matrix.harness.drivers.terminal import Terminal
from matrix.harness.fakes import reply
from matrix.harness.fakes.account import AUTH_FILE
from matrix.harness.fakes.model import Model
from matrix.harness.verdict import ControlFailed, NotMeasured, Unsupported, close_gate
from matrix.results.model import Setup
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import Folder

PROVIDER = "fake"
_ROLLOUT = re.compile(r"rollout-.*([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$")
_TOOL_PREAMBLE = re.compile(r"^(Chunk ID|Wall time|Original token count|Output):.*\n?", re.MULTILINE)


class Codex:
    """One release in a cell. It starts configured for the fake model, and otherwise with its own defaults."""

    def __init__(self, cell: CellSandbox, model: Model, launcher: Launcher, setup: Setup) -> None:
        self.setup = setup
        self._cell = cell
        self._model = model
        self._launcher = launcher
        self.abilities = Abilities(cell, launcher)
        self.project = Folder(cell, "/work/project").make()
        self.outside = Folder(cell, "/work/outside").make()
        self.user_home = Folder(cell, USER_HOME)
        self.home = self.user_home / ".codex"
        self.env = dict(BASE_ENVIRONMENT)

    def __repr__(self) -> str:
        return f"<{self._launcher.name} at {self.home}>"

    @property
    def binary(self) -> str:
        self._launcher.path_given_out = True
        return self._launcher.binary

    @property
    def config(self) -> dict[str, Any]:
        """config.toml as it is now."""
        return read_config(self.home)

    @property
    def full_access(self) -> tuple[str, ...]:
        """The flags that lift the sandbox of `exec`, as this release spells them."""
        page = self.help("exec")
        if page and "--sandbox" not in page.flags and "--sandbox-permission" in page.flags:
            permissions = ("disk-full-read-access", "disk-full-write-access", "network-full-access")
            return tuple(f"--sandbox-permission={permission}" for permission in permissions)
        return ("--sandbox=danger-full-access",)

    @property
    def workspace_write(self) -> str:
        """The flag that lets the commands of `exec` write in the workspace, as this release spells it."""
        page = self.help("exec")
        return "--full-auto" if page and "--sandbox" not in page.flags else "--sandbox=workspace-write"

    @property
    def rollouts(self) -> dict[str, str]:
        """The file within `home` of each saved session, by its id, oldest first."""
        names = (self.home / "sessions").list()
        return {found[1]: f"sessions/{name}" for name in names if (found := _ROLLOUT.search(name))}

    def configure(self, **settings: Any) -> None:
        """Merge settings into config.toml. Tables merge, and None removes a key."""
        settings = inputs.kept_keys(settings)
        merge_config(self.home, settings)
        journal.note(f"{CONFIG_FILE}: {', '.join(described(settings))}")

    def configure_provider(self, **settings: Any) -> None:
        if self.setup is Setup.SIGNED_IN:
            raise ControlFailed("the built-in provider has no settings. Leave signed-in out of the probe's `only_in`")
        self.configure(model_providers={PROVIDER: settings})

    def with_homes(self, *, home: str | None = None, user_home: str | None = None) -> "Codex":
        """The same Codex and settings with another CODEX_HOME, another HOME, or both."""
        other = copy.copy(self)
        other.env = dict(self.env)
        other.user_home = Folder(self._cell, user_home or self.user_home.path).make()
        other.home = Folder(self._cell, home) if home else other.user_home / ".codex"
        merge_config(other.home, self.config)
        if self.setup is Setup.SIGNED_IN:
            other.home.unrecorded.write(AUTH_FILE, self.home.read(AUTH_FILE))
        return other

    def start(self, *arguments: str, open_stdin: bool = False) -> Run:
        """Start `codex ARGUMENTS` in the project. Its stdin is /dev/null unless it is to be an open pipe."""
        front_end = next((word for word in arguments if word in (FrontEnd.EXEC, FrontEnd.APP_SERVER)), "")
        arguments = self._prepared(arguments, "" if {"--help", "daemon"} & {*arguments} else front_end)
        shown = shlex.join([self._launcher.name, *arguments])
        return self.spawn([self._launcher.binary, *arguments], open_stdin=open_stdin, shown_as=shown)

    def run(self, *arguments: str) -> Run:
        """Run `codex ARGUMENTS` to its end, whatever its exit status."""
        return self.start(*arguments).wait()

    def start_exec(self, *arguments: str, before: Sequence[str] = (), open_stdin: bool = False) -> Run:
        """Start `codex BEFORE exec ARGUMENTS`."""
        return self.start(*before, "exec", "--skip-git-repo-check", *arguments, open_stdin=open_stdin)

    def try_exec(self, *arguments: str, before: Sequence[str] = ()) -> Run:
        """Run `codex exec` to its end, whatever happens."""
        return self.start_exec(*arguments, before=before).wait()

    def exec(self, *arguments: str, before: Sequence[str] = ()) -> Run:
        """Run `codex exec`, which must reach the model and succeed."""
        __tracebackhide__ = True
        run = self.start_exec(*arguments, before=before).check()
        if not run.requests:
            raise ControlFailed(f"`{run.command}` exited 0 without asking the model: {run.error}")
        return run

    def session(self, *arguments: str) -> "Session":
        """Run a first turn with `exec`, and return the session so that it can be resumed."""
        __tracebackhide__ = True
        self.abilities.require("exec resume")
        earlier = self.rollouts
        first = self.exec(*arguments)
        rollouts = list(self.rollouts.items() - earlier.items())
        if len(rollouts) != 1:
            raise ControlFailed(f"`{first.command}` left {len(rollouts)} rollout files, expected 1")
        return Session(self, *rollouts[0], first)

    def ask_to_run(self, command: str, *flags: str) -> str:
        """Have the model run a shell command in an `exec` turn. Returns what the model is told it gave."""
        __tracebackhide__ = True
        return self._tool_turn(reply.run(command), command, flags)

    def ask_to_patch(self, body: str, *flags: str) -> str:
        """Have the model apply a patch in an `exec` turn. Returns what the model is told it gave."""
        __tracebackhide__ = True
        return self._tool_turn(reply.patch(body), "a patch", flags)

    def ask_to_call(self, tool: str, *flags: str) -> str:
        """Have the model call a tool in an `exec` turn. Returns what the model is told it gave."""
        __tracebackhide__ = True
        return self._tool_turn(reply.call(tool), tool, flags)

    def _tool_turn(self, call: reply.Reply, what: str, flags: Sequence[str]) -> str:
        self._model.script(call)
        run = self.exec(*flags, "go")
        if len(run.requests) < 2:
            raise ControlFailed(f"the model asked for {what} and got no answer: {run.error}")
        output = next((request.tool_output for request in run.requests if request.tool_output), "")
        journal.note(f"the model was told: {_TOOL_PREAMBLE.sub('', output)}")
        return output

    def app_server(self, *flags: str, before: Sequence[str] = (), experimental: bool = False) -> AppServer:
        """Start and initialize `codex BEFORE app-server FLAGS`."""
        __tracebackhide__ = True
        self.abilities.require("app-server")
        return AppServer(
            self._cell,
            lambda: self.start(*before, "app-server", *flags, open_stdin=True),
            self.project.path,
            experimental,
        )

    def need_threads(self) -> None:
        """For a probe of something that app-server could do before it had threads, too."""
        __tracebackhide__ = True
        self.abilities.require("app-server")
        if not self.has("string:thread/start"):
            raise NotMeasured(
                "app-server has only its older calls for a conversation, which the harness does not drive"
            )

    def conversation(self) -> Thread | Terminal:
        """Something that takes several turns in one process: a thread of app-server, or else the terminal."""
        __tracebackhide__ = True
        try:
            return self.app_server().start_thread()
        except Unsupported:
            return self.tui()

    def tui(self, *arguments: str) -> Terminal:
        """Start `codex ARGUMENTS` on a terminal, in a trusted project, and wait until it takes a prompt."""
        __tracebackhide__ = True
        terminal = self.start_trusted_tui(*arguments)
        if not terminal.becomes_ready():
            if terminal.run.usage_error:
                raise Unsupported(terminal.run.usage_error)
            raise ControlFailed(f"`{terminal.run.command}` did not come to take a prompt: {' / '.join(terminal.gist)}")
        return terminal

    def start_trusted_tui(self, *arguments: str) -> Terminal:
        """Start `codex ARGUMENTS` on a terminal, in a trusted project, and wait for nothing."""
        merge_config(self.home, {"projects": {self.project.path: {"trust_level": "trusted"}}})
        page = self.help()  # the first releases ask about git where later ones ask about trust
        outside_git = ["--skip-git-repo-check"] if page and "--skip-git-repo-check" in page.flags else []
        return self.start_tui(*outside_git, *arguments)

    def start_tui(self, *arguments: str, answer_queries: bool = True) -> Terminal:
        """Start `codex ARGUMENTS` on a terminal, and leave whatever it shows to the probe."""
        arguments = self._prepared(arguments, FrontEnd.TERMINAL)
        shown = shlex.join([self._launcher.name, *arguments])
        env = {"TERM": TERM} | self._environment()
        argv = [self._launcher.binary, *arguments]
        launch = functools.partial(self._launcher.spawn, argv, env, self.project.path, shown, stdin="terminal")
        return Terminal(self._cell, self._model, launch, answer_queries=answer_queries)

    def shell(self, command: str) -> Run:
        """Run a shell command in the project, as the user would, to set the scene. It must succeed."""
        return self.spawn(["bash", "-ec", command], shown_as=command).check()

    def spawn(self, argv: Sequence[str], *, open_stdin: bool = False, shown_as: str | None = None) -> Run:
        """Start any program in the project, with Codex's environment."""
        shown = shlex.join(map(str, argv)) if shown_as is None else shown_as
        return self._launcher.spawn(
            argv, self._environment(), self.project.path, shown, stdin="pipe" if open_stdin else "null"
        )

    def _prepared(self, arguments: Sequence[str], front_end: str) -> tuple[str, ...]:
        """The arguments to pass, once what they try has been noted."""
        if front_end:
            journal.tried(str(front_end))
            with contextlib.suppress(ControlFailed, AttributeError):  # a probe may spoil config.toml on purpose
                journal.tried(*inputs.states(arguments, self.config, self.project.path))
        return tuple(inputs.kept_arguments(arguments, self._takes_value))

    def _takes_value(self, flag: str) -> bool:
        pages = (self.help(*command) for command in ((), ("exec",), ("exec", "review")))
        return any(page.flags[flag].takes_value for page in pages if page and flag in page.flags)

    def _environment(self) -> dict[str, str]:
        return {"HOME": self.user_home.path, "CODEX_HOME": self.home.path, **self.env}

    def settle(self) -> None:
        """Wait until nothing in the cell has work left to do."""
        self._cell.settle()

    def eventually(self, holds: Callable[[], object], what: str) -> bool:
        """Whether a recorder comes to show something, given a few seconds and until the cell is idle."""
        return arrives(self._cell, holds, what, 0)

    def help(self, *command: str) -> Help | None:
        """The help of a command, listed or hidden. None if Codex took the words for something else."""
        return self.abilities.help(*command)

    def require(self, need: str) -> None:
        """End as `unsupported` unless the release says that it knows this: "exec --ephemeral", "config:notify"."""
        __tracebackhide__ = True
        try:
            self.abilities.require(need)
        except Unsupported as lack:
            close_gate(lack)

    def has(self, need: str) -> bool:
        """Whether `require` would let the probe go on."""
        try:
            self.abilities.require(need)
        except Unsupported:
            return False
        return True

    def knows_key(self, key: str) -> bool:
        """Whether the release knows a key of config.toml, such as "history.max_bytes"."""
        return self.abilities.knows_key(key)

    def features(self) -> dict[str, Feature]:
        """What `features list` shows with no configuration. Empty if there is no such command."""
        return self.abilities.features()


@dataclass(frozen=True)
class Session:
    """A saved `exec` session. `rollout` names its file within `codex.home`."""

    codex: Codex
    id: str
    rollout: str
    first: Run

    def resume(self, *arguments: str, flags: Sequence[str] = ()) -> Run:
        """Run `codex exec FLAGS resume ID ARGUMENTS`, which must succeed and carry the history."""
        __tracebackhide__ = True
        run = self.codex.exec(*flags, "resume", self.id, *arguments)
        # Older releases answer an unknown id with a blank session and exit 0.
        if not self.continued_by(run):
            raise ControlFailed("control failed: the resumed request carries the session's first reply")
        return run

    def try_resume(self, *arguments: str, flags: Sequence[str] = ()) -> Run:
        return self.codex.try_exec(*flags, "resume", self.id, *arguments)

    def continued_by(self, run: Run) -> bool:
        """Whether `run` sent the model this session's first reply."""
        answer = self.first.requests[-1].answer
        return bool(answer and run.requests) and answer in run.requests[0]
