"""The releases of Codex that a Python project installs through `openai-codex`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import packaging.version
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from matrix.errors import UsageError
from matrix.project.typed_files import MAX_LOCK_BYTES, read_json, read_toml, read_typed_file
from matrix.text import one_line
from matrix.versions import Version

_SDK = "openai-codex"
_BINARY = "openai-codex-cli-bin"
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
# From here on, the SDK requires the binary that has its own number.
_FIRST_SDK_IN_STEP = packaging.version.Version("0.144")
Pins = set[tuple[str, packaging.version.Version]]


def python_pins(start: Path) -> set[Version]:
    try:
        return _pins(start)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UsageError(
            f"A Python project file in {start} is malformed. Mend it, or pass the version itself."
        ) from None


def _pins(start: Path) -> set[Version]:
    wanted = [(file, wish) for file, wish in _requirements(start) if canonicalize_name(wish.name) in (_SDK, _BINARY)]
    locks = {file: _read_lock(file) for file in _lock_files(start, look_up=bool(wanted))}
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
        found = [folder / name for name in _LOCK_FILES if (folder / name).is_file()]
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
    for path in sorted([*folder.glob("requirements*.txt"), *folder.glob("requirements/*.txt")]):
        from pip_requirements_parser import PipError, RequirementsFile

        read_typed_file(path, MAX_LOCK_BYTES)  # for its limit and its errors
        try:
            lines = RequirementsFile.from_file(str(path), include_nested=True).requirements
        except (PipError, OSError, RecursionError) as error:
            raise UsageError(
                f"Cannot read {path}: {one_line(str(error))}. Mend it, or pass the version itself."
            ) from None
        yield from ((path, line.req) for line in lines if line.req)
    path = folder / "pyproject.toml"
    for text in _declared(path) if path.is_file() else ():
        with contextlib.suppress(InvalidRequirement):
            yield path, Requirement(text)


def _declared(pyproject: Path) -> Iterator[str]:
    document = read_toml(pyproject)
    project = document.get("project", {})
    groups = [
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    ]
    yield from (text for group in groups for text in group if isinstance(text, str))
    for name, spec in document.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        is_exact = isinstance(spec, str) and spec[:1].isdigit()
        yield f"{name}=={spec}" if is_exact else name


def _exact(wish: Requirement) -> Pins:
    versions = [spec.version for spec in wish.specifier if spec.operator in ("==", "===") and "*" not in spec.version]
    return {(canonicalize_name(wish.name), packaging.version.Version(version)) for version in versions}


def _as_release(version: packaging.version.Version) -> Version:
    """PyPI's 0.137.0a4 is npm's 0.137.0-alpha.4."""
    prerelease = f"-alpha.{version.pre[1]}" if version.pre else ""
    return Version.parse(f"{version.major}.{version.minor}.{version.micro}{prerelease}")
