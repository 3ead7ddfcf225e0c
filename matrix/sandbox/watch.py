"""Learn from the kernel whether a file has been opened or run."""

import contextlib
import ctypes
import os
import select
from collections.abc import Callable, Iterator
from pathlib import Path

from matrix.sandbox.cell import CellError

_IN_OPEN = 0x20


@contextlib.contextmanager
def watching(file: Path) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether any process, in any cell, has opened or run `file` since."""
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor = libc.inotify_init1(os.O_CLOEXEC)
    with contextlib.ExitStack() as stack:
        if descriptor >= 0:
            stack.callback(os.close, descriptor)
        if descriptor < 0 or libc.inotify_add_watch(descriptor, bytes(file), _IN_OPEN) < 0:
            raise CellError(
                f"cannot watch whether Codex is started: {os.strerror(ctypes.get_errno())}. "
                "Lower --jobs, or raise the system's fs.inotify.max_user_instances"
            )
        yield lambda: bool(select.select([descriptor], [], [], 0)[0])
