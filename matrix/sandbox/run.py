"""The outer sandbox, around a whole pytest run. Probe code is imported nowhere else."""

import compileall
import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import certifi

from matrix import paths
from matrix.errors import FaultError
from matrix.files import locked
from matrix.sandbox import bwrap, interpreter

_LIBRARY = bwrap.INSIDE / "lib"
_NOBODY = 65534
_STAGE_PREFIX = "codex-matrix-run-"
_ETC_FROM_HOST = ("alternatives", "ld.so.cache")
_END_OF_A_CERTIFICATE = "-----END CERTIFICATE-----\n"
_ETC = {
    "passwd": f"user:x:{bwrap.UID}:{bwrap.UID}::/home/user:/bin/bash\n",
    "group": f"user:x:{bwrap.UID}:\n",
    "hosts": "127.0.0.1 localhost cell\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    # Without this, most releases wait five seconds at exit for a resolver that is not there.
    "resolv.conf": "options timeout:0 attempts:1\n",
}


@contextlib.contextmanager
def private_folder() -> Iterator[Path]:
    """A temporary folder that a later command removes, if this one is killed."""
    _remove_abandoned_folders()
    with tempfile.TemporaryDirectory(prefix=_STAGE_PREFIX) as private, locked(Path(private), wait=True):
        yield Path(private)


def owner_of_inputs() -> int | None:
    """Who must own a file for a cell to change its view of it. None if that is the present user."""
    return _NOBODY if os.geteuid() == 0 else None


@contextlib.contextmanager
def stage() -> Iterator[Path]:
    """A folder for a run's inputs, which the run sees read-only at `bwrap.STAGE`."""
    with private_folder() as private:
        folder = private / "stage"
        (folder / "etc").mkdir(parents=True)
        for name, content in _ETC.items():
            (folder / "etc" / name).write_text(content)
        first, end, _ = certifi.contents().partition(_END_OF_A_CERTIFICATE)
        (folder / bwrap.ONE_ROOT_CERTIFICATE.relative_to(bwrap.STAGE)).write_text(first + end)
        yield folder


def command(staged: Path, mounts: Mapping[Path, Path], python_arguments: Sequence[str]) -> list[str]:
    """Run Python with `mounts` (inside: outside) read-only, and nothing else of the host's users."""
    _open_to_all(staged)
    _compile_bytecode()
    visible = {path: path for path in (*interpreter.runtime(), *interpreter.packages()) if path.exists()}
    visible |= {bwrap.STAGE: staged, _LIBRARY / "matrix": paths.PACKAGE, bwrap.BWRAP: bwrap.find()}
    visible |= {Path("/etc", name): staged / "etc" / name for name in _ETC}
    visible |= {path: path for name in _ETC_FROM_HOST if (path := Path("/etc", name)).exists()}
    visible |= {bwrap.ROOT_CERTIFICATES: Path(certifi.where())}  # the host's could name its owner's company
    visible |= mounts

    prefix = []
    if os.geteuid() == 0:
        prefix = _leave_root(visible)
        visible = {inside: inside for inside in visible}
    masks = [mask for path in bwrap.MASKED if Path(path).is_dir() for mask in ("--tmpfs", path)]
    return [
        *prefix,
        str(bwrap.BWRAP if prefix else bwrap.find()),
        *bwrap.ISOLATE,
        *bwrap.system(),
        *masks,
        *("--proc", "/proc", "--dev", "/dev", *bwrap.scratch("/tmp", 256 << 20)),
        *_bind(visible),
        *("--dir", bwrap.MANAGED_CONFIG),
        *("--dir", str(bwrap.VIEWS)),
        *("--remount-ro", "/", "--remount-ro", "/dev", "--chdir", "/tmp"),
        *(argument for path in masks[1::2] for argument in ("--remount-ro", path)),
        *("--", str(interpreter.executable()), "-s", *python_arguments),
    ]


def environment() -> dict[str, str]:
    return {
        "PATH": bwrap.SYSTEM_PATH,
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, [_LIBRARY, *interpreter.packages()])),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        **interpreter.variables(),
    }


def _bind(mounts: Mapping[Path, Path]) -> list[str]:
    return [argument for inside in sorted(mounts) for argument in bwrap.read_only(mounts[inside], inside)]


def _leave_root(visible: Mapping[Path, Path]) -> list[str]:
    """Mount as root, who may enter every folder, then become nobody.

    Codex's own sandbox cannot mount /proc below a bubblewrap that root started, which would change verdicts.
    """
    setpriv = shutil.which("setpriv", path=f"{bwrap.SYSTEM_PATH}:/usr/sbin:/sbin")
    if not setpriv:
        raise FaultError("Running as root needs `setpriv`. Install util-linux, or run as an ordinary user.")
    return [
        *(str(bwrap.find()), "--die-with-parent", *bwrap.system()),
        *("--bind", "/proc", "/proc", "--dev", "/dev", "--perms", "1777", "--dir", "/tmp", *_bind(visible)),
        *("--chdir", "/", "--", setpriv, f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"),
        *("--inh-caps", "-all", "--no-new-privs", "--"),
    ]


def _open_to_all(folder: Path) -> None:
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _compile_bytecode() -> None:
    """Inside, Python cannot save bytecode, so every worker would compile pytest afresh."""
    compileall.compile_dir(paths.PACKAGE / "harness", quiet=2)
    compileall.compile_dir(paths.PACKAGE / "sandbox", quiet=2)
    xdist = importlib.util.find_spec("xdist")
    if xdist and xdist.cached and not Path(xdist.cached).exists():
        modules = "matrix.harness.plugin.entry, xdist.plugin, xdist.dsession, pytest"
        source = f"import sys; sys.dont_write_bytecode = False; import {modules}"
        subprocess.run([sys.executable, "-P", "-c", source], capture_output=True, check=False)


def _remove_abandoned_folders() -> None:
    """SIGKILL leaves a private folder behind. A live one is locked, or has no content yet."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_STAGE_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid == os.geteuid() and any(folder.iterdir()):
                with locked(folder, wait=False):
                    shutil.rmtree(folder)
