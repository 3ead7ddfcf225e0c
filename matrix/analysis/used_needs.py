"""From the way in which a project called Codex to the needs that `check` takes."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.judge import Judgement, as_setting, judge
from matrix.facts.names import HIDDEN_ALIASES
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.usage import Usage, UsedSetting
from matrix.versions import Version

_ANY_ENTRY = "NAME"


@dataclass(frozen=True)
class UsedNeeds:
    """What a run on `version` used. What is `unlisted` there would shut out a release on which the project works."""

    version: Version
    needs: list[str]
    unlisted: list[str]


def used_needs(surfaces: Surfaces, version: Version, usage: Usage) -> UsedNeeds:
    """A value is kept only if some release lists it, so none of the user's own is ever saved."""
    names = {name for words in usage.command_lines for name in _of_command_line(surfaces, words)}
    names.update(name for setting in usage.settings for name in _of_setting(surfaces, setting))
    for method, paths in usage.fields.items():
        if f"method:{method}" not in surfaces.items and not paths and "/" not in method:
            continue  # a client's own notification, such as `initialized`, which no schema lists as a method
        names.add(f"method:{method}")
        for path, _, word in (path.partition("=") for path in paths):
            # Deeper keys that no schema names are the client's own data, such as the keys of an output schema.
            if (name := f"field:{method} {path}") in surfaces.items or "." not in path:
                names.add(f"{name}={word}" if word in _values(surfaces, name) else name)
    listed = {name for name in names if _holds(surfaces, name, version)}
    return UsedNeeds(version, sorted(listed), sorted(names - listed))


def _of_setting(surfaces: Surfaces, setting: UsedSetting) -> Iterator[str]:
    """The deepest key that the results know of, and its value if they know that too."""
    key = setting.key[2:] if setting.key[0] == "profiles" and len(setting.key) > 2 else setting.key
    if key != setting.key:
        yield "config:profiles"
    if key[0] == "features" and len(key) > 1:
        yield f"feature:{key[1]}"
        return
    within_entry = (key[0], _ANY_ENTRY, *key[2:])
    candidates = [f"config:{'.'.join(path[:end])}" for end in range(len(key), 0, -1) for path in (key, within_entry)]
    name = next((candidate for candidate in candidates if candidate in surfaces.items), candidates[-1])
    yield name
    with_value = f"{name}={setting.word}"
    if name in candidates[:2] and (setting.word in _values(surfaces, name) or as_setting(with_value) in surfaces.items):
        yield with_value


def _of_override(surfaces: Surfaces, text: str) -> Iterator[str]:
    """`-c KEY=VALUE`. Codex takes a value that is not TOML for a string."""
    key, equals, written = text.partition("=")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        value = written.strip().strip("\"'")
    if equals:
        yield from _of_value(surfaces, tuple(key.strip().split(".")), value)


def _of_value(surfaces: Surfaces, key: tuple[str, ...], value: object) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _of_value(surfaces, (*key, name), inner)
    else:
        yield from _of_setting(surfaces, UsedSetting(key, value if isinstance(value, str) else ""))


def _of_command_line(surfaces: Surfaces, words: Sequence[str]) -> Iterator[str]:
    command: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "--":
            return
        if f"command:{' '.join([*command, word])}" in surfaces.items:
            yield f"command:{' '.join([*command, word])}"
            command.append(_without_alias(surfaces, command, word))
        elif word.startswith("-") and word.lstrip("-")[:1].isalpha():
            flag, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
            if " " in flag:  # a prompt
                continue
            item = f"flag:{' '.join([*command, flag])}"
            argument = value.removeprefix("=") or following
            yield f"{item}={argument}" if argument in _values(surfaces, item) else item
            if flag in ("-c", "--config"):
                yield from _of_override(surfaces, argument)
            elif flag in ("--enable", "--disable"):
                yield f"feature:{argument}"


def _without_alias(surfaces: Surfaces, command: Sequence[str], word: str) -> str:
    """Flags are listed under `exec`, and not under its alias `e`."""
    start = f"flag:{' '.join([*command, word])}"
    endings = {item.removeprefix(start).partition(" ")[0] for item in surfaces.items if item.startswith(start)}
    return word if "" in endings or not endings else word + min(sorted(endings), key=len)


def _values(surfaces: Surfaces, item: str) -> set[str]:
    return {value for span in surfaces.items.get(item, ()) for value in span.facts.values}


def _holds(surfaces: Surfaces, need: str, version: Version) -> bool:
    """Whether `check` would pass it where it worked. On a release that is not measured, any known name does."""
    item = need.partition("=")[0]
    if version not in surfaces.readings:
        return item in surfaces.items
    is_known = item in surfaces.items or item in HIDDEN_ALIASES
    return is_known and judge(Matrix(), surfaces, need, version).answer is Judgement.MET
