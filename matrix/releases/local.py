"""A Codex that is already on this machine: a local build, or one that npm installed."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from matrix.errors import UsageError
from matrix.releases.layout import Platform
from matrix.releases.supply import Build

LOCAL = "local"
_PACKAGE_PARTS = ("codex-package.json", "codex-resources", "codex-path", "path")
_COMPANIONS = (
    "codex-code-mode-host",
    "codex-linux-sandbox",
    ".codex-wrapped",
    "codex-resources",
    "codex-path",
    "bwrap",
    "rg",
)


def local_build(typed: str, platform: Platform, includes: Sequence[Path] = ()) -> Build:
    """Only Codex's own files and the `includes` are taken: the folder around a binary may be the user's home."""
    path = Path(typed).expanduser()
    if not path.exists() and (on_path := shutil.which(typed)):
        path = Path(on_path)
    if not path.is_file():
        raise UsageError(f"{typed}: no such file. Give the path of a codex executable.")
    binary = _behind_npm_launcher(path, platform) or path.resolve()
    if not os.access(binary, os.X_OK):
        raise UsageError(f"{typed}: not executable. Run `chmod +x` on it.")
    if not platform.can_run(binary):
        raise UsageError(
            f"{typed}: not a program for {platform.name}, so it cannot run here. Give a {platform.name} build."
        )

    root = binary.parent.parent
    if root.name in platform.triples or (root / "codex-package.json").is_file():
        parts = [
            str(binary.relative_to(root)),
            *_PACKAGE_PARTS,
            *(f"{binary.parent.name}/{n}" for n in _COMPANIONS),
        ]
    else:
        root = binary.parent
        parts = [binary.name, *_COMPANIONS]
    for include in includes:
        if not include.exists():
            raise UsageError(f"--include {include}: no such file or folder.")
    included = [include.resolve() for include in includes]
    present = {*included, *(root / part for part in parts if (root / part).exists())}
    # A wrapper may look beside itself, or at an absolute path, so what it needs is shown in both places.
    root = Path(os.path.commonpath([root, *(include.parent for include in included)]))
    outermost = sorted(str(part.relative_to(root)) for part in present if present.isdisjoint(part.parents))
    named = {*map(str, included), *map(os.path.abspath, includes)}
    return Build(LOCAL, root, str(binary.relative_to(root)), tuple(outermost), includes=tuple(sorted(named)))


def _behind_npm_launcher(path: Path, platform: Platform) -> Path | None:
    launcher = path.resolve()
    if launcher.name == "codex.js":
        package = launcher.parent.parent
    elif path.match(".bin/codex") and (path.parent.parent / "@openai/codex").is_dir():
        package = (path.parent.parent / "@openai/codex").resolve()  # pnpm writes a shell shim, not a link
    else:
        return None
    build = f"codex-{platform.name}"
    for candidate in (package / "node_modules/@openai" / build, package.parent / build, package):
        if binary := platform.find_binary(candidate):
            return binary.resolve()
    raise UsageError(
        f"{path}: this npm package has no native {platform.name} build beside it. "
        "Reinstall it with its optional dependencies, or use --version."
    )
