"""From what the user typed to builds that are ready to run, with as little network as possible."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from matrix.errors import FaultError, Stopped, UsageError
from matrix.files import remove
from matrix.paths import cache_dir
from matrix.releases.clients import Clients
from matrix.releases.layout import SMALLEST_CODEX, Platform, Unavailable
from matrix.releases.registry import Registry, Release
from matrix.releases.store import Lease, Store
from matrix.versions import Spec, Version, select


class Reporter(Protocol):
    """Where progress is shown."""

    def note(self, text: str) -> None: ...

    def download(self, label: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
        """Yields a function to call with the size of each chunk."""


@dataclass(frozen=True)
class Build:
    """A Codex that can run: `binary` and what belongs beside it, as `parts` of the folder `root`.

    `includes` are the paths that a local wrapper needs under their own names.
    """

    name: str
    root: Path
    binary: str
    parts: tuple[str, ...] = (".",)
    integrity: str | None = None
    includes: tuple[str, ...] = ()

    @property
    def is_wrapper(self) -> bool:
        return (self.root / self.binary).stat().st_size < SMALLEST_CODEX


class Supply:
    """Hands out builds, from the cache or else from the registry."""

    def __init__(self, reporter: Reporter, registry_url: str | None = None, store: Store | None = None) -> None:
        self.store = store or Store(cache_dir(), Platform.here())
        self.registry = Registry(registry_url, self.store.platform, reporter.note)
        self.clients = Clients(cache_dir() / "clients", registry_url, reporter.note)
        self.stop = threading.Event()
        self.note = reporter.note
        self._reporter = reporter
        self._local: dict[Version, Build] = {}

    def adopt(self, build: Build, name: str) -> Release:
        """Hand out a local build, under this name, wherever a release is asked for."""
        version = Version.of_local_build(name)
        self._local[version] = build
        return Release(version, None, integrity="local")

    def resolve(self, typed: Sequence[str]) -> list[Release]:
        """Oldest first. Exact versions that are all cached need no registry."""
        exact = {spec.exact for text in typed for spec in Spec.parse(text)}
        cached = {
            version: Release(version, entry.receipt.date, integrity=entry.receipt.integrity)
            for version in sorted(filter(None, exact))
            if (entry := self.store.entry(version))
        }
        if len(cached) == len(exact):
            return list(cached.values())
        listing = self.registry.listing
        known = cached | listing.releases
        try:
            return [known[version] for version in select(typed, known, listing.tags)]
        except UsageError as error:
            if exact.issubset([None, *known]):
                raise
            remedy = "For a copy from elsewhere, such as a Python package, give its path to --binary, or to `diff`."
            raise UsageError(f"{error} {remedy}") from None

    def listed(self) -> list[Version]:
        """The registry's releases, if this command has had to ask for them."""
        return list(self.registry.listing.releases) if "listing" in vars(self.registry) else []

    def is_cached(self, version: Version) -> bool:
        return self.store.entry(version) is not None

    def why_unavailable(self, release: Release) -> str | None:
        """That a package holds no build shows only once it has been unpacked."""
        entry = self.store.entry(release.version)
        if entry and not entry.receipt.binary:
            return f"its package holds no native {self.store.platform.name} build"
        return release.unavailable

    @contextlib.contextmanager
    def hold(self, release: Release) -> Iterator[Build]:
        """The release, fetched if need be and safe from eviction meanwhile. Raises Unavailable."""
        if release.unavailable:
            raise Unavailable(release.unavailable)
        if local := self._local.get(release.version):
            yield local
            return
        with self._lease(release) as lease:
            entry = lease.entry
            if not entry.receipt.binary:
                raise Unavailable(self.why_unavailable(release))
            yield Build(release.version.name, entry.folder, entry.receipt.binary, integrity=release.integrity)

    def _lease(self, release: Release) -> Lease:
        lease = self.store.lease(release.version)
        if lease and lease.entry.receipt.integrity == release.integrity:
            return lease
        with lease or contextlib.nullcontext():
            if not release.tarball:  # it was cached when resolved, and has been evicted since
                release = self.registry.listing.releases.get(release.version, release)
        return self.store.install(
            release.version, release.integrity, release.date, lambda folder: self._fetch(release, folder)
        )

    def _fetch(self, release: Release, folder: Path) -> None:
        from matrix.releases.unpack import RefusedError, unpack

        def consume(chunks: Iterator[bytes], total: int | None) -> None:
            remove(folder)
            folder.mkdir()
            with self._reporter.download(release.version.name, total) as advance:
                unpack(self._watched(chunks, advance), release.integrity, folder, self.store.platform.owns)

        try:
            self.registry.download(release, consume)
        except RefusedError as error:
            raise FaultError(
                f"Refused the tarball of {release.version}: {error}. Nothing was installed; "
                "check that the registry is one you trust."
            ) from None

    def _watched(self, chunks: Iterator[bytes], advance: Callable[[int], None]) -> Iterator[bytes]:
        for chunk in chunks:
            if self.stop.is_set():
                raise Stopped
            advance(len(chunk))
            yield chunk
