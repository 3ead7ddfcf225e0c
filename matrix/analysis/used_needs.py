"""From the way in which a project called Codex to the needs that `check` takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from matrix.results.items import HIDDEN_ALIASES
from matrix.results.surface import Surfaces
from matrix.versions import Version


@dataclass(frozen=True)
class UsedNeeds:
    """What a run on `version` used. What is `unlisted` there would shut out a release on which the project works."""

    version: Version
    needs: list[str]
    unlisted: list[str]


def used_needs(
    surfaces: Surfaces, version: Version, command_lines: Iterable[Sequence[str]], fields: Mapping[str, Sequence[str]]
) -> UsedNeeds:
    names = {name for words in command_lines for name in _of_command_line(surfaces, words)}
    for method, paths in fields.items():
        if f"method:{method}" not in surfaces.items and not paths and "/" not in method:
            continue  # a client's own notification, such as `initialized`, which no schema lists as a method
        names.add(f"method:{method}")
        # Deeper keys that no schema names are the client's own data, such as the keys of an output schema.
        names.update(name for path in paths if (name := f"field:{method} {path}") in surfaces.items or "." not in path)
    listed = {name for name in names if _is_listed(surfaces, name.partition("=")[0], version)}
    return UsedNeeds(version, sorted(listed), sorted(names - listed))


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
            values = {listed for span in surfaces.items.get(item, ()) for listed in span.facts.values}
            yield f"{item}={value or following}" if (value or following) in values else item


def _without_alias(surfaces: Surfaces, command: Sequence[str], word: str) -> str:
    """Flags are listed under `exec`, and not under its alias `e`."""
    start = f"flag:{' '.join([*command, word])}"
    endings = {item.removeprefix(start).partition(" ")[0] for item in surfaces.items if item.startswith(start)}
    return word if "" in endings or not endings else word + min(sorted(endings), key=len)


def _is_listed(surfaces: Surfaces, item: str, version: Version) -> bool:
    if item not in surfaces.items and item not in HIDDEN_ALIASES:
        return False
    facts = surfaces.facts(item, version)
    return facts.usable if facts else version not in surfaces.readings and item in surfaces.items
