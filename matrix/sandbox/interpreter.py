"""The parts of this Python that a sandbox needs, and no more: its prefix may be someone's home."""

import os
import sys
import sysconfig
from pathlib import Path


def executable() -> Path:
    """The real interpreter behind any virtual environment."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def variables() -> dict[str, str]:
    """A Python that was moved after it was built, as on some CI runners, is told where its own library is."""
    libraries = Path(sys.base_prefix, "lib")
    is_told = libraries in map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return {"LD_LIBRARY_PATH": str(libraries)} if is_told else {}


def runtime() -> list[Path]:
    libraries = [Path(sys.base_prefix) / "lib", Path(sysconfig.get_path("stdlib")), Path("/nix/store")]
    return [executable(), *libraries, *(path.resolve() for path in libraries)]


def packages() -> list[Path]:
    folders = (Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages")))
    return [folder.resolve() for folder in folders if folder.is_dir()]
