"""Have a release load configurations, and find which of their settings it refuses."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomli_w

from matrix.harness.drivers.codex import Codex
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.text import printable

Key = tuple[str, ...]
Settings = Mapping[Key, Any]
# Gives what is wrong with some settings, or nothing if they load.
Load = Callable[[Settings], str]

WRONG_FOR_ANY_KEY = [[1.5]]
_LOADED = re.compile(r"logged in|checking login status", re.IGNORECASE)
_AROUND_THE_CAUSE = re.compile(r"^Error( loading [\w.]+)?:|\S*config\.toml(:\d+:\d+)?:|^\s*\d*\s*\|.*", re.MULTILINE)


class ConfigLoader:
    """Loads with `login status`, which starts no session, and so no server and no hook."""

    def __init__(self, codex: Codex) -> None:
        if not codex.help("login", "status"):
            raise Unsupported("it has no `login status`, nor another way to only load its configuration")
        self._codex = codex.with_homes(user_home="/home/loading")
        if complaint := self.load_bytes(b""):
            raise ControlFailed(f"an empty config.toml does not load: {complaint}")

    def load(self, settings: Settings) -> str:
        return self.load_bytes(tomli_w.dumps(nested(settings)).encode())

    def load_bytes(self, content: bytes) -> str:
        self._codex.home.unrecorded.write("config.toml", content)
        run = self._codex.spawn([self._codex.binary, "login", "status"], shown_as="").wait()
        return "" if _LOADED.search(run.output) else cause(run.output) or f"it exited {run.exit_code}"


def cause(output: str) -> str:
    """Codex's complaint, without its place in a file that we made, or any line that it quotes from there."""
    return " ".join(_AROUND_THE_CAUSE.sub("", printable(output)).split())


def nested(settings: Settings) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for (*tables, last), value in settings.items():
        table = document
        for name in tables:
            table = table.setdefault(name, {})
        table[last] = {**table.get(last, {}), **value} if isinstance(value, dict) else value
    return document


def flat(document: Mapping[str, Any], prefix: Key = ()) -> dict[Key, Any]:
    settings: dict[Key, Any] = {}
    for name, value in document.items():
        key = (*prefix, name)
        settings |= flat(value, key) if isinstance(value, dict) and value else {key: value}
    return settings


def dotted(key: Key) -> str:
    return ".".join(name if re.fullmatch(r"[\w-]+", name) else f'"{name}"' for name in key)


def admit(groups: Sequence[Settings], load: Load, base: Settings) -> tuple[dict[Key, Any], dict[int, str]]:
    """As many groups as load together beside `base`, and the complaint about each other one, by its index.

    Codex stops at the first fault, so the groups are halved until each fault stands alone.
    """
    accepted, refused = dict(base), {}
    waiting = [list(range(len(groups)))]
    while waiting:
        batch = waiting.pop()
        together = {key: value for index in batch for key, value in groups[index].items()}
        complaint = load(accepted | together) if batch else ""
        if not complaint:
            accepted |= together
        elif len(batch) == 1:
            refused[batch[0]] = complaint
        else:
            waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    return accepted, refused
