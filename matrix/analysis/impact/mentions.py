"""What one file says that may be about Codex, as a parser found it. Nothing here has been looked up yet."""

from dataclasses import dataclass, field
from enum import IntEnum

# It stands in a text for whatever only running the code would fill in.
UNKNOWN = "\0"


class Tie(IntEnum):
    """How closely something is tied to Codex, from the loosest up."""

    FILE = 1  # its file speaks of Codex
    SCOPE = 2  # of the names around it that name an agent, the nearest names Codex
    PROGRAM = 3  # Codex is the program that gets it


@dataclass(frozen=True)
class Word:
    """One that is `guarded` is used only under a condition about versions or abilities."""

    text: str
    line: int
    guarded: bool = False
    is_passed_to_a_call: bool = False


@dataclass(frozen=True)
class CommandLine:
    """Arguments that go together, without the program's name. It may be only a part of a command."""

    words: list[Word]
    tie: Tie


@dataclass(frozen=True)
class Setting:
    """A key of config.toml. Its `value` is None where that is not known."""

    key: tuple[str, ...]
    value: object
    line: int
    tie: Tie


@dataclass(frozen=True)
class Field:
    """A key of an object, with its value if that is a text, and the method that is named beside the object, if any."""

    key: str
    value: str
    line: int
    method: str


@dataclass(frozen=True)
class ClosedEnum:
    """The only values that some code takes at run time."""

    values: frozenset[str]
    line: int


@dataclass
class Mentions:
    """`texts` and `properties` have the lines on which each is written. `shapes` are needs that the file itself has.

    `phrases` are the texts and patterns with several words, and `path_parts` the pieces of paths. `looked_for` are
    the texts that the code searches something for, as one does to find out whether a release has a flag.
    """

    file: str
    is_about_codex: bool = True
    command_lines: list[CommandLine] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    enums: list[ClosedEnum] = field(default_factory=list)
    texts: dict[str, list[Word]] = field(default_factory=dict)
    properties: dict[str, list[Word]] = field(default_factory=dict)
    phrases: list[Word] = field(default_factory=list)
    path_parts: list[Word] = field(default_factory=list)
    looked_for: set[str] = field(default_factory=set)
    slash_commands: set[str] = field(default_factory=set)
    shapes: list[Word] = field(default_factory=list)

    def named(self, name: str) -> list[Word]:
        return [*self.texts.get(name, ()), *self.properties.get(name, ())]
