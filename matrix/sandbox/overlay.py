"""Run a command that sees a writable view of a read-only folder: `overlay.py LOWER TOP BYTES COMMAND...`

The view is TOP/view. Its changes go to memory, and end with the command. bubblewrap learnt to do this only in 0.11.
"""

import ctypes
import os
import shutil
import sys
from pathlib import Path

VIEW = "view"
_NEW_USER_AND_MOUNT_NAMESPACES = 0x10000000 | 0x00020000
_libc = ctypes.CDLL(None, use_errno=True)


def main() -> None:
    lower, top, size, *command = sys.argv[1:]
    _enter_namespaces()
    _mount("tmpfs", Path(top), f"size={size}")
    for name in (VIEW, "upper", "work"):
        Path(top, name).mkdir()
    try:
        # An overlay needs these attributes to replace a folder, and tmpfs has them only from Linux 6.6.
        os.setxattr(Path(top, "work"), "user.supported", b"")
        _mount("overlay", Path(top, VIEW), f"lowerdir={lower},upperdir={top}/upper,workdir={top}/work,userxattr")
    except OSError:
        shutil.copytree(lower, Path(top, VIEW), symlinks=True, dirs_exist_ok=True)
    os.execv(command[0], command)


def _enter_namespaces() -> None:
    user, group = os.getuid(), os.getgid()
    _check(_libc.unshare(_NEW_USER_AND_MOUNT_NAMESPACES))
    for name, content in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_text(content)


def _mount(kind: str, where: Path, options: str) -> None:
    _check(_libc.mount(kind.encode(), bytes(where), kind.encode(), 0, options.encode()))


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if __name__ == "__main__":
    main()
