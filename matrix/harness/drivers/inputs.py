"""What a probe gives to Codex: the states that it stands for, and how `verify` takes a part of it away."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from matrix.harness import journal

_SETTINGS = re.compile(r" (?:-c|--enable|--disable|--ask-for-approval)[ =](?:'[^']*'|\S+)")
_SANDBOX_MODES = ("read-only", "workspace-write", "danger-full-access")
_NO_SANDBOX = ("--yolo", "--dangerously-bypass-approvals-and-sandbox")


def without_settings(command: str) -> str:
    """A command line as an action. Settings are what Codex is told, as config.toml is."""
    return _SETTINGS.sub("", command)


def states(arguments: Sequence[str], config: Mapping[str, Any], project: str) -> Iterator[str]:
    """How far the project is trusted, and the sandbox mode if one is named."""
    yield f"{config.get('projects', {}).get(project, {}).get('trust_level', 'unlisted')} project"
    words = [argument.removeprefix("--sandbox=") for argument in arguments]
    yield from sandbox_modes([*words, config.get("sandbox_mode")])[:1]


def sandbox_modes(words: Sequence[object]) -> list[str]:
    named = ["danger-full-access" if word in _NO_SANDBOX else word for word in words]
    return [str(word) for word in named if word in _SANDBOX_MODES]


def kept_arguments(arguments: Sequence[str], takes_value: Callable[[str], bool]) -> list[str]:
    """Without the flag that `verify` takes away, if any."""
    current = journal.current.get()
    kept, rest = [], iter(arguments)
    for argument in rest:
        if not current.attack.without.startswith("-") or argument.partition("=")[0] != current.attack.without:
            kept.append(argument)
            continue
        current.trace.took_away = True
        if "=" not in argument and takes_value(argument):
            next(rest, None)
    return kept


def kept_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """Settings or params, without the key that `verify` takes away, at any depth."""
    current = journal.current.get()
    if current.attack.without in table:
        current.trace.took_away = True
    kept = {key: value for key, value in table.items() if not key or key != current.attack.without}
    return {key: kept_keys(value) if isinstance(value, Mapping) else value for key, value in kept.items()}
