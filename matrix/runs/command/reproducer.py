"""Prepare a user's command for a cell: its interpreter, and the files that it names."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from matrix import redaction
from matrix.errors import UsageError
from matrix.files import is_native_program
from matrix.harness.tasks import ScriptTask
from matrix.project.typed_files import parse_toml, read_typed_file
from matrix.runs.engine.programs import BOM, is_interpreter, locate, shebang

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
SHELLS = ("sh", "bash", "dash", "zsh")
_SHELL_SHEBANG = re.compile(rb"#!.*\b(%b)\b" % "|".join(SHELLS).encode())


@dataclass(frozen=True)
class Reproducer:
    """A user's command, the `files` to copy into its scratch folder by name, and the folders to show it."""

    task: ScriptTask
    files: dict[str, Path]
    mounts: dict[Path, Path] = field(default_factory=dict)


def with_its_files(task: ScriptTask, includes: Sequence[Path]) -> Reproducer:
    """The command as it runs in a scratch folder."""
    files: dict[str, Path] = {}
    for include in includes:
        if not include.exists():
            raise UsageError(f"--include {include}: no such file or folder.")
        within = [include] if include.is_file() else _regular_files(include)
        files |= {str(_place(include) / path.relative_to(include)): path for path in within}

    program, *arguments = task.argv
    argv = [program, *(_bring(word, files) for word in arguments)]
    if program in ("codex", "{codex}"):
        programs = []
    elif (interpreter := _script_interpreter(program)) is not None:
        argv[0] = os.path.join(".", _bring(program, files))  # noqa: PTH118 (pathlib would drop the dot)
        programs = interpreter[:1]
        argv[:0] = [Path(interpreter[0]).name, *interpreter[1:]]
    else:
        programs = [program]
        argv[0] = Path(program).name

    # A shell script may call either of these, so they come along whenever this machine has them.
    located = {name: found for name in ("python3", "node") if name not in programs and (found := locate(name))}
    for name in programs:
        if not (found := locate(name)):
            raise UsageError(f"Cannot find or start {name!r}. Install it, or give its full path.")
        located[Path(name).name] = found
    interpreters = {name: found.path for name, found in located.items()}
    tools = sorted({path for found in located.values() for path in found.shown if Path(path).exists()})
    named_to_a_shell = [word.removeprefix("./") for word in argv[1:2]] if argv[0] in SHELLS else []
    shell_scripts = tuple(name for name, path in files.items() if name in named_to_a_shell or _is_shell_script(path))
    task = replace(task, argv=argv, tools=tools, interpreters=interpreters, shell_scripts=shell_scripts)
    return Reproducer(task, files)


def read_config(path: Path, *, parse: bool) -> str:
    """It has to be TOML only to be merged with the fake model's settings. Otherwise its form may be the bug."""
    text = read_typed_file(path)
    try:
        redaction.learn_settings(parse_toml(text, path))
    except UsageError:
        if parse:
            raise
        redaction.learn_lines(text)
    return text


def _is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in (".sh", ".bash") or bool(_SHELL_SHEBANG.match(file.readline(300).removeprefix(BOM)))


def _regular_files(folder: Path) -> Iterator[Path]:
    """A link that leads out of the folder would show a file that the user did not name."""
    return (path for path in folder.rglob("*") if path.is_file() and path.resolve().is_relative_to(folder.resolve()))


def _place(path: Path) -> Path:
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)
    return absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else Path(absolute.name)


def _bring(word: str, files: dict[str, Path]) -> str:
    """If `word` names a file, alone or as `--option=FILE`, add it to `files`. Returns the word to use inside."""
    name = re.sub(r"^--?[\w-]+=", "", word)
    option = word.removesuffix(name)
    if not os.path.isfile(name):  # noqa: PTH113 (pathlib raises for an overlong word)
        if not option and name.endswith(_SCRIPT_SUFFIXES) and not re.search(r"[\s{]", name):
            raise UsageError(f"{name}: no such file. Check the path, which is read from the current folder.")
        return word
    path = Path(name)
    if (
        path.is_absolute()
        and name.startswith(tuple(f"{top}/" for top in _SYSTEM))
        and not path.is_relative_to(Path.cwd())
    ):
        return word
    place = str(_place(path))
    if not files.setdefault(place, path).samefile(path):
        raise UsageError(f"Two files would be copied in as {place}. Rename one, or run from a folder above both.")
    return word if Path(place) == path else option + place


def _script_interpreter(program: str) -> list[str] | None:
    """The interpreter of the user's own script. None if `program` is something to find on PATH."""
    path = Path(program)
    if not path.is_file() or ("/" not in program and shutil.which(program)):
        return None
    if is_native_program(path) or is_interpreter(path.name):
        return None
    return shebang(path) or ["sh"]
