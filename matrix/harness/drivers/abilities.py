"""Ask a release whether it knows a command, a flag, a method, a field, a feature or a config key."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from matrix.harness.drivers.help_text import Feature, Help, parse_features, parse_help
from matrix.harness.drivers.launcher import BASE_ENVIRONMENT, Launcher
from matrix.harness.drivers.protocol_schema import Schema, protocol_items
from matrix.harness.drivers.run import Run
from matrix.harness.tasks import MountedBuild
from matrix.harness.verdict import ControlFailed, NotMeasured, Unsupported
from matrix.releases.layout import SMALLEST_CODEX
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import Folder

T = TypeVar("T")
_NO_PROVIDER = "no-such-provider"
_WRONG_FOR_ANY_KEY = [[1.5]]
# An entry of these tables does not parse without such keys.
_REQUIRED_BESIDE = {
    "model_providers": {"name": "x", "base_url": "http://127.0.0.1:1", "wire_api": "responses"},
    "mcp_servers": {"command": "true"},
}
# These depend on the build alone, so a worker asks once.
_answers: dict[tuple[MountedBuild, object], Any] = {}


class Abilities:
    """What one release says of itself, in a home of its own."""

    def __init__(self, cell: CellSandbox, launcher: Launcher) -> None:
        self._launcher = launcher
        self._home = Folder(cell, "/home/blank").unrecorded

    def require(self, need: str) -> None:
        """Raise Unsupported unless the release knows `need`: an item's name, or a command with flags."""
        __tracebackhide__ = True
        kind, colon, name = need.partition(":")
        if not colon or kind in ("command", "flag"):
            self._require_usage(name or need)
        elif kind in ("method", "notification", "field"):
            self._require_in_protocol(need)
        elif kind == "feature" or need.startswith("config:features."):
            feature = name.removeprefix("features.")
            if feature not in self.features() or self.features()[feature].stage == "removed":
                raise Unsupported(f"`codex features list` shows no feature `{feature}`", f"feature:{feature}")
        elif kind == "config":
            if not self.knows_key(name):
                raise Unsupported(f"it treats `{name}` in config.toml as it treats a made-up key", need)
        elif kind == "string":
            if not self._binary_holds(name):
                raise Unsupported(f"the string `{name}` is nowhere in its binary")
        else:
            raise ValueError(
                f"cannot require {need!r}. Start with flag:, method:, field:, feature:, config: or string:"
            )

    def help(self, *command: str) -> Help | None:
        text = self._output(*command, "--help")
        page = parse_help(text or "")
        if not page and (text is not None or not command):
            raise ControlFailed(f"`{_words(*command, '--help')}` printed no help")
        return page if page and page.usage == command else None

    def features(self) -> dict[str, Feature]:
        return parse_features(self._output("features", "list") or "") if self.help("features", "list") else {}

    def schema(self, *flags: str) -> Schema:
        """app-server's JSON Schema."""
        out = self._home / "schema"
        self._run("app-server", "generate-json-schema", "--out", out.path, *flags).check()
        return dict(json.loads(out.read("codex_app_server_protocol.schemas.json")))

    def whole_schema(self) -> Schema:
        """The same with its experimental parts, on a release that keeps them apart."""
        self._require_usage("app-server generate-json-schema")
        page = self.help("app-server", "generate-json-schema")
        return self.schema(*(["--experimental"] if page and "--experimental" in page.flags else []))

    def knows_key(self, key: str) -> bool:
        """Codex ignores an unknown key, but objects to a value of the wrong type under one that it knows."""

        def ask() -> bool:
            table = key.split(".")[:-1]
            if self._objects_to([*table, "made_up_key"]):
                raise ControlFailed(f"cannot ask about the config key `{key}`: any name is taken there")
            return self._objects_to(key.split("."))

        return self._remembered(f"config:{key}", ask)

    def _binary_holds(self, string: str) -> bool:
        def ask() -> bool:
            self.help()  # what is not Codex at all holds none of its strings
            build = self._launcher.build
            grep = ["grep", "--quiet", "--recursive", "--fixed-strings", "--", string, self._launcher.native]
            grep += build.tools
            run = self._launcher.spawn(grep, BASE_ENVIRONMENT, "/", shown_as="").wait()
            if run.exit_code not in (0, 1):
                raise ControlFailed(f"cannot search the binary: {run.error}")
            if run.exit_code and not build.tools and Path(build.root, build.binary).stat().st_size < SMALLEST_CODEX:
                raise ControlFailed("cannot search the binary behind a wrapper. Name its folder with --include")
            return run.exit_code == 0

        return self._remembered(f"string:{string}", ask)

    def _objects_to(self, path: list[str]) -> bool:
        setting: Any = _WRONG_FOR_ANY_KEY
        for depth in reversed(range(len(path))):
            beside = _REQUIRED_BESIDE.get(path[0], {}) if depth == 2 else {}
            setting = {**beside, path[depth]: setting}
        home = self._home / "keys"
        # With no such provider, a configuration that parses ends the run too.
        home.write("config.toml", tomli_w.dumps({"model_provider": _NO_PROVIDER, **setting}))
        run = self._run("exec", "--skip-git-repo-check", "hello", home=home)
        if "invalid type" in run.stderr or "did not match any variant" in run.stderr or "wanted " in run.stderr:
            return True
        if _NO_PROVIDER in run.stderr or "unknown field" in run.stderr:
            return False
        raise ControlFailed(f"cannot ask about the config key `{'.'.join(path)}`: {run.error}")

    def _require_usage(self, usage: str) -> None:
        command = [word for word in usage.split() if not word.startswith("-")]
        page = self.help(*command)
        if not page:
            raise Unsupported(f"`--help` shows no command `{_words(*command)}`", f"command:{' '.join(command)}")
        for flag in usage.split()[len(command) :]:
            if flag not in page.flags:
                item = f"flag:{' '.join([*command, flag])}"
                raise Unsupported(f"`{_words(*command, '--help')}` does not list `{flag}`", item)

    def _require_in_protocol(self, item: str) -> None:
        self._require_usage("app-server")
        if not self.help("app-server", "generate-json-schema"):
            method = item.partition(":")[2].split()[0]
            if not self._binary_holds(method):
                raise Unsupported(f"app-server has no schema, and `{method}` is nowhere in its binary", item)
            raise NotMeasured(f"this app-server has no schema in which to look for `{item}`")
        if item not in self._remembered("protocol", lambda: frozenset(protocol_items(self.whole_schema()))):
            raise Unsupported(f"app-server's schema has no {item.replace(':', ' `', 1)}`", item)

    def _output(self, *arguments: str) -> str | None:
        """What a command prints. None is a usage error."""

        def ask() -> str | None:
            run = self._run(*arguments)
            if run.exit_code != 0 and not run.usage_error:
                raise ControlFailed(f"`{_words(*arguments)}` exited {run.exit_code}: {run.error}")
            return None if run.usage_error else run.stdout

        return self._remembered(arguments, ask)

    def _remembered(self, question: object, ask: Callable[[], T]) -> T:
        key = (self._launcher.build, question)
        if key not in _answers:
            _answers[key] = ask()
        self._launcher.started_directly = True  # now, or by an earlier cell
        answer: T = _answers[key]
        return answer

    def _run(self, *arguments: str, home: Folder | None = None) -> Run:
        path = (home or self._home).make().path
        env = BASE_ENVIRONMENT | {"HOME": path, "CODEX_HOME": path}
        return self._launcher.spawn([self._launcher.native, *arguments], env, path, shown_as="").wait()


def _words(*arguments: str) -> str:
    return shlex.join(["codex", *arguments])
