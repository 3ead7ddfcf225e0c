"""From files and folders to probes."""

import ast
import dataclasses
import hashlib
import importlib.util
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from matrix import paths
from matrix.catalogue.fingerprint import fingerprint, uses
from matrix.catalogue.metadata import read_metadata
from matrix.errors import UsageError
from matrix.results.matrix import select_probes
from matrix.results.model import ProbeInfo, Setup

_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages")


@dataclass(frozen=True, eq=False)
class Probe:
    """A probe function, found in its source.

    `root` is the file or folder that was named, and all that a run may see besides `helpers`. A probe with a
    `defect` cannot mean what it seems to, and is never run. `faults` and `tolerates` are for `verify` alone.
    """

    info: ProbeInfo
    function: str
    path: Path
    line: int
    root: Path
    helpers: tuple[Path, ...]
    defect: str | None
    faults: Mapping[str, str]
    tolerates: Sequence[str]

    @property
    def id(self) -> str:
        return self.info.id

    def makes_sense_in(self, setup: Setup) -> bool:
        return not self.info.only_in or setup in self.info.only_in

    def with_resolved(self, resolved: Sequence[str]) -> "Probe":
        """The same probe, with its client's dependencies at these versions."""
        return dataclasses.replace(self, info=self.info.with_resolved(resolved))

    def in_setup(self, setup: Setup) -> "Probe":
        """The same probe in another set-up, for a run that is not stored."""
        return dataclasses.replace(self, info=replace(self.info, setup=setup.value))


def load_catalogue(root: Path = paths.PROBES) -> list[Probe]:
    return load_probes([root], strict=True)


def load_own_or_catalogue(own: Sequence[Path]) -> list[Probe]:
    return load_probes(own) if own else load_catalogue()


def choose_probes(probes: Sequence[Probe], patterns: Sequence[str]) -> list[Probe]:
    wanted = set(select_probes(patterns, (probe.info for probe in probes)))
    return [probe for probe in probes if probe.id in wanted]


def load_probes(roots: Sequence[Path], *, strict: bool = False) -> list[Probe]:
    """Probes by area, then in the order of their files. `strict` demands the catalogue's metadata."""
    found: dict[str, Probe] = {}
    for root in dict.fromkeys(root.resolve() for root in roots):
        if not root.exists():
            raise UsageError(f"{root} does not exist. Give a Python file of probes, or a folder of them.")
        files = [root] if root.is_file() else [path for path in files_under(root) if path.suffix == ".py"]
        data = "" if root.is_file() else _digest_of_data(root)
        probes = [probe for path in files for probe in _read_file(path, root, data, strict=strict)]
        if not probes:
            raise UsageError(f"{root} has no function named test_*. `codex-matrix new ID` writes a starter.")
        for probe in probes:
            if (first := found.setdefault(probe.id, probe)) is not probe:
                raise UsageError(
                    f"{probe.path}:{probe.line}: the id {probe.id} is taken by {first.path}:{first.line}. Rename one."
                )
    return sorted(found.values(), key=lambda probe: probe.info.area)


def files_under(folder: Path) -> Iterator[Path]:
    """Regular files, without hidden ones, caches or installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED_FOLDERS)
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        yield from (path for name in sorted(names) if name[0] != "." and (path := Path(parent, name)).is_file())


def _digest_of_data(root: Path) -> str:
    """A hash of the files beside the probes that are not Python. Any probe could read any of them."""
    digests = []
    for path in files_under(root):
        if path.suffix != ".py":
            with path.open("rb") as file:
                digests.append(f"{path.relative_to(root)} {hashlib.file_digest(file, 'sha256').hexdigest()}")
    return "\n".join(digests)


def _settings(metadata: Mapping[str, Any]) -> str:
    """The metadata that can change a verdict, where it is not the default."""
    crashes = "crashes" if metadata["crashes"] else ""
    setup = "" if metadata["setup"] == Setup.CUSTOM else metadata["setup"]
    return "".join([metadata["partner"] or "", crashes, setup, *metadata["npm"], *metadata["pypi"]])


def _defect(statements: list[ast.stmt]) -> str | None:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and node.test.elts:
            return f"the assert on line {node.lineno} is of a tuple, which is always true. Remove its parentheses"
    return None


def _read_file(path: Path, root: Path, data: str, *, strict: bool) -> Iterator[Probe]:
    source, module = _parse(path)
    base = root.parent if root == path else root
    relative = path.relative_to(base)
    if re.search(r"\[|::", relative.as_posix()):
        raise UsageError(f"{path}: pytest cannot run a file with `[` or `::` in its path. Rename it.")
    helpers = _helpers(path, module, base)
    for node in module.body if path.name != "conftest.py" else ():
        if isinstance(node, ast.ClassDef | ast.AsyncFunctionDef) and node.name.lower().startswith("test"):
            raise UsageError(f"{path}:{node.lineno}: a probe is a plain function, not a class or a coroutine.")
        if not (isinstance(node, ast.FunctionDef) and node.name.startswith("test_")):
            continue
        try:
            metadata = read_metadata(node, strict=strict)
            if not re.fullmatch(r"test_\w*[a-zA-Z0-9]\w*", node.name, re.ASCII) or len(node.name) > 120:
                raise ValueError("its name becomes a URL, so use at most 120 ASCII letters, digits and underscores")
            if strict and len(relative.parts) < 2:
                raise ValueError("move the file into the folder of its area")
        except ValueError as error:
            raise UsageError(f"{path}:{node.lineno}: {node.name}: {error}.") from None
        statements = uses(node, module)
        faults, tolerates = metadata.pop("faults"), metadata.pop("tolerates")
        info = ProbeInfo(
            id=_slug(node.name.removeprefix("test_")),
            area=_slug(relative.parts[0] if len(relative.parts) > 1 else "") or "custom",
            file=relative.as_posix(),
            source=_excerpt(source, statements),
            fingerprint=fingerprint(node, module, helpers.values(), _settings(metadata) + data),
            **metadata,
        )
        yield Probe(info, node.name, path, node.lineno, root, tuple(helpers), _defect(statements), faults, tolerates)


def _parse(path: Path) -> tuple[str, ast.Module]:
    try:
        source = importlib.util.decode_source(path.read_bytes())
        return source, ast.parse(source, path)
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno or 1}: {error.msg}. Mend the syntax error.") from None
    except (RecursionError, MemoryError):
        raise UsageError(f"{path} is nested too deeply to read. Simplify it.") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path} as UTF-8 Python source: {error}") from None


def _helpers(path: Path, module: ast.Module, base: Path) -> dict[Path, ast.Module]:
    """The conftest files above a probe file, and the local modules that any of them import."""
    folders = [folder for folder in path.parents if folder.is_relative_to(base)]
    found: dict[Path, ast.Module] = {}
    wanted = ["conftest", *_imported(module)]
    for name in wanted:
        for folder in folders:
            top = folder / name.partition(".")[0]
            package = list(files_under(top)) if top.is_dir() and top.name != "matrix" else []
            for file in (top.with_suffix(".py"), *package):
                if file.suffix == ".py" and file.is_file() and file != path and file not in found:
                    found[file] = _parse(file)[1]
                    wanted += _imported(found[file])
    return found


def _imported(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.name for alias in node.names if alias.name != "*")


def _excerpt(source: str, statements: list[ast.stmt]) -> str:
    lines = source.split("\n")
    blocks = []
    for statement in statements:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        gap = "\n\n" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ""
        blocks.append(gap + "\n".join(lines[first - 1 : statement.end_lineno]))
    return "\n".join(blocks).strip()


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))
