"""The file in which a project lists what it relies on."""

from pathlib import Path

import tomli_w

from matrix.analysis.used_needs import UsedNeeds
from matrix.errors import UsageError, did_you_mean
from matrix.project.typed_files import parse_toml, read_typed_file
from matrix.text import one_line

NEEDS_FILE = "codex-needs.toml"
_HEADING = "# `codex-matrix bisect --save-needs` wrote this file. It rewrites `uses`, and keeps `probes`."


def read_needs_file(path: Path) -> tuple[list[str], list[str]]:
    """Its `uses` and `probes`."""
    example = 'Write, for example: uses = ["flag:exec --json"] and probes = ["resume-*"].'
    if not path.exists():
        raise UsageError(f"Cannot read {path}: there is no such file. Write one, or pass --uses or --probe. {example}")
    table = parse_toml(read_typed_file(path).replace("\xa0", " ").replace("\u200b", ""), path)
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


def check_replaceable(path: Path) -> None:
    """A file that someone wrote by hand is never overwritten."""
    text = read_typed_file(path) if path.exists() else ""
    if text.strip() and _HEADING not in text:
        raise UsageError(f"{path} exists, and --save-needs did not write it. Give another file, or remove that one.")
    if text.strip():
        read_needs_file(path)


def write_needs_file(path: Path, used: UsedNeeds) -> None:
    probes = read_needs_file(path)[1] if path.exists() and read_typed_file(path).strip() else []
    lines = [_HEADING, f"# This is what the command used of Codex {used.version}."]
    lines.append(tomli_w.dumps({"uses": used.needs} | ({"probes": probes} if probes else {})))
    if used.unlisted:
        lines.append("# It also used these, which that release does not list, so `check` cannot follow them:")
        lines += [f"#   {one_line(name)}" for name in used.unlisted]
    path.write_text("\n".join(lines).rstrip() + "\n", encoding="utf-8")
