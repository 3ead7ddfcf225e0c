"""Named facts, gathered from whatever Codex sends or writes. Only shapes and short stable values are kept."""

import re
from collections import defaultdict
from collections.abc import Collection

from matrix.facts.names import in_scenario
from matrix.facts.walks import Reach, Walked
from matrix.harness.journal import normalise
from matrix.results.items import Facts

_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
_WORD = re.compile(r"[A-Za-z][\w./+:=-]{0,47}|\d{4}-\d\d-\d\d")
_LOOKS_RANDOM = re.compile(r"[0-9a-f]{8}|(?=[A-Za-z]*\d)[A-Za-z0-9]{24}|^(call|msg|resp|item|errand|title|rs)_\d")
_VARYING_KEY = re.compile(
    r"(?:^|[_.-])(?:ids?|at|ms|key|hash|date|path|cursor|token)$|[a-z](?:Ids?|At|Ms|Key|Hash|Date|Path|Cursor)$"
    r"|(?<!protocol)[Vv]ersion$|^time|[Nn]ickname$|^(?:text|delta|chunk|preview)$"
)
_STEADY_NUMBER = re.compile(r"window$|limit$|max_|exit_?code$|^code$", re.IGNORECASE)
# Their content is the user's, or is recorded on its own.
_OPAQUE = ("parameters", "inputSchema", "input_schema", "schema", "config", "origins")
# Every value that a walk invents has this in it, so that none is taken for something that Codex said.
MADE_UP = "made-up"
_OURS = re.compile("made.up", re.IGNORECASE)
_RANDOM_PART = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b")
_MOST_VALUES = 24
_DEEPEST = 8
_LONGEST_NAME = 250


class Recording:
    """What one scenario has shown."""

    def __init__(self) -> None:
        self._types: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, set[str]] = defaultdict(set)
        self._others: dict[str, Facts] = {}
        self._unknown: set[str] = set()

    def add(self, name: str, *values: object) -> None:
        self._types[name] |= set()
        self._values[name].update(map(str, values))

    def put(self, name: str, facts: Facts) -> None:
        self._others[name] = facts

    def cannot_tell(self, name: str) -> None:
        """Keep a fact from counting as absent."""
        self._unknown.add(name)

    def outcome(self, name: str, word: str, said: str = "") -> None:
        """How something that was tried ended, with what Codex said of it."""
        self.put(name, Facts(values=(word,), note=sentence(said) or None))

    def walked(self, what: Walked, name: str, reach: Reach, why: str = "") -> None:
        """How far a walk got with something that the release declares, and why no further."""
        self.outcome(f"walked:{what} {name}", reach, "" if reach is Reach.AT_WORK else why)

    def shape(self, name: str, value: object, *, without: Collection[str] = ()) -> None:
        """Record `name`, and each path within `value` as `name path`, but not the keys in `without`."""
        self.add(name)
        if isinstance(value, dict):
            for key in value.keys() - without:
                self._walk(f"{name}{'' if name.endswith(':') else ' '}{_segment(key)}", key, value[key], 1)
        elif isinstance(value, list):
            for element in value:
                self._walk(f"{name} []", "", element, 1)

    def items(self, scenario: str) -> dict[str, Facts]:
        facts = {
            name: Facts(types=tuple(sorted(types)), values=self._short_list(name))
            for name, types in self._types.items()
            if not name.endswith(":")
        }
        return {in_scenario(name[:_LONGEST_NAME], scenario): known for name, known in (facts | self._others).items()}

    def unknown(self, scenario: str) -> tuple[str, ...]:
        return tuple(sorted(in_scenario(name[:_LONGEST_NAME], scenario) for name in self._unknown))

    def _short_list(self, name: str) -> tuple[str, ...]:
        values = self._values[name]
        return tuple(sorted(values)) if len(values) <= _MOST_VALUES else ()

    def _walk(self, path: str, key: str, value: object, depth: int) -> None:
        self._types[path].add(_JSON_TYPES.get(type(value), "null"))
        if depth > _DEEPEST or key in _OPAQUE:
            return
        if isinstance(value, dict):
            self._members(path, value, depth)
        elif isinstance(value, list):
            for element in value:
                if isinstance(element, dict) and _variant(element):
                    self._members(path, element, depth)
                else:
                    self._walk(f"{path}[]", key, element, depth + 1)
        elif self._is_worth_keeping(key, value):
            self._values[path].add(str(value).lower() if isinstance(value, bool) else str(value))

    def _members(self, path: str, value: dict[str, object], depth: int) -> None:
        variant = _variant(value)
        if variant:
            path += f"[{variant}]"
            self.add(path)
        for key, inner in value.items():
            if not (variant and key == "type"):
                self._walk(f"{path}.{_segment(key)}", key, inner, depth + 1)

    def _is_worth_keeping(self, key: str, value: object) -> bool:
        if isinstance(value, bool):
            return True
        if isinstance(value, int):
            return bool(_STEADY_NUMBER.search(key))
        if not isinstance(value, str) or _VARYING_KEY.search(key):
            return False
        return (
            bool(_WORD.fullmatch(value))
            and "//" not in value
            and not (_LOOKS_RANDOM.search(value) or _OURS.search(value))
        )


def sentence(text: str) -> str:
    """One of Codex's messages, without its numbers, so that it names the same thing on every run."""
    text = _RANDOM_PART.sub("<id>", normalise(text, 2000))
    text = re.sub(r"127\.0\.0\.1(:\d+)?", "localhost", text)
    return re.sub(r"(?<![\w.-])(?<!HTTP )v?\d+(\.\d+)*(-alpha[.\d]*)?", "N", text)[:200].replace(" @", " at ")


def _variant(value: dict[str, object]) -> str:
    tag = value.get("type")
    return tag if isinstance(tag, str) and _WORD.fullmatch(tag) else ""


def _segment(key: str) -> str:
    """A key that is a path, an id or a name of ours stands for any."""
    return "*" if re.search(r"^/|^\d+$|[\s@]", key) or _LOOKS_RANDOM.search(key) or _OURS.search(key) else key
