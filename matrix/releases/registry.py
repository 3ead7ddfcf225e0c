"""The list of published releases, from the registry's package document."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from matrix.errors import FaultError
from matrix.releases.layout import NotServed, Platform
from matrix.releases.npmrc import NpmConfig, without_credentials
from matrix.versions import Version

if TYPE_CHECKING:
    from matrix.releases.http import RegistryHttp

T = TypeVar("T")

PACKAGE = "@openai/codex"
_PLATFORM_BUILD = re.compile(r"-(linux|darwin|win32)-\w+$")
_MAX_DOCUMENT_BYTES = 500_000_000


@dataclass(frozen=True)
class Release:
    """A published version. `manifest` is its package.json as the registry has it, if the registry was asked.

    `platforms` are those that it names a package for, each with whether the registry lists that package.
    """

    version: Version
    date: str | None
    tarball: str = ""
    integrity: str = ""
    unavailable: str | None = None
    deprecated: str | None = None
    manifest: bytes = field(default=b"", compare=False, repr=False)
    platforms: Mapping[str, bool] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Listing:
    releases: dict[Version, Release]
    tags: dict[str, Version]


class _Dist(msgspec.Struct):
    tarball: str = ""
    integrity: str = ""


class _Manifest(msgspec.Struct, rename="camel"):
    dist: _Dist = msgspec.field(default_factory=_Dist)
    optional_dependencies: dict[str, str] | None = None
    deprecated: str | bool | None = None


class _Document(msgspec.Struct, rename="kebab"):
    versions: dict[str, msgspec.Raw] = {}
    dist_tags: dict[str, str] = {}
    time: dict[str, Any] = {}

    def manifest(self, name: str) -> _Manifest:
        """Decoded one at a time, so that a malformed version spoils no other."""
        try:
            return msgspec.json.decode(self.versions[name], type=_Manifest)
        except msgspec.DecodeError:
            return _Manifest()


class Registry:
    """Touches neither npm nor the network until it is asked for something."""

    def __init__(self, url: str | None, platform: Platform, notify: Callable[[str], None]) -> None:
        self._option = url
        self._platform = platform
        self._notify = notify

    @cached_property
    def _connection(self) -> tuple[str, "RegistryHttp"]:
        from matrix.releases.http import RegistryHttp  # importing requests is a cost that cached runs skip

        config = NpmConfig.load()
        url = config.registry(self._option)
        return without_credentials(url), RegistryHttp(config, url, self._notify)

    @cached_property
    def listing(self) -> Listing:
        url, client = self._connection
        document = client.get(url + PACKAGE.replace("/", "%2f"), _decode)
        releases = {}
        for name in document.versions:
            if not _PLATFORM_BUILD.search(name):
                with contextlib.suppress(ValueError):
                    releases[Version.parse(name)] = _describe(Version.parse(name), document, self._platform)
        if not releases:
            raise FaultError(f"{url} lists no release of {PACKAGE}. Check npm's registry setting.")
        named = {version.name: version for version in releases}
        tags = {tag: named[name] for tag, name in document.dist_tags.items() if name in named}
        return Listing(dict(sorted(releases.items())), tags)

    def download(self, release: Release, consume: Callable[[Iterator[bytes], int | None], T]) -> T:
        from matrix.releases.http import NotFoundError

        url, client = self._connection
        _, marker, file_name = release.tarball.rpartition(f"/{PACKAGE}/-/")
        if marker and not release.tarball.startswith(url):
            # Mirrors often repeat their upstream's addresses. Like npm, ask the mirror.
            with contextlib.suppress(NotFoundError):
                return client.get(f"{url}{PACKAGE}/-/{file_name}", consume)
        try:
            return client.get(without_credentials(release.tarball), consume)
        except NotFoundError:
            raise NotServed("the registry lists its tarball, and answers that it has no such file") from None


def _decode(chunks: Iterator[bytes], _length: int | None) -> _Document:
    from matrix.releases.http import TransientError

    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > _MAX_DOCUMENT_BYTES:
            raise FaultError("The registry's answer does not end. Check npm's registry setting.")
    try:
        return msgspec.json.decode(body, type=_Document)
    except msgspec.DecodeError as error:
        raise TransientError(f"the answer is not an npm package document ({error})") from None


def _describe(version: Version, document: _Document, platform: Platform) -> Release:
    date = _date(document.time.get(version.name))
    manifest = document.manifest(version.name)
    deprecated = manifest.deprecated if isinstance(manifest.deprecated, str) else None
    builds = {
        name.removeprefix(f"{PACKAGE}-"): target.rpartition("@")[2]
        for name, target in (manifest.optional_dependencies or {}).items()
        if name.startswith(f"{PACKAGE}-")
    }
    if builds:
        if platform.name not in builds:
            return Release(version, date, unavailable=f"it names no {platform.name} build")
        if builds[platform.name] not in document.versions:
            return Release(version, date, unavailable=f"the registry lacks its {platform.name} build")
        manifest = document.manifest(builds[platform.name])
    hashes = [entry for entry in manifest.dist.integrity.split() if entry.startswith("sha512-")]
    if not hashes or not manifest.dist.tarball.startswith(("http://", "https://")):
        return Release(version, date, unavailable="the registry gives no tarball with a sha512 for it")
    published = bytes(document.versions[version.name])
    platforms = {name: build in document.versions for name, build in builds.items()}
    return Release(version, date, manifest.dist.tarball, hashes[0], None, deprecated, published, platforms)


def _date(stamp: object) -> str | None:
    try:
        moment = datetime.fromisoformat(str(stamp))
    except ValueError:
        return None
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
