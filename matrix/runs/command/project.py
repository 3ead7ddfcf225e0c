"""Prepare a command that runs in the user's own project."""

import contextlib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from matrix.errors import UsageError
from matrix.harness.tasks import ProjectView, ScriptTask
from matrix.project import snapshot
from matrix.project.bundled import codexes_under
from matrix.runs.command.reproducer import SHELLS, Reproducer
from matrix.runs.engine.programs import Program, locate
from matrix.sandbox import bwrap
from matrix.sandbox import run as sandbox
from matrix.text import counted, size

_SNAPSHOT = bwrap.INSIDE / "project"
_USUAL_PROGRAMS = ("python3", "python", "node", "npm", "npx", "pnpm", "yarn", "bun", "uv")
_GLOBAL_PACKAGES = ("/usr/lib/node_modules/@openai", "/usr/local/lib/node_modules/@openai")
_LIBRARIES = ("lib", "lib64")
_PACKAGES_IN_A_LIBRARY = ("python*/*-packages/codex*", "node_modules/@openai")
_MOST_NAMED = 5


@contextlib.contextmanager
def in_project(
    task: ScriptTask, folder: Path, includes: Sequence[Path], note: Callable[[str], None]
) -> Iterator[Reproducer]:
    """The command as it runs in a view of `folder`. The copy behind that view lasts as long as the context."""
    root = _project_root(folder)
    here = Path.cwd() if Path.cwd().is_relative_to(root) else root
    included = [_included(path) for path in includes]
    contents = snapshot.survey(root, included)
    programs = _programs(task.argv, here)
    pythons = filter(None, (locate(str(environment / "bin/python")) for environment in contents.virtual_environments))
    wanted = {*included, *(Path(path) for program in (*programs.values(), *pythons) for path in program.shown)}
    outside = sorted(path for path in wanted if path.exists() and not path.is_relative_to(root))
    replaced = _codexes_in(outside, included)
    host_path = [Path(folder) for folder in os.get_exec_path() if Path(folder).is_absolute()]
    on_path = [str(folder) for folder in host_path if folder.is_relative_to(root) or folder in outside]
    variables = {name: value for program in programs.values() for name, value in program.variables}

    note(f"Copying {root} once: {counted(len(contents.files), 'file')}, {size(contents.bytes)}")
    if private := [name for name in contents.left_out if ".git" not in Path(name).parts]:
        note(f"Left out, unless you --include them: {_first_few(private)}")
    if whole := [str(path) for path in included if path.is_dir() and not path.is_relative_to(root)]:
        note(f"Shown whole, with any credentials in it: {_first_few(whole)}")
    if workspace := _workspace_above(root):
        note(f"Packages in {workspace} are out of sight. If the project uses them, pass --project {workspace}")
    if bundled := [*contents.codexes, *replaced]:
        note(f"The release under test takes the place of: {_first_few(bundled)}")
    task = replace(
        task,
        argv=[programs[task.argv[0]].path, *task.argv[1:]] if task.argv[0] in programs else task.argv,
        tools=list(map(str, outside)),
        interpreters={name: program.path for name, program in programs.items() if "/" not in name},
        project=ProjectView(str(_SNAPSHOT), str(root), str(here), contents.bytes, replaced, on_path, variables),
    )
    with sandbox.private_folder() as private_folder:
        snapshot.copy(contents, private_folder / "project", sandbox.owner_of_inputs())
        yield Reproducer(task, {}, {_SNAPSHOT: private_folder / "project"})


def _project_root(folder: Path) -> Path:
    root = folder.resolve()
    if not root.is_dir():
        raise UsageError(f"--project {folder}: no such folder. Give the folder in which you run the command.")
    if Path.home().resolve().is_relative_to(root):
        raise UsageError(f"--project {folder} holds your whole home folder. Give the project's own folder.")
    return root


def _workspace_above(root: Path) -> Path | None:
    above = (folder for folder in root.parents if (folder / "package.json").exists())
    return next((folder for folder in above if (folder / "node_modules").is_dir()), None)


def _included(path: Path) -> Path:
    if not path.exists():
        raise UsageError(f"--include {path}: no such file or folder.")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _programs(argv: Sequence[str], here: Path) -> dict[str, Program]:
    """The command's own, the usual ones that its scripts call, and those named in a shell's command line."""
    names = list(_USUAL_PROGRAMS)
    if argv[0] in SHELLS:
        names += re.findall(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([\w.-]+)(?=\s|$)", argv[-1])
    programs = {name: found for name in names if name != "codex" and (found := locate(name))}
    own = argv[0]
    if own in ("codex", "{codex}") or ("/" in own and not os.path.isabs(own) and (here / own).exists()):  # noqa: PTH117
        return programs
    if not (found := locate(own)):
        local = next(
            (path for path in (here / "node_modules/.bin" / own, here / ".venv/bin" / own) if path.exists()), None
        )
        remedy = f"Try {local.relative_to(here)}." if local else "Install it, or give its full path."
        raise UsageError(f"Cannot find or start {own!r}. {remedy}")
    return programs | {own: found}


def _codexes_in(shown: Sequence[Path], included: Sequence[Path]) -> list[str]:
    """Those outside the project that a cell can see. The system's folders are too large to search whole."""
    on_path = shutil.which("codex", path=bwrap.SYSTEM_PATH)
    libraries = [path for path in shown if path.name in _LIBRARIES and path not in included]
    places = [*(path for path in shown if path not in libraries), *map(Path, _GLOBAL_PACKAGES)]
    places += [folder for path in libraries for pattern in _PACKAGES_IN_A_LIBRARY for folder in path.glob(pattern)]
    places += [Path(on_path).resolve()] if on_path and Path(on_path).resolve().is_relative_to("/usr") else []
    return sorted({str(codex) for place in places for codex in codexes_under(place)})


def _first_few(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + rest
