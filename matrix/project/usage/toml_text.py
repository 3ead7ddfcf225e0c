"""Settings in TOML, with their lines. A program writes a file piece by piece, so each line is read by itself."""

import re
import tomllib
from collections.abc import Iterator

from matrix.analysis.impact.mentions import UNKNOWN, Setting, Tie

_PART = rf"""(?:[\w{UNKNOWN}-]+|"[^"\n]*"|'[^'\n]*')"""
_KEY = rf"{_PART}(?:[ \t]*\.[ \t]*{_PART}){{0,20}}"
_HEADER = re.compile(rf"[\s{UNKNOWN}]*(\[\[?)[ \t]*({_KEY})[ \t]*\]\]?[\s{UNKNOWN}]*(?:#.*)?")
_ASSIGNMENT = re.compile(rf"[\s{UNKNOWN}]*({_KEY})[ \t]*=[ \t]*(\S.*)")
_LONG_STRING = re.compile(r"\"{3}|'{3}")


def settings_in_text(text: str, first_line: int, tie: Tie) -> Iterator[Setting]:
    table: tuple[str, ...] = ()
    in_long_string = False
    for number, line in enumerate(text.split("\n"), first_line):
        if not in_long_string and (header := _HEADER.fullmatch(line)):
            table = _parts(header[2])
            yield Setting(table, [{}] if header[1] == "[[" else {}, number, tie)
        elif not in_long_string and (assignment := _ASSIGNMENT.fullmatch(line)):
            yield from flattened((*table, *_parts(assignment[1])), _value(assignment[2]), number, tie)
        in_long_string ^= len(_LONG_STRING.findall(line)) % 2 == 1


def flattened(key: tuple[str, ...], value: object, line: int, tie: Tie) -> Iterator[Setting]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from flattened((*key, name), inner, line, tie)
    else:
        yield Setting(key, value, line, tie)


def _parts(key: str) -> tuple[str, ...]:
    return tuple(part.strip("\"'") for part in re.findall(_PART, key))


def _value(written: str) -> object:
    try:
        return tomllib.loads(f"value = {written.rstrip(UNKNOWN)}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return None
