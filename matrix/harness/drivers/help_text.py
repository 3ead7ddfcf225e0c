"""Read what Codex says about itself: `--help` in clap's short and long layouts, and `features list`."""

import re
from dataclasses import dataclass, field

from matrix.text import printable

_SECTION = re.compile(r"^(\S[^\n:]*):\n((?:(?: .*)?\n)+)", re.MULTILINE)
_COMMAND = re.compile(r"^  ([a-z][\w-]*)(?:  |$)(.*(?:\n {3,}.*)*)", re.MULTILINE)
# A choice that clap wrote by itself, as in <COMMAND|--url <URL>>. Where Codex writes one, it has round brackets.
_BARE_CHOICE = re.compile(r"<(\w+)\|(--[\w-]+ <\w+>)>")
_OPTION = re.compile(
    r"^(?:  (-\w)(?:, (--[\w-]+))?|(?: {2}| {6})(--[\w-]+))(?:\.\.\.)?( ?\[?=?<\S+| \[[A-Z]\S+)?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Flag:
    takes_value: bool
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Help:
    """A help page. `commands` maps each subcommand to its aliases; `flags` has short, long and alias spellings.

    `operands` is what follows the command's name in the first line of its usage.
    """

    usage: tuple[str, ...]
    operands: str = ""
    commands: dict[str, tuple[str, ...]] = field(default_factory=dict)
    flags: dict[str, Flag] = field(default_factory=dict)


@dataclass(frozen=True)
class Feature:
    stage: str
    default: bool


def parse_features(text: str) -> dict[str, Feature]:
    rows = re.findall(r"^([\w.]+)[ \t]+(\S.*?)[ \t]+(true|false)$", printable(text), re.MULTILINE)
    return {name: Feature(stage, default == "true") for name, stage, default in rows}


def parse_help(text: str) -> Help | None:
    """None unless `text` is a help page."""
    text = printable(text) + "\n"
    usage = re.search(r"^Usage: \S+((?: [a-z][\w-]*)*)(.*)", text, re.MULTILINE)
    if not usage:
        return None
    page = Help(tuple(usage[1].split()), _BARE_CHOICE.sub(r"(\2 | <\1>)", usage[2].strip()))
    for title, body in _SECTION.findall(text):
        if title == "Commands":
            page.commands.update((name, _listed("alias(?:es)?", about)) for name, about in _COMMAND.findall(body))
        elif title not in ("Arguments", "Examples"):
            page.flags.update(_flags(body))
    page.commands.pop("help", None)
    return page if page.flags else None


def _flags(section: str) -> dict[str, Flag]:
    flags = {}
    starts = list(_OPTION.finditer(section))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        about = section[start.end() : following.start() if following else None]
        _, _, described = about.partition("Possible values:")
        values = _listed("possible values", about) or tuple(
            re.findall(r"^\s+- ([\w-]+)(?::|$)", described, re.MULTILINE)
        )
        aliases = [alias if alias[0] == "-" else f"--{alias}" for alias in _listed("alias(?:es)?", about)]
        for name in filter(None, (*start.groups()[:3], *aliases)):
            flags[name] = Flag(bool(start[4]), values)
    return flags


def _listed(label: str, about: str) -> tuple[str, ...]:
    found = re.search(rf"\[{label}: ([^\]]+)\]", " ".join(about.split()))
    return tuple(found[1].split(", ")) if found else ()
