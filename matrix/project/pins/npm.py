"""The releases of Codex that npm, pnpm, yarn or bun would install for a project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matrix.errors import UsageError
from matrix.project.pins.npm_locks import CODEX, LOCK_FILES, SDK, Locked, Member, locked_for, read_lock
from matrix.project.pins.workspace import MANIFEST, PNPM_WORKSPACE, members, package_folder, workspace_root
from matrix.project.typed_files import Table, read_json, read_yaml
from matrix.versions import Version
from matrix.versions.spec import in_npm_range

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_ALIAS = re.compile(r"npm:(@openai/codex(?:-sdk)?)(?:@(.*))?")
# As in "@openai/codex", "**/@openai/codex", "@openai/codex-sdk>@openai/codex" and "@openai/codex-sdk/@openai/codex".
# The last name can be followed by a range, to which the override is then limited.
_OVERRIDDEN = re.compile(r"(?:\*\*/)?(?:(@openai/codex-sdk)(?:@[^/>]*)?[/>])?(@openai/codex(?:-sdk)?)(?:@(.+))?")
_NUMBER = re.compile(r"(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?")
# Earlier SDKs carry their own copy of Codex, which no override reaches.
_FIRST_SDK_THAT_DEPENDS_ON_CODEX = Version.parse("0.101.0")


@dataclass(frozen=True)
class Dependency:
    """What one file asks for. The SDK brings the release of Codex that has its own number.

    `key` is the name and the spec as they are written there, before any alias or catalog is followed.
    """

    file: Path
    package: str
    spec: str
    key: tuple[str, str] = ("", "")

    def __str__(self) -> str:
        return f"{self.file} asks for {self.package} {self.spec}"

    def accepted(self, versions: set[Version]) -> set[Version]:
        try:
            return set(in_npm_range(versions, self.spec.removeprefix("npm:")))
        except ValueError:  # a tag or an address, which only the lock can pin
            return versions

    def exact(self) -> Version | None:
        try:
            return Version.parse(self.spec.removeprefix("npm:").lstrip("=v "))
        except ValueError:
            return None


@dataclass(frozen=True)
class Override:
    """It replaces its package, wherever `parent` or else anything asks for that with a spec that meets `only`."""

    parent: str | None
    only: str | None
    replacement: Dependency

    def applies(self, parent: str | None, package: str, spec: str) -> bool:
        is_for_it = (self.parent, self.replacement.package) == (parent, package)
        return is_for_it and (not self.only or _overlap(spec, self.only))


Overrides = list[Override]


def npm_pins(start: Path) -> set[Version]:
    """At a workspace's root, those of every member. In a member, its own."""
    package = package_folder(start)
    root = workspace_root(package, pnpm=True)
    try:
        return _pins(root, package)
    except (AttributeError, TypeError):
        raise UsageError(
            f"A {MANIFEST} under {root} is not laid out as one. Mend it, or pass the version itself."
        ) from None


def _pins(root: Path, package: Path) -> set[Version]:
    manifest = _read(root / MANIFEST)
    pnpm_settings = read_yaml(root / PNPM_WORKSPACE) if (root / PNPM_WORKSPACE).is_file() else {}
    locks = _locks(root, manifest)
    overrides = _overrides(root, manifest, pnpm_settings, set(locks))
    own = list(_dependencies(package, pnpm_settings)) if package != root else []
    asked = own or [wish for folder in (root, *members(root)) for wish in _dependencies(folder, pnpm_settings)]
    wanted = [_after_overrides(dependency, overrides) for dependency in asked]
    if not locks:
        return {_exactly(dependency) for dependency in wanted}
    lock_file, locked = _agreed(list(locks.values()))
    for dependency in wanted:
        if not dependency.accepted(locked[dependency.package]):
            has = ", ".join(map(str, sorted(locked[dependency.package]))) or "none"
            raise UsageError(f"{dependency}, and {lock_file} has {has}: they disagree. Install, to update the lock.")
    if own:
        member = Member(package.relative_to(root).as_posix(), str(_read(package / MANIFEST).get("name")))
        return {version for wish in wanted for version in _installed(wish, member, lock_file, locked)}
    return locked[CODEX] | {sdk for sdk in locked[SDK] if sdk < _FIRST_SDK_THAT_DEPENDS_ON_CODEX}


def _installed(dependency: Dependency, member: Member, lock_file: Path, locked: Locked) -> set[Version]:
    """A range may also take in what another member is given, and then the lock says which is whose."""
    accepted = dependency.accepted(locked[dependency.package])
    own = locked_for(lock_file, member, *dependency.key) if len(accepted) > 1 else None
    return {own} if own in accepted and own else accepted


