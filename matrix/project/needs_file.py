"""The file in which a project lists what it relies on."""

from pathlib import Path

from matrix.errors import UsageError, did_you_mean
from matrix.project.typed_files import parse_toml, read_typed_file

NEEDS_FILE = "codex-needs.toml"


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
