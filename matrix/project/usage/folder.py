"""The files of a project that are its own: not ignored by git, not vendored, and not tests."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import pathspec

from matrix.errors import UsageError

_Rules = tuple[Path, pathspec.GitIgnoreSpec]

MAX_FILES = 100_000
_OTHER_PEOPLES = frozenset(
    ["node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages", "__pycache__", ".git"]
)
# Tests mostly stand in for Codex, and keep its old forms on purpose.
_TESTS = re.compile(r"^(__)?(tests?|fixtures?|mocks?|testdata|snapshots)(__)?$|^test_|[._-](test|spec)s?\.\w+$")


def own_files(top: Path) -> list[Path]:
    """No link is followed. A published package is no repository, so its `dist/` is read whatever it ignores."""
    in_git = any((folder / ".git").exists() for folder in (top.resolve(), *top.resolve().parents))
    found = []
    for path in _walk(top, in_git=in_git):
        found.append(path)
        if len(found) > MAX_FILES:
            raise UsageError(f"{top} has more than {MAX_FILES:,} files of its own. Give one project's folder.")
    return sorted(found)


def _walk(top: Path, *, in_git: bool) -> Iterator[Path]:
    waiting: list[tuple[Path, list[_Rules]]] = [(top, [])]
    while waiting:
        folder, inherited = waiting.pop()
        rules = [*inherited, *(_rules_in(folder) if in_git else ())]
        for entry in _entries(folder):
            path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
            is_a_test = _TESTS.search(entry.name) and folder.name != "workflows"  # a workflow runs the real Codex
            if entry.name in _OTHER_PEOPLES or is_a_test or _is_ignored(path, rules, is_folder):
                continue
            if is_folder and not (path / "pyvenv.cfg").exists():
                waiting.append((path, rules))
            elif entry.is_file(follow_symlinks=False):
                yield path


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}. Make it readable, or have git ignore it.") from None


def _rules_in(folder: Path) -> Iterator[_Rules]:
    path = folder / ".gitignore"
    if path.is_file() and not path.is_symlink():
        lines = []
        for line in path.read_text("utf-8-sig", errors="replace").splitlines():
            with contextlib.suppress(ValueError, re.error):  # git passes over a pattern that it cannot read
                pathspec.GitIgnoreSpec.from_lines([line])
                lines.append(line)
        yield folder, pathspec.GitIgnoreSpec.from_lines(lines)


def _is_ignored(path: Path, rules: list[_Rules], is_folder: bool) -> bool:
    """The nearest .gitignore that speaks of it decides."""
    names = ((path.relative_to(folder).as_posix() + "/" * is_folder, spec) for folder, spec in reversed(rules))
    verdicts = (spec.check_file(name).include for name, spec in names)
    return next((verdict for verdict in verdicts if verdict is not None), False)