def _read(path: Path) -> Table:
    return read_json(path) if path.is_file() else {}


def _locks(root: Path, manifest: Table) -> dict[str, Path]:
    """The lock file of each package manager that the project could be using."""
    named = str(manifest.get("packageManager", "")).partition("@")[0]
    found = {}
    for manager in [named] if named in LOCK_FILES else LOCK_FILES:
        if present := [root / name for name in LOCK_FILES[manager] if (root / name).is_file()]:
            found[manager] = present[0]
    return found


def _agreed(files: list[Path]) -> tuple[Path, Locked]:
    first, locked = files[0], read_lock(files[0])
    for other in files[1:]:
        if read_lock(other) != locked:
            raise UsageError(
                f"{first} and {other} disagree about Codex. Delete the one that is not in use, "
                f"or set `packageManager` in {MANIFEST}."
            )
    return first, locked


def _dependencies(folder: Path, pnpm_settings: Table) -> Iterator[Dependency]:
    manifest = _read(folder / MANIFEST)
    for name, written in (pair for section in _SECTIONS for pair in (manifest.get(section) or {}).items()):
        spec = written
        if spec.startswith("catalog:"):
            catalogs = {"default": pnpm_settings.get("catalog"), **(pnpm_settings.get("catalogs") or {})}
            spec = (catalogs.get(spec.removeprefix("catalog:") or "default") or {}).get(name, spec)
        if alias := _ALIAS.fullmatch(spec):
            yield Dependency(folder / MANIFEST, alias[1], alias[2] or "*", (name, written))
        elif name in (CODEX, SDK):
            yield Dependency(folder / MANIFEST, name, spec, (name, written))


def _overrides(root: Path, manifest: Table, pnpm_settings: Table, managers: set[str]) -> Overrides:
    """Each package manager has its own place for them. A later one outranks an earlier."""
    managers = (
        managers or {str(manifest.get("packageManager", "")).partition("@")[0]} & set(LOCK_FILES) or set(LOCK_FILES)
    )
    places = [
        ({"yarn", "pnpm", "bun"}, MANIFEST, manifest.get("resolutions")),
        ({"npm", "bun"}, MANIFEST, manifest.get("overrides")),
        ({"pnpm"}, MANIFEST, manifest.get("pnpm", {}).get("overrides")),
        ({"pnpm"}, PNPM_WORKSPACE, pnpm_settings.get("overrides")),
    ]
    found = []
    for read_by, file, table in places:
        for key, spec in _flattened(table or {}) if read_by & managers else ():
            if (name := _OVERRIDDEN.fullmatch(key)) and not spec.startswith("$"):
                found.append(Override(name[1], name[3], Dependency(root / file, name[2], spec)))
    return found


def _flattened(overrides: Table) -> Iterator[tuple[str, str]]:
    """npm's nested form, in pnpm's spelling."""
    for key, value in overrides.items():
        if isinstance(value, dict):
            yield from ((key if inner == "." else f"{key}>{inner}", str(spec)) for inner, spec in value.items())
        else:
            yield key, value


def _after_overrides(dependency: Dependency, overrides: Overrides) -> Dependency:
    def replacement(parent: str | None, package: str, spec: str) -> Dependency | None:
        return next((one.replacement for one in reversed(overrides) if one.applies(parent, package, spec)), None)

    dependency = replacement(None, dependency.package, dependency.spec) or dependency
    version = dependency.exact()
    if dependency.package == CODEX or (version and version < _FIRST_SDK_THAT_DEPENDS_ON_CODEX):
        return dependency
    return replacement(SDK, CODEX, dependency.spec) or replacement(None, CODEX, dependency.spec) or dependency


def _overlap(one: str, other: str) -> bool:
    """Ranges that share any version share one at or just above a number that one of them names."""
    numbers = [[int(part or 0) for part in found] for found in _NUMBER.findall(f"0 {one} {other}")]
    near = [
        Version.parse(name)
        for major, minor, patch in numbers
        for name in (f"{major}.{minor}.{patch}", f"{major}.{minor}.{patch + 1}", f"{major}.{minor + 1}.0")
    ]
    try:
        return bool(in_npm_range(in_npm_range(near, one.removeprefix("npm:")), other.removeprefix("npm:")))
    except ValueError:  # a tag, which only a range that takes anything is sure to meet
        return other == "*"


def _exactly(dependency: Dependency) -> Version:
    if version := dependency.exact():
        return version
    raise UsageError(f"{dependency}, which is no pin, and there is no lock file. Install, or pass the version itself.")
