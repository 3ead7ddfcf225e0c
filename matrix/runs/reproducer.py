"""Prepare a user's command for a cell: its interpreter, and the files that it names."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matrix.errors import UsageError
from matrix.harness.tasks import ScriptTask
from matrix.project.typed_files import parse_toml, read_typed_file
from matrix.results.model import Setup
from matrix.runs.staging import SCRIPT_FILES

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_SHELLS = ("sh", "bash", "dash", "zsh")
_SHELL_SHEBANG = re.compile(rb"#!.*\b(%b)\b" % "|".join(_SHELLS).encode())
_BOM = b"\xef\xbb\xbf"
_ASK_PYTHON = (
    "import os, sys; print(sys.executable, os.path.realpath(sys.executable), os.path.join(sys.base_prefix, 'lib'), "
    "os.path.join(sys.prefix, 'lib'), os.path.join(sys.prefix, 'pyvenv.cfg'), sep='\\n')"
)


@dataclass(frozen=True)
class Reproducer:
    """A user's command, and the files to copy in under their names in its scratch folder."""

    task: ScriptTask
    files: dict[str, Path]


def prepare(
    command: Sequence[str],
    includes: Sequence[Path],
    *,
    setup: Setup | None,
    seconds: float,
    match: str | None,
    config: Path | None,
) -> Reproducer:
    files: dict[str, Path] = {}
    for include in includes:
        if not include.exists():
            raise UsageError(f"--include {include}: no such file or folder.")
        found = [include] if include.is_file() else _regular_files(include)
        files |= {str(_place(include) / path.relative_to(include)): path for path in found}

    program, *arguments = command
    argv = [program, *(_bring(word, files) for word in arguments)]
    if program in ("codex", "{codex}"):
        programs = []
    elif (shebang := _shebang(program)) is not None:
        argv[0] = os.path.join(".", _bring(program, files))  # noqa: PTH118 (pathlib would drop the dot)
        programs = shebang[:1]
        argv[:0] = [Path(shebang[0]).name, *shebang[1:]]
    else:
        programs = [program]
        argv[0] = Path(program).name

    # A shell script may call either of these, so they come along whenever this machine has them.
    located = {name: paths for name in ("python3", "node") if name not in programs and (paths := _locate(name))}
    for name in programs:
        if not (paths := _locate(name)):
            raise UsageError(f"Cannot find or start {name!r}. Install it, or give its full path.")
        located[Path(name).name] = paths
    interpreters = {name: paths[0] for name, paths in located.items()}
    tools = sorted({path for paths in located.values() for path in paths if Path(path).exists()})
    named_to_a_shell = [word.removeprefix("./") for word in argv[1:2]] if argv[0] in _SHELLS else []
    shell_scripts = tuple(name for name, path in files.items() if name in named_to_a_shell or _is_shell_script(path))
    settings = _read_config(config, parse=bool(setup)) if config else None
    task = ScriptTask(argv, str(SCRIPT_FILES), tools, interpreters, setup, seconds, match, shell_scripts, settings)
    return Reproducer(task, files)


def _read_config(path: Path, *, parse: bool) -> str:
    """It has to be TOML only to be merged with the fake model's settings. Otherwise its form may be the bug."""
    text = read_typed_file(path)
    if parse:
        parse_toml(text, path)
    return text


def _is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in (".sh", ".bash") or bool(_SHELL_SHEBANG.match(file.readline(300).removeprefix(_BOM)))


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


def _shebang(program: str) -> list[str] | None:
    """The interpreter of the user's own script. None if `program` is something to find on PATH."""
    path = Path(program)
    if not path.is_file() or ("/" not in program and shutil.which(program)):
        return None
    with path.open("rb") as file:
        line = file.readline(300).removeprefix(_BOM)
    if line.startswith(b"\x7fELF") or re.fullmatch(r"python[\d.]*|node", path.name):
        return None
    words = line[2:].decode(errors="replace").split() if line.startswith(b"#!") else []
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    return words or ["sh"]


def _locate(program: str) -> list[str]:
    """The real executable, then what it needs beside it. pyenv and nvm put shims and links in front."""
    found = shutil.which(program)
    if not found:
        return []
    name = Path(program).name
    if re.fullmatch(r"python[\d.]*", name):
        question = ["-I", "-c", _ASK_PYTHON]
    elif name in ("node", "nodejs"):
        question = ["-p", "process.execPath"]
    else:
        return [str(Path(found).resolve())]
    try:
        answer = subprocess.run(
            [found, *question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
            timeout=30,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    paths = answer.stdout.splitlines()
    if paths and name.startswith("node"):  # a Node built against shared libraries keeps them here
        paths += map(str, Path(paths[0]).parent.parent.glob("lib/lib*.so*"))
    return paths
