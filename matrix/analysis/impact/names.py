"""The names that the results know, indexed in the ways that a project's files are looked up."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from matrix.facts.names import HIDDEN_ALIASES, kind_of, name_of, split_scenario
from matrix.results.surface import Surfaces
from matrix.versions import Version

READ_KINDS = ("event", "rollout", "header", "request", "hook", "notify", "database", "home", "variable", "printed")


@dataclass
class Names:
    surfaces: Surfaces

    def has(self, item: str) -> bool:
        return item in self.surfaces.items or item in self.surfaces.recorded or item in HIDDEN_ALIASES

    def had(self, item: str, version: Version) -> bool:
        items = self.surfaces.recorded.get(item) or [item]
        return any((facts := self.surfaces.stored(one, version)) and facts.usable for one in items)

    def values(self, item: str) -> set[str]:
        """On any release."""
        return {value for span in self.surfaces.items.get(item, ()) for value in span.facts.values}

    def of_kind(self, kind: str) -> list[str]:
        return self._by_kind.get(kind, [])

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word that a project could write and that means something here."""
        words = {
            word for kind in (*READ_KINDS, "command", "field") for fact in self.of_kind(kind) for word in words_in(fact)
        }
        whole = {name_of(item) for kind in ("method", "notification", "message") for item in self.of_kind(kind)}
        values = {value for kind in ("schema", "field") for item in self.of_kind(kind) for value in self.values(item)}
        variants = {word for item in self.of_kind("schema") for word in words_in(item)[1:]}
        return frozenset(words | whole | values | variants)

    @cached_property
    def of_the_command_line(self) -> set[str]:
        """Every subcommand and flag, and every value that a flag lists."""
        items = (*self.of_kind("command"), *self.of_kind("flag"))
        return {word for item in items for word in (*name_of(item).split(), *self.values(item))}

    @cached_property
    def commands_by_flag(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for item in dict.fromkeys([*self.of_kind("flag"), *HIDDEN_ALIASES]):
            command, _, flag = name_of(item).rpartition(" ")
            found[flag].append(command)
        return dict(found)

    @cached_property
    def inner_params(self) -> dict[tuple[str, str], list[str]]:
        """The fields that lie within another of a method's params, by the method and their own name."""
        found = defaultdict(list)
        for item in self.of_kind("field"):
            method, _, path = name_of(item).partition(" ")
            if "." in path and not path.startswith("result"):
                found[method, path.rpartition(".")[2]].append(item)
        return dict(found)

    @cached_property
    def tried_settings(self) -> dict[tuple[str, ...], list[tuple[str, object]]]:
        """The lines of config.toml that were tried alone, each with its value, by their key."""
        found = defaultdict(list)
        for item in (item for item in self.of_kind("setting") if "\n" not in item):
            key, _, written = name_of(item).partition(" = ")
            found[tuple(part.strip('"') for part in key.split("."))].append(
                (item, tomllib.loads(f"a = {written}")["a"])
            )
        return dict(found)

    @cached_property
    def _by_kind(self) -> dict[str, list[str]]:
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for item in self.surfaces.items:
            found[kind_of(item)][split_scenario(item)[0]] = None
        return {kind: list(facts) for kind, facts in found.items()}


def words_in(fact: str) -> list[str]:
    """The names on the way to a fact, outermost first. An event's own name keeps its dot."""
    head, _, path = name_of(fact).partition(" ")
    first = [head] if kind_of(fact) in ("event", "field") else re.findall(r"[\w-]+", head)
    return [*first, *re.findall(r"[\w-]+", path)]


def is_telling(name: str) -> bool:
    """Whether it is made of several words, and so is seldom written by chance."""
    return bool(re.search(r"[a-z][-_./][a-z]|[a-z][A-Z]|[A-Z]_[A-Z]", name))
