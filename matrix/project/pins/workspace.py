"""Which folders make up a JavaScript project."""

import os
from collections.abc import Sequence
from pathlib import Path

from matrix.project.typed_files import read_json, read_yaml

MANIFEST = "package.json"
PNPM_WORKSPACE = "pnpm-workspace.yaml"


def package_folder(start: Path) -> Path:
    """The nearest folder that npm takes for a package, or else `start`."""
    for folder in (start, *start.parents):
        if any(os.access(folder / mark, os.F_OK) for mark in (MANIFEST, "node_modules")):
            return folder
    return start


def workspace_root(package: Path, *, pnpm: bool) -> Path:
    """The root of the workspace that `package` is a member of, or else itself. npm does not know pnpm's workspaces."""
    for folder in package.parents:
        if _matches(package.relative_to(folder), _patterns(folder, pnpm=pnpm)):
            return folder
    return package


def members(root: Path) -> list[Path]:
    patterns = _patterns(root, pnpm=True)
    found = []
    for parent, folders, files in os.walk(root) if patterns else ():
        folders[:] = sorted(name for name in folders if name != "node_modules" and not name.startswith("."))
        if MANIFEST in files and Path(parent) != root and _matches(Path(parent).relative_to(root), patterns):
            found.append(Path(parent))
    return found


def _patterns(folder: Path, *, pnpm: bool) -> list[str]:
    listed = None
    if pnpm and os.access(folder / PNPM_WORKSPACE, os.R_OK):
        listed = read_yaml(folder / PNPM_WORKSPACE).get("packages")
    elif os.access(folder / MANIFEST, os.R_OK):
        listed = read_json(folder / MANIFEST).get("workspaces")
    if isinstance(listed, dict):  # yarn's long form
        listed = listed.get("packages")
    return [str(pattern).removeprefix("./").rstrip("/") for pattern in listed] if isinstance(listed, list) else []


def _matches(relative: Path, patterns: Sequence[str]) -> bool:
    if not patterns:
        return False
    from wcmatch import glob

    return glob.globmatch(relative.as_posix(), patterns, flags=glob.GLOBSTAR | glob.BRACE | glob.NEGATE)
