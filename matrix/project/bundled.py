"""The copies of Codex that packages bring with them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from matrix.files import is_native_program

# What takes their place. In every cell, that path leads to the release under test.
STAND_IN = '#!/bin/sh\nexec /work/bin/codex "$@"\n'
_TRIPLE = r"\w+-unknown-linux-(?:musl|gnu)"
# npm's packages, old and new, and then Python's `openai-codex`.
_PACKAGED = re.compile(rf"/(?:vendor/{_TRIPLE}/(?:bin|codex)/codex|bin/codex-{_TRIPLE}|codex_cli_bin/(?:\w+/)*codex)$")
_NAME = re.compile(r"codex(?:[-_](?:linux|x64|x86_64|amd64|arm64|aarch64|unknown|musl|gnu|v?\d[\d.]*))*")


def is_codex(path: Path) -> bool:
    """Whether a file is a native Codex. The launchers and links in front of one are not."""
    if not _NAME.fullmatch(path.name) or path.is_symlink() or not path.is_file():
        return False
    return bool(_PACKAGED.search(path.as_posix())) or is_native_program(path)


def codexes_under(top: Path) -> Iterator[Path]:
    """Every native Codex in a folder, or `top` itself if it is one."""
    if is_codex(top):
        yield top
    for parent, _, names in os.walk(top):
        yield from (Path(parent, name) for name in names if _NAME.fullmatch(name) and is_codex(Path(parent, name)))
