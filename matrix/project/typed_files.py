"""Reading the files of a user's project, with stated limits and errors that name the remedy."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matrix.errors import UsageError
from matrix.text import one_line, size

MAX_TYPED_BYTES = 1_000_000
MAX_LOCK_BYTES = 50_000_000
MAX_KEY_PARTS = 100
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_KEY_PARTS}}}", re.MULTILINE)
Table = dict[str, Any]


def read_typed_file(path: Path, limit: int = MAX_TYPED_BYTES) -> str:
    """Its text, without a byte order mark, and with plain line ends."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
        if len(raw) > limit:
            raise UsageError(f"{path} is larger than {size(limit)}. Check that it is the file that you meant.")
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not UTF-8: {error}. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_table(text: str, path: Path, language: str, parse: Callable[[str], object]) -> Table:
    """`parse` raises ValueError for what it cannot read."""
    try:
        table = parse(text)
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply. Check that it is the file that you meant.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid {language}: {one_line(str(error))}. Mend it.") from None
    if not isinstance(table, dict):
        raise UsageError(f"{path} does not hold a table of keys. Mend it.")
    return table


def parse_toml(text: str, path: Path) -> Table:
    if _LONG_KEY.search(text):  # the parser's time and memory grow with the square of a key's parts
        raise UsageError(
            f"{path} has a key of more than {MAX_KEY_PARTS} parts. Check that it is the file that you meant."
        )
    return parse_table(text, path, "TOML", tomllib.loads)


def read_toml(path: Path) -> Table:
    return parse_toml(read_typed_file(path, MAX_LOCK_BYTES), path)


def read_json(path: Path) -> Table:
    return parse_table(read_typed_file(path, MAX_LOCK_BYTES), path, "JSON", json.loads)


def read_yaml(path: Path) -> Table:
    """Every document of the file, merged: newer pnpm locks have two."""
    import yaml

    def parse(text: str) -> Table:
        try:
            documents = [document for document in yaml.load_all(text, yaml.BaseLoader) if isinstance(document, dict)]
        except yaml.YAMLError as error:
            raise ValueError(error) from None
        return {key: value for document in documents for key, value in document.items()}

    return parse_table(read_typed_file(path, MAX_LOCK_BYTES), path, "YAML", parse)
