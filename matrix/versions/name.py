"""A release's name. The npm string is the identity; the order is semver's."""

import re
from dataclasses import dataclass, field
from functools import cache

import packaging.version

_SEMVER = re.compile(r"(\d{1,16}\.\d{1,16}\.\d{1,16})(?:-([0-9A-Za-z-]{1,40}(?:\.[0-9A-Za-z-]{1,40}){0,4}))?", re.ASCII)


@dataclass(frozen=True, order=True)
class Version:
    core: tuple[int, ...] = field(repr=False)
    stable: bool = field(repr=False)
    _prerelease: tuple[tuple[int, int, str], ...] = field(repr=False)
    name: str

    @staticmethod
    @cache
    def parse(name: str) -> "Version":
        """Raises ValueError unless `name` is a semver, which also makes it a harmless file name."""
        match = _SEMVER.fullmatch(name)
        if not match:
            raise ValueError(f"{name!r} is not a version")
        # packaging would reject or rewrite npm's prerelease tags, so it gets the numbers only.
        core = packaging.version.Version(match[1]).release
        tags = match[2].split(".") if match[2] else []
        prerelease = tuple((0, int(tag), "") if tag.isdigit() else (1, 0, tag) for tag in tags)
        return Version(core, not tags, prerelease, name)

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def follows(self, older: "Version") -> bool:
        """Whether the numbering leaves no room for a stable release between the two."""
        (major, minor, patch), mine = older.core, self.core
        return mine in (older.core, (major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0))
