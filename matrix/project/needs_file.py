"""The file in which a project lists what it relies on."""

import re
import tomllib
from pathlib import Path

from matrix.errors import UsageError, did_you_mean

NEEDS_FILE = "codex-needs.toml"


def read_needs_file(path: Path) -> tuple[list[str], list[str]]:
    """Its `uses` and `probes`."""
    example = 'Write, for example: uses = ["flag:exec --json"] and probes = ["resume-*"].'
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        table = tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").replace("\u200b", ""))
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Write one, or pass --uses or --probe. {example}"
        ) from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid UTF-8 TOML: {error}. {example}") from None
    lists: dict[str, list[str]] = {"uses": [], "probes": []}
    for key, value in table.items():
        if key not in lists:
            raise UsageError(f"{path} has the unknown key {key!r}.{did_you_mean(key, lists)} {example}")
        lists[key] = [value] if isinstance(value, str) else value
        if not isinstance(lists[key], list) or not all(isinstance(need, str) for need in lists[key]):
            raise UsageError(f"In {path}, `{key}` must be a list of strings. {example}")
    if not any(lists.values()):
        raise UsageError(f"{path} lists no needs. {example}")
    return lists["uses"], lists["probes"]
