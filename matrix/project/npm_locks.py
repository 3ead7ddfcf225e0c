"""The versions of Codex and of its SDK in the lock files of npm, pnpm, yarn and bun."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from matrix.errors import UsageError
from matrix.project.typed_files import MAX_LOCK_BYTES, Table, parse_table, read_json, read_typed_file, read_yaml
from matrix.versions import Version

CODEX = "@openai/codex"
SDK = "@openai/codex-sdk"
Locked = dict[str, set[Version]]

# Each platform's build is published as a version of the package itself.
_PLATFORM_BUILD = re.compile(r"-(linux|darwin|win32)-\w+$")
_RESOLVED = re.compile(r"/?(@openai/codex(?:-sdk)?)[@/](?:npm:)?(\d[\w.-]*)")


def read_lock(path: Path) -> Locked:
    locked: Locked = {CODEX: set(), SDK: set()}
    try:
        for text in _READERS[path.name](path):
            found = _RESOLVED.match(text)
            if found and not _PLATFORM_BUILD.search(found[2]):
                locked[found[1]].add(Version.parse(found[2]))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{path} is not laid out as a lock file. Make it again, or pass the version itself.") from None
    return locked


def _npm(path: Path) -> Iterator[str]:
    lock = read_json(path)
    if "packages" not in lock:
        yield from _npm_tree(lock)
        return
    for place, entry in lock["packages"].items():
        if "node_modules/" in place:
            yield f"{entry.get('name') or place.rpartition('node_modules/')[2]}@{entry.get('version')}"


def _npm_tree(entry: Table) -> Iterator[str]:
    """Lock version 1."""
    for name, inner in entry.get("dependencies", {}).items():
        version = inner.get("version", "")
        yield version.removeprefix("npm:") if version.startswith("npm:") else f"{name}@{version}"
        yield from _npm_tree(inner)


def _pnpm(path: Path) -> Iterable[str]:
    return list(read_yaml(path).get("packages") or ())


def _yarn(path: Path) -> Iterator[str]:
    text = read_typed_file(path, MAX_LOCK_BYTES)
    if "__metadata:" in text:  # from yarn 2 on
        yield from (entry.get("resolution", "") for entry in read_yaml(path).values())
        return
    from pyarn.lockfile import Lockfile

    for asked, entry in parse_table(text, path, "for yarn", lambda text: Lockfile.from_str(text).data).items():
        wanted = asked.split(",")[0].strip('" ').rpartition("@npm:")[2]
        yield f"{wanted.rpartition('@')[0]}@{entry['version']}"


def _bun(path: Path) -> Iterator[str]:
    import pyjson5

    def parse(text: str) -> object:
        try:
            return pyjson5.decode(text)
        except pyjson5.Json5Exception as error:
            raise ValueError(error.message) from None

    lock = parse_table(read_typed_file(path, MAX_LOCK_BYTES), path, "JSON", parse)
    return (entry[0] for entry in lock.get("packages", {}).values())


def _bun_binary(path: Path) -> Iterator[str]:
    raise UsageError(f"{path} is binary. Run `bun install --save-text-lockfile`, or pass the version itself.")


_READERS: dict[str, Callable[[Path], Iterable[str]]] = {
    "npm-shrinkwrap.json": _npm,
    "package-lock.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
    "bun.lockb": _bun_binary,
}
# Each package manager takes the first of its files that exists.
LOCK_FILES = {
    "npm": ("npm-shrinkwrap.json", "package-lock.json"),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
}
