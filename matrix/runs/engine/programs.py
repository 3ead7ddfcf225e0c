"""Find a program on this machine, with all that it needs to run in a cell."""

import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

BOM = b"\xef\xbb\xbf"
_PYTHON = re.compile(r"python[\d.]*")
# With -S, a virtual environment's own code does not run outside the sandbox.
_ASK_PYTHON = ["-I", "-S", "-B", "-c", "import sys; print(sys.executable, sys.base_prefix, sep='\\n')"]
_MOST_LINKS = 40


@dataclass(frozen=True)
class Program:
    """The `path` to start, and the files and folders that have to be `shown` for that, with any `variables`."""

    path: str
    shown: tuple[str, ...]
    variables: tuple[tuple[str, str], ...] = ()


@functools.cache
def locate(program: str) -> Program | None:
    """pyenv and nvm put shims and links in front of the real executable."""
    found = shutil.which(program)
    if not found:
        return None
    name = Path(program).name
    if _PYTHON.fullmatch(name):
        return _python(found)
    if name in ("node", "nodejs"):
        return _node(found)
    real = Path(found).resolve()
    shown = [str(real), *_npm_package_around(real)]
    if "corepack" in real.parts:  # it only starts the package manager that it has downloaded
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "node/corepack")
        home = os.environ.get("COREPACK_HOME") or str(cache)
        return Program(str(real), (*shown, home), (("COREPACK_HOME", home), ("COREPACK_ENABLE_NETWORK", "0")))
    if real.name != name and not shebang(real):  # such as rustup, which goes by the name that it was called by
        return Program(str(Path(found).absolute()), (*shown, *map(str, _links_from(Path(found).absolute()))))
    interpreter = next(iter(shebang(real)), "")
    if _PYTHON.fullmatch(Path(interpreter).name) and (python := locate(interpreter)):  # such as pytest
        shown += python.shown
    return Program(str(real), tuple(shown))


def shebang(path: Path) -> list[str]:
    """The words of a script's first line, without `env`. Empty if it names no interpreter."""
    with path.open("rb") as file:
        line = file.readline(300).removeprefix(BOM)
    words = line[2:].decode(errors="replace").split() if line.startswith(b"#!") else []
    if words and Path(words[0]).name == "env":
        return [word for word in words[1:] if word != "-S"]
    return words


def is_interpreter(name: str) -> bool:
    return bool(_PYTHON.fullmatch(name)) or name == "node"


def _python(found: str) -> Program | None:
    answer = _ask(found, _ASK_PYTHON)
    if len(answer) != 2:
        return None
    executable, base = map(Path, answer)
    shown = [*_links_from(executable), base / "lib", base.resolve() / "lib"]
    environment = executable.parent.parent
    if (environment / "pyvenv.cfg").exists():
        shown += [environment / name for name in ("pyvenv.cfg", "bin", "lib", "lib64")]
    return Program(str(executable), tuple(map(str, shown)))


def _node(found: str) -> Program | None:
    answer = _ask(found, ["-p", "process.execPath"])
    if not answer:
        return None
    libraries = Path(answer[0]).parent.parent.glob("lib/lib*.so*")  # of a Node built against shared ones
    return Program(answer[0], (answer[0], *map(str, libraries)))


def _npm_package_around(real: Path) -> list[str]:
    """npm itself is a package, of which the program is only the entry."""
    packages = [
        folder for folder in real.parents if "node_modules" in folder.parts and (folder / "package.json").exists()
    ]
    return [str(folder) for folder in packages[-1:]]


def _links_from(path: Path) -> list[Path]:
    """Each step on the way to the real file."""
    steps = [path]
    while steps[-1].is_symlink() and len(steps) < _MOST_LINKS:
        steps.append(Path(os.path.normpath(steps[-1].parent / steps[-1].readlink())))
    return [*steps, path.resolve()]


def _ask(program: str, question: list[str]) -> list[str]:
    try:
        answer = subprocess.run(
            [program, *question], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True, timeout=30
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return answer.stdout.splitlines()
