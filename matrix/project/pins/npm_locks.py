"""The versions of Codex and of its SDK in the lock files of npm, pnpm, yarn and bun."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from matrix.errors import UsageError
from matrix.project.typed_files import MAX_LOCK_BYTES, Table, parse_table, read_json, read_typed_file, read_yaml
from matrix.text import one_line
from matrix.versions import Version

CODEX = "@openai/codex"
SDK = "@openai/codex-sdk"
Locked = dict[str, set[Version]]

# Each platform's build is published as a version of the package itself.
_PLATFORM_BUILD = re.compile(r"-(linux|darwin|win32)-\w+$")
_RESOLVED = re.compile(r"/?(@openai/codex(?:-sdk)?)[@/](?:npm:)?(\d[\w.-]*)")
_YARN_1_ENTRY = re.compile(r'^(\S.*):\n(?: .*\n)*?  version "?([^"\s]+)', re.MULTILINE)
_YARN_1_STRAY_LINE = re.compile(r"^[^\s#].*[^:\s]$", re.MULTILINE)


@dataclass(frozen=True)
class Member:
    """A package of a workspace: its folder within the root, and its name."""

    folder: str
    name: str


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


def locked_for(path: Path, member: Member, name: str, spec: str) -> Version | None:
    """What a member that asks for `name` at `spec` is given, if the lock says."""
    folders = [PurePosixPath(member.folder), *PurePosixPath(member.folder).parents]
    if path.name == "yarn.lock":
        keys = {f"{name}@{spec}", f"{name}@npm:{spec}"}
        found = [version for asked, version in _yarn_entries(path) if keys.intersection(asked)]
    elif path.name == "pnpm-lock.yaml":
        sections = read_yaml(path).get("importers", {}).get(member.folder, {}).values()
        entries = [section[name] for section in sections if isinstance(section, dict) and name in section]
        found = [entry if isinstance(entry, str) else entry.get("version", "") for entry in entries]
    elif path.name == "bun.lock":
        packages = _bun_packages(path)
        found = [packages[key][0] for key in (f"{member.name}/{name}", name) if key in packages]
    else:
        packages = read_json(path).get("packages", {})
        places = (str(folder / "node_modules" / name) for folder in folders)
        found = [packages[place].get("version", "") for place in places if place in packages]
    number = re.search(r"\d+\.\d+\.\d+[\w.-]*", found[0]) if found else None
    return Version.parse(number[0]) if number else None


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
    for asked, version in _yarn_entries(path):
        aliased = re.fullmatch(r".+?@npm:(.+)@.*", asked[0])
        yield f"{aliased[1] if aliased else asked[0][0] + asked[0][1:].partition('@')[0]}@{version}"


def _yarn_entries(path: Path) -> Iterator[tuple[list[str], str]]:
    """Each entry's `NAME@SPEC`s, and the version that they are given."""
    text = read_typed_file(path, MAX_LOCK_BYTES)
    if "__metadata:" in text:  # from yarn 2 on
        entries = [(asked, entry.get("version", "")) for asked, entry in read_yaml(path).items()]
    elif stray := _YARN_1_STRAY_LINE.search(text):
        raise UsageError(f"{path} is not valid for yarn, at {one_line(stray[0], 60)!r}. Run `yarn install` to mend it.")
    else:
        entries = _YARN_1_ENTRY.findall(text)
    return (([one.strip('" ') for one in asked.split(",")], version) for asked, version in entries)


def _bun(path: Path) -> Iterator[str]:
    return (entry[0] for entry in _bun_packages(path).values())


def _bun_packages(path: Path) -> Table:
    import pyjson5

    def parse(text: str) -> object:
        try:
            return pyjson5.decode(text)
        except pyjson5.Json5Exception as error:
            raise ValueError(error.message) from None

    return dict(parse_table(read_typed_file(path, MAX_LOCK_BYTES), path, "JSON", parse).get("packages", {}))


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
