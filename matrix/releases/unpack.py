"""Hash, decompress and unpack a tarball in one pass, trusting nothing in it."""

import base64
import hashlib
import io
import shutil
import tarfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from matrix.errors import FaultError
from matrix.releases.http import TransientError
from matrix.text import size

MAX_BYTES = 2_000_000_000
MAX_ENTRIES = 20_000
_CHUNK = 1 << 20


class RefusedError(FaultError):
    """The archive holds something that no release should."""


class _Download(io.RawIOBase):
    """The body as a file. The next chunk is received and hashed while this one is unpacked."""

    def __init__(self, chunks: Iterator[bytes], helper: ThreadPoolExecutor) -> None:
        self._chunks = chunks
        self._helper = helper
        self._hash = hashlib.sha512()
        self._received = 0
        self._pending = memoryview(b"")
        self._next = helper.submit(self._receive)

    def _receive(self) -> bytes:
        chunk = next(self._chunks, b"")
        self._hash.update(chunk)
        self._received += len(chunk)
        if self._received > MAX_BYTES:
            raise RefusedError(f"the download passes the limit of {size(MAX_BYTES)}")
        return chunk

    def readinto(self, buffer: Any) -> int:
        if not self._pending:
            self._pending = memoryview(self._next.result())
            if self._pending:
                self._next = self._helper.submit(self._receive)
        count = min(len(buffer), len(self._pending))
        buffer[:count] = self._pending[:count]
        self._pending = self._pending[count:]
        return count

    def integrity(self) -> str:
        while self.read(_CHUNK):
            pass
        return "sha512-" + base64.b64encode(self._hash.digest()).decode()


class _Bounded:
    """The decompressed archive, forwards only and within the limits."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._position = 0

    def tell(self) -> int:
        return self._position

    def read(self, count: int) -> bytes:
        # tarfile reads an extended header whole, whatever size it claims.
        if not 0 <= count <= _CHUNK or self._position + count > MAX_BYTES:
            raise RefusedError(f"it unpacks past the limit of {size(MAX_BYTES)}, or has an oversized header")
        data = self._stream.read(count)
        self._position += len(data)
        return data

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.ReadError("an entry points backwards")
        while self._position < position and self.read(min(position - self._position, _CHUNK)):
            pass


def unpack(chunks: Iterator[bytes], integrity: str, target: Path, keep: Callable[[PurePosixPath], bool]) -> None:
    """Fill the empty folder `target`. If this raises, nothing in it may be used."""
    with ThreadPoolExecutor(1) as helper:
        download = _Download(chunks, helper)
        damage = None
        try:
            with (
                igzip.open(download) as stream,  # type: ignore[no-untyped-call]
                tarfile.open(fileobj=cast(IO[bytes], _Bounded(stream)), mode="r:") as archive,
            ):
                _extract(archive, target, keep)
        except (tarfile.TarError, BadGzipFile, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
            damage = error
        if download.integrity() != integrity:
            raise TransientError("the download does not match the registry's sha512")
        if damage:
            raise RefusedError(f"it is not a readable tarball ({damage})")


def _extract(archive: tarfile.TarFile, target: Path, keep: Callable[[PurePosixPath], bool]) -> None:
    links = {}
    for number, member in enumerate(archive, 1):
        if number > MAX_ENTRIES:
            raise RefusedError(f"it has more than {MAX_ENTRIES:,} entries")
        if member.offset_data + member.size > MAX_BYTES or member.issparse():
            raise RefusedError(f"{member.name!r} is sparse or passes the limit of {size(MAX_BYTES)}")
        name = _inside_package(member.name)
        if member.isdir() or not keep(name):
            continue
        path = target / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                links[path] = member.linkname
            elif member.islnk():
                path.hardlink_to(target / _inside_package(member.linkname))
            elif member.isfile():
                with cast(IO[bytes], archive.extractfile(member)) as source, path.open("xb") as file:
                    shutil.copyfileobj(source, file, _CHUNK)
                path.chmod(0o755 if member.mode & 0o111 else 0o644)
            else:
                raise RefusedError(f"{member.name!r} is a device or pipe")
        except (FileExistsError, FileNotFoundError, NotADirectoryError):
            raise RefusedError(f"{member.name!r} collides with another entry or links to none") from None
    _link(links, target)


def _link(links: dict[Path, str], target: Path) -> None:
    """Links come last, so that nothing is ever written through one."""
    try:
        for path, destination in links.items():
            path.symlink_to(destination)
        for path, destination in links.items():
            if destination.startswith("/") or not path.resolve(strict=True).is_relative_to(target.resolve()):
                raise RefusedError(f"the link {path.name!r} leaves the package")
    except (FileExistsError, FileNotFoundError, NotADirectoryError, RuntimeError):
        raise RefusedError("a link collides with another entry or leads to nothing in the package") from None


def _inside_package(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise RefusedError(f"the path {name!r} leaves the package")
    return PurePosixPath(*path.parts[1:])
