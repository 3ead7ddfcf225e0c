"""A user's config.toml."""

import contextlib
import os
import re
from pathlib import Path

from matrix import redaction
from matrix.errors import UsageError
from matrix.project.typed_files import parse_toml, read_typed_file

MAX_SETTINGS = 2000
MAX_DEPTH = 32


def default_config() -> Path:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")  # noqa: PTH111 (there may be no home)
    return Path(home, "config.toml")


def read_config_file(path: Path) -> bytes:
    """Its bytes as they are, which is how Codex will see them, once it is known to be TOML of a sensible size."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file. Name your config.toml: `codex-matrix config FILE`.")
    settings = parse_toml(read_typed_file(path), path)
    level: list[object] = [settings]
    content, count = path.read_bytes(), 0
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        raise UsageError(f"{path} is UTF-16, and TOML is always UTF-8. Save it as UTF-8.")
    if b"\r" in content.replace(b"\r\n", b""):
        raise UsageError(f"{path} ends a line with a lone CR, which TOML forbids. Save it with LF or CRLF.")
    for _ in range(MAX_DEPTH):
        count += sum(len(value) for value in level if isinstance(value, dict))
        level = [inner for value in level if isinstance(value, dict | list) for inner in _members(value)]
    if level or count > MAX_SETTINGS:
        raise UsageError(
            f"{path} has more than {MAX_SETTINGS:,} keys or {MAX_DEPTH} levels. Check a part of it at a time."
        )
    redaction.learn_settings(settings)
    return content


def named_files(path: Path) -> dict[str, bool]:
    """Whether each file that a `_file` key names is there. Where this disk cannot tell, the path is left out."""
    found = {}
    for key, named in redaction.values_of(parse_toml(read_typed_file(path), path)):
        if key[-1].endswith("_file") and not is_windows_path(named):
            # Some releases read a relative path from beside config.toml, and others from the current folder.
            with contextlib.suppress(OSError, RuntimeError, ValueError):
                beside, here = (base / Path(named).expanduser() for base in (path.parent, Path()))
                if beside.is_file() and beside.stat().st_size:
                    found[named] = True
                elif not beside.exists() and not here.exists():
                    found[named] = False
    return found


def is_windows_path(text: str) -> bool:
    return bool(re.match(r"[A-Za-z]:[\\/]|\\\\", text))


def _members(value: dict[str, object] | list[object]) -> list[object]:
    return list(value.values()) if isinstance(value, dict) else value
