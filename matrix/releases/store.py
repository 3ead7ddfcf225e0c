"""The cache of unpacked releases.

A release appears by one rename, complete and verified. Whoever uses it holds a shared lock on its
folder, and eviction passes over locked folders.
"""

import contextlib
import fcntl
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from matrix.errors import FaultError, UsageError
from matrix.files import locked, remove
from matrix.releases.layout import Platform
from matrix.versions import Version

DEFAULT_LIMIT = 5_000_000_000
_RECEIPT = "receipt.json"


class Receipt(msgspec.Struct, frozen=True):
    """What was installed. `binary` is None for a package that turned out to hold no build."""

    integrity: str
    date: str | None
    binary: str | None
    files: dict[str, int]


@dataclass(frozen=True)
class CachedRelease:
    version: Version
    folder: Path
    receipt: Receipt
    last_used: float

    @property
    def size(self) -> int:
        return sum(self.receipt.files.values())


@dataclass
class Lease:
    """Keeps `entry` from being evicted until it is closed."""

    entry: CachedRelease
    _descriptor: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


class Store:
    def __init__(self, cache: Path, platform: Platform, limit: int | None = None) -> None:
        self.root = cache / "releases" / platform.name
        self.platform = platform
        self.limit = _configured_limit() if limit is None else limit

    def entry(self, version: Version) -> CachedRelease | None:
        """The cached release, if it is whole."""
        folder = self.root / version.name
        try:
            receipt = msgspec.json.decode((folder / _RECEIPT).read_bytes(), type=Receipt)
            whole = all((folder / name).lstat().st_size == size for name, size in receipt.files.items())
            return (
                CachedRelease(version, folder, receipt, folder.stat().st_mtime)
                if whole and not folder.is_symlink()
                else None
            )
        except (OSError, msgspec.DecodeError):
            return None

    def entries(self) -> list[CachedRelease]:
        return [entry for version in self._versions() if (entry := self.entry(version))]

    def lease(self, version: Version) -> Lease | None:
        try:
            descriptor = os.open(self.root / version.name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            return None
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        entry = self.entry(version)
        if not entry or not os.path.samestat(os.fstat(descriptor), entry.folder.stat()):
            os.close(descriptor)
            return None
        with contextlib.suppress(OSError):  # a read-only cache still serves what it has
            os.utime(descriptor)
        return Lease(entry, descriptor)

    def install(self, version: Version, integrity: str, date: str | None, fill: Callable[[Path], None]) -> Lease:
        """Lease the release, first having `fill` unpack it unless another process just did."""
        try:
            with self._installing(version):
                lease = self.lease(version)
                if lease and lease.entry.receipt.integrity == integrity:
                    return lease
                with lease or contextlib.nullcontext():
                    self._build(version, integrity, date, fill)
                lease = self.lease(version)
            self.prune()
        except OSError as error:
            raise FaultError(
                f"Cannot store {version} in {self.root}: {error.strerror or error}. Free some space "
                "(`codex-matrix cache clear`), or point CODEX_MATRIX_CACHE at a writable folder."
            ) from None
        if not lease:
            raise FaultError(f"{version} vanished from {self.root} as it was installed. Try again.")
        return lease

    def prune(self, limit: int | None = None) -> list[Version]:
        """Drop debris, then the least recently used releases until the rest fit. Returns those evicted."""
        for version in self._versions():
            if not self.entry(version) or self._work_folder(version).exists():
                with contextlib.suppress(BlockingIOError), self._installing(version, wait=False):
                    if not self.entry(version):
                        remove(self.root / version.name)
        entries = sorted(self.entries(), key=lambda entry: entry.last_used)
        excess = sum(entry.size for entry in entries) - (self.limit if limit is None else limit)
        evicted = []
        for entry in entries:
            if (excess > 0 or limit == 0) and self._evict(entry.version):
                excess -= entry.size
                evicted.append(entry.version)
        return evicted

    def _build(self, version: Version, integrity: str, date: str | None, fill: Callable[[Path], None]) -> None:
        fresh = Path(tempfile.mkdtemp(dir=self._work_folder(version)))
        fill(fresh)
        files = {}
        # The sandbox runs as another user under root, so modes cannot be left to the umask.
        for path in (fresh, *fresh.rglob("*")):
            if path.is_dir() and not path.is_symlink():
                path.chmod(0o755)
            else:
                files[str(path.relative_to(fresh))] = path.lstat().st_size
        binary = self.platform.find_binary(fresh)
        if binary:
            binary.chmod(0o755)
        receipt = Receipt(integrity, date, str(binary.relative_to(fresh)) if binary else None, files)
        (fresh / _RECEIPT).write_bytes(msgspec.json.encode(receipt))
        self._set_aside(version)
        fresh.rename(self.root / version.name)

    def _evict(self, version: Version) -> bool:
        try:
            with self._installing(version, wait=False), locked(self.root / version.name, wait=False):
                self._set_aside(version)
        except (BlockingIOError, FileNotFoundError):
            return False
        return True

    def _set_aside(self, version: Version) -> None:
        with contextlib.suppress(FileNotFoundError):
            (self.root / version.name).rename(self._work_folder(version) / "old")

    @contextlib.contextmanager
    def _installing(self, version: Version, *, wait: bool = True) -> Iterator[None]:
        """The sole right to change one release, and an empty work folder that goes with it."""
        lock = self.root / ".locks" / version.name
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.touch()
        work = self._work_folder(version)
        with locked(lock, wait=wait):
            remove(work)
            work.mkdir(mode=0o700)
            try:
                yield
            finally:
                remove(work)

    def _work_folder(self, version: Version) -> Path:
        return self.root / f".work-{version}"

    def _versions(self) -> list[Version]:
        found = set()
        for path in self.root.glob("*"):
            with contextlib.suppress(ValueError):
                found.add(Version.parse(path.name.removeprefix(".work-")))
        return sorted(found)


def _configured_limit() -> int:
    text = os.environ.get("CODEX_MATRIX_CACHE_LIMIT")
    if not text:
        return DEFAULT_LIMIT
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmgt])(?:i?b)?\s*", text.lower())
    if not match:
        raise UsageError(f"CODEX_MATRIX_CACHE_LIMIT is {text!r}. Give a size with a unit, such as 5GB or 800MB.")
    return int(float(match[1]) * 1000 ** ("kmgt".index(match[2]) + 1))
