"""The releases of Codex that a Python project installs through `openai-codex`."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import packaging.version
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from matrix.errors import UsageError
from matrix.project.typed_files import MAX_LOCK_BYTES, read_json, read_toml, read_typed_file
from matrix.versions import Version

_SDK = "openai-codex"
_BINARY = "openai-codex-cli-bin"
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pylock.*.toml", "Pipfile.lock")
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[ =]*(\S.*)")
_COMMENT_OR_OPTIONS = re.compile(r"(?:^|\s)#.*|\s--(?:hash|config-settings|global-option)\b.*")
# From here on, the SDK requires the binary that has its own number.
_FIRST_SDK_IN_STEP = packaging.version.Version("0.144")
Pins = set[tuple[str, packaging.version.Version]]


def python_pins(start: Path) -> set[Version]:
    try:
        return _pins(start)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UsageError(
            f"A Python project file in {start} is malformed. Mend it, or pass the version itself."
        ) from None


def _pins(start: Path) -> set[Version]:
    wanted = [(file, wish) for file, wish in _requirements(start) if canonicalize_name(wish.name) in (_SDK, _BINARY)]
    locks = {file: _read_lock(file) for file in _lock_files(start, look_up=bool(wanted))}
    # A named pylock holds one group of dependencies, which need not be the one that has Codex.
    locks = {file: pins for file, pins in locks.items() if pins or not file.match("pylock.*.toml")}
    if len({frozenset(pins) for pins in locks.values()}) > 1:
        raise UsageError(f"{' and '.join(map(str, locks))} disagree about Codex. Delete the one that is not in use.")
    pins = next(iter(locks.values())) if locks else {pin for _, wish in wanted for pin in _exact(wish)}
    for file, wish in wanted:
        versions = [version for name, version in pins if name == canonicalize_name(wish.name)]
        if not versions and not locks:
            raise UsageError(f"{file} asks for {wish}, which is no pin. Lock it, or pass the version itself.")
        if not any(wish.specifier.contains(version, prereleases=True) for version in versions):
            has = ", ".join(map(str, versions)) or "none"
            source = next(iter(locks), "another file")
            raise UsageError(f"{file} asks for {wish}, and {source} has {has}: they disagree. Lock it again.")
    binaries = {version for name, version in pins if name == _BINARY}
    sdks = {version for name, version in pins if name == _SDK}
    if not binaries and sdks and min(sdks) < _FIRST_SDK_IN_STEP:
        raise UsageError(
            f"{_SDK} {min(sdks)} is not numbered like its Codex. Pin {_BINARY}, or pass the version itself."
        )
    if not (locks and binaries):
        binaries |= {sdk for sdk in sdks if sdk >= _FIRST_SDK_IN_STEP}
    return set(map(_as_release, binaries))


def _lock_files(start: Path, *, look_up: bool) -> list[Path]:
    """Those here or, for a member of a workspace, in the nearest folder above that is in the same repository."""
    for folder in (start, *start.parents):
        found = [path for name in _LOCK_FILES for path in sorted(folder.glob(name)) if path.is_file()]
        if found or not look_up or (folder / ".git").exists():
            return found
    return []


def _read_lock(path: Path) -> Pins:
    if path.name == "Pipfile.lock":
        lock = read_json(path)
        entries = [
            {"name": name, **entry} for part in ("default", "develop") for name, entry in lock.get(part, {}).items()
        ]
    else:
        lock = read_toml(path)
        entries = lock.get("package") or lock.get("packages") or []
    return {
        (name, packaging.version.Version(entry["version"].removeprefix("==")))
        for entry in entries
        if (name := canonicalize_name(entry["name"])) in (_SDK, _BINARY)
    }


def _requirements(folder: Path) -> Iterator[tuple[Path, Requirement]]:
    listed = sorted([*folder.glob("requirements*.txt"), *folder.glob("requirements/*.txt")])
    seen: set[Path] = set()
    lines = [line for path in listed for line in _requirement_lines(path, seen)]
    if (pyproject := folder / "pyproject.toml").is_file():
        lines += [(pyproject, text) for text in _declared(pyproject)]
    for path, text in lines:
        with contextlib.suppress(InvalidRequirement):  # an option, a path or an address
            yield path, Requirement(text)


def _requirement_lines(path: Path, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    """Those of a requirements file, and of the files that it includes."""
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    for written in read_typed_file(path, MAX_LOCK_BYTES).replace("\\\n", " ").splitlines():
        line = _COMMENT_OR_OPTIONS.sub("", written).strip()
        if not (included := _INCLUDE.fullmatch(line)):
            yield path, line
        elif "://" not in included[1]:
            yield from _requirement_lines(path.parent / included[1].strip("\"'"), seen)


def _declared(pyproject: Path) -> Iterator[str]:
    document = read_toml(pyproject)
    project = document.get("project", {})
    groups = [
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    ]
    yield from (text for group in groups for text in group if isinstance(text, str))
    poetry = document.get("tool", {}).get("poetry", {})
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for name, entry in (pair for table in tables for pair in table.items()):
        spec = str(entry.get("version", "") if isinstance(entry, dict) else entry).lstrip("= ")
        yield f"{name}=={spec}" if spec[:1].isdigit() else name


def _exact(wish: Requirement) -> Pins:
    versions = [spec.version for spec in wish.specifier if spec.operator in ("==", "===") and "*" not in spec.version]
    return {(canonicalize_name(wish.name), packaging.version.Version(version)) for version in versions}


def _as_release(version: packaging.version.Version) -> Version:
    """PyPI's 0.137.0a4 is npm's 0.137.0-alpha.4, and its 0.136.0a2.post1 is 0.136.0-alpha.2.1."""
    numbers = [version.pre[1], *([] if version.post is None else [version.post])] if version.pre else []
    prerelease = f"-alpha.{'.'.join(map(str, numbers))}" if numbers else ""
    return Version.parse(f"{version.major}.{version.minor}.{version.micro}{prerelease}")
