"""The file in which a project lists what it relies on."""

import re
from pathlib import Path
from typing import cast

from matrix.analysis.used_needs import UsedNeeds
from matrix.errors import UsageError, did_you_mean
from matrix.files import write_atomically
from matrix.project.typed_files import parse_toml, read_typed_file
from matrix.text import one_line

NEEDS_FILE = "codex-needs.toml"
_MARK = "saved"
_HEADING = f"# `codex-matrix bisect --save-needs` rewrites the lines that end in `# {_MARK}`, and keeps all others."
_SAVED_LINE = re.compile(rf'^(?:[ \t]*"(?:[^"\\\n]|\\.)*",?[ \t]*|#.*)# {_MARK}[ \t]*\n', re.MULTILINE)
_EXAMPLE = 'Write, for example: uses = ["flag:exec --json"] and probes = ["resume-*"].'


def read_needs_file(path: Path) -> tuple[list[str], list[str]]:
    """Its `uses` and `probes`."""
    if not path.exists():
        raise UsageError(f"Cannot read {path}: there is no such file. Write one, or pass --uses or --probe. {_EXAMPLE}")
    uses, probes = _lists(_text_of(path), path)
    if not (uses or probes):
        raise UsageError(f"{path} lists no needs. {_EXAMPLE}")
    return uses, probes


def check_extendable(path: Path) -> None:
    """Only a file of needs is ever written to."""
    if path.exists():
        _lists(_text_of(path), path)


def write_needs_file(path: Path, used: UsedNeeds) -> None:
    """Replace what was saved before, and keep whatever else the file holds."""
    import tomlkit  # keeps comments, and only this needs it

    text = _SAVED_LINE.sub("", _text_of(path).rstrip("\n") + "\n") if path.exists() else ""
    own, _ = _lists(text, path)
    document = tomlkit.parse(text.replace(f"{_HEADING}\n", "").lstrip("\n"))
    if not isinstance(document.get("uses"), list):
        document["uses"] = own
    uses = cast(tomlkit.items.Array, document["uses"])
    for need in (need for need in used.needs if need not in own):
        uses.add_line(need, comment=_MARK)
    uses.add_line(indent="")
    notes = [f"These were in use on Codex {used.version}."]
    if used.unlisted:
        notes += ["It also used these, which that release does not list, so `check` cannot follow them:"]
        notes += [f"  {one_line(name)}" for name in used.unlisted]
    body = re.sub(r"\n[ \t]*(?=\n[ \t]*[\"\]])", "", tomlkit.dumps(document)).rstrip()
    lines = [_HEADING, body, *(f"# {line}  # {_MARK}" for line in notes), ""]
    write_atomically(path.resolve(), "\n".join(lines).encode())


def _text_of(path: Path) -> str:
    return read_typed_file(path).replace("\xa0", " ").replace("\u200b", "")


def _lists(text: str, path: Path) -> tuple[list[str], list[str]]:
    lists: dict[str, list[str]] = {"uses": [], "probes": []}
    for key, value in parse_toml(text, path).items():
        if key not in lists:
            raise UsageError(f"{path} has the unknown key {key!r}.{did_you_mean(key, lists)} {_EXAMPLE}")
        lists[key] = [value] if isinstance(value, str) else value
        if not isinstance(lists[key], list) or not all(isinstance(need, str) for need in lists[key]):
            raise UsageError(f"In {path}, `{key}` must be a list of strings. {_EXAMPLE}")
    return lists["uses"], lists["probes"]
