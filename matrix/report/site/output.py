"""Put a rendered site in place in one step."""

import contextlib
import ctypes
import errno
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from matrix.errors import FaultError, UsageError
from matrix.files import locked, remove

MARKER = ".codex-matrix-site"
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def publish(files: Iterable[tuple[str, bytes]], out: Path) -> int:
    """Returns how many files there are. If `out` is a link, it stays, and the folder behind it is replaced."""
    target = Path(os.path.realpath(out))
    if target.exists() and not (target.is_dir() and ((target / MARKER).is_file() or not any(target.iterdir()))):
        raise UsageError(
            f"{out} exists and is not a site that codex-matrix made, so it was left alone. Choose another --out."
        )
    fresh = target.with_name(f".{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.nullcontext() if sys.platform == "win32" else locked(target.parent, wait=True):
            remove(fresh)
            try:
                count = _write([(MARKER, b"codex-matrix replaces this folder whole.\n")], fresh) + _write(files, fresh)
                _swap(fresh, target)
            finally:
                remove(fresh)
    except OSError as error:
        raise FaultError(
            f"Cannot write the site to {out}: {error.strerror}. "
            "Any earlier site is intact; make room or choose another --out."
        ) from None
    return count


def _write(files: Iterable[tuple[str, bytes]], folder: Path) -> int:
    count = 0
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        count += 1
    return count


def _swap(fresh: Path, target: Path) -> None:
    if not target.exists():
        fresh.rename(target)
    elif not _exchange(fresh, target):
        old = target.with_name(f".{target.name}.old.partial")
        remove(old)
        target.rename(old)
        fresh.rename(target)
        remove(old)


def _exchange(one: Path, other: Path) -> bool:
    """False where the system or the file system cannot exchange two names."""
    renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None) if sys.platform == "linux" else None
    if not renameat2:
        return False
    if renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0:
        return True
    if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.EXDEV):
        return False
    raise OSError(code, os.strerror(code))
