"""Where a command's answer goes. Standard output carries one format and nothing else."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from matrix.errors import UsageError
from matrix.files import naming
from matrix.redaction import redacted, redacted_data
from matrix.report.formats.answers import JsonAnswer
from matrix.text import for_log


class Output:
    """The formats that were asked for. It is made before the work starts, so that a bad path costs no measurement."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._json: str | None = getattr(arguments, "json", None)
        self._markdown: str | None = getattr(arguments, "markdown", None)
        self._sarif: str | None = getattr(arguments, "sarif", None)
        chosen = {
            f"--{name}": place for name in ("json", "markdown", "sarif") if (place := getattr(arguments, name, None))
        }
        if len(set(chosen.values())) < len(chosen):
            raise UsageError(f"{' and '.join(chosen)} cannot go to the same place. Give one of them a file.")
        for name in chosen.values():
            if name != "-":
                check_writable(Path(name))

    def emit(
        self,
        terminal: Callable[[], None],
        json: Callable[[], JsonAnswer],
        markdown: Callable[[], str] = str,
        sarif: Callable[[], object] = dict,
    ) -> None:
        for name, data in ((self._json, json), (self._sarif, sarif)):
            if name:
                encoded = msgspec.json.encode(redacted_data(msgspec.to_builtins(data())))
                document = msgspec.json.format(encoded, indent=2) + b"\n"
                _write(name, document.replace(b"##[", rb"#\u0023["))  # the same string, and no workflow command
        if self._markdown:
            _write(self._markdown, (for_log(markdown()) if self._markdown == "-" else redacted(markdown())).encode())
        if "-" not in (self._json, self._markdown, self._sarif):
            terminal()
        sys.stdout.flush()  # where both streams share a log, a note on standard error must not land within the answer


def check_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK) or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}. Give a file in a folder that exists and is writable.")


def _write(name: str, content: bytes) -> None:
    if name == "-":
        sys.stdout.buffer.write(content)
    else:
        with naming(Path(name)):
            Path(name).write_bytes(content)
