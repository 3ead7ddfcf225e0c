"""A release's name. The npm string is the identity; the order is semver's."""

import re
import sys
from functools import cache

import msgspec
import packaging.version

_SEMVER = re.compile(r"(\d{1,16}\.\d{1,16}\.\d{1,16})(?:-([0-9A-Za-z-]{1,40}(?:\.[0-9A-Za-z-]{1,40}){0,4}))?", re.ASCII)


class Version(msgspec.Struct, frozen=True, order=True, cache_hash=True):
    """A struct, which hashes and compares several times as fast as a dataclass: every cell is looked up by one."""

    core: tuple[int, ...]
    stable: bool
    _prerelease: tuple[tuple[int, int, str], ...]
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

    @staticmethod
    def of_local_build(name: str) -> "Version":
        """It comes after every release, since it may be built from any of them. It is never stored."""
        return Version((sys.maxsize, 0, 0), False, (), name)

    def __repr__(self) -> str:
        return f"Version({self.name!r})"

    def __str__(self) -> str:
        return self.name

    def follows(self, older: "Version") -> bool:
        """Whether the numbering leaves no room for a stable release between the two."""
        (major, minor, patch), mine = older.core, self.core
        return mine in (older.core, (major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0))
