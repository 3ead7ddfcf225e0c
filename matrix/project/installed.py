"""The release of Codex that is installed here, read from its package. It is never run to ask."""

import contextlib
import json
import re
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from matrix.errors import UsageError
from matrix.project.codex_config import default_config
from matrix.versions import Version

_PACKAGE = "@openai/codex"
# Homebrew's Cellar/codex/0.158.0 and Caskroom/codex/0.158.0, and the install script's releases/0.158.0-TARGET.
_IN_A_PATH = re.compile(r"/(?:codex|releases)/v?(\d+\.\d+\.\d+(?:-(?:alpha|beta)[.\d]*\d)?)[/_-]")
_IN_A_DISTRIBUTION = re.compile(r"openai_codex_cli_bin-(\d+\.\d+\.\d+)(?:a(\d+))?")


def installed_version() -> Version:
    for name in _candidates():
        with contextlib.suppress(ValueError):
            return Version.parse(name)
    if program := shutil.which("codex"):
        raise UsageError(f"No package around {program} says which release it is. Name it, as `codex --version` does.")
    raise UsageError("No Codex is installed here, or none is on PATH. Name a release, such as 0.158.0.")


def _candidates() -> Iterator[str]:
    """The program on PATH comes first, since that is the one that runs."""
    if program := shutil.which("codex"):
        yield from _versions_around(Path(program))
        return
    yield from _versions_around(default_config().parent / "packages/standalone/current/codex")
    with contextlib.suppress(metadata.PackageNotFoundError):
        yield re.sub(r"a(?=\d)", "-alpha.", metadata.version("openai-codex-cli-bin"))


def _versions_around(program: Path) -> Iterator[str]:
    real = program.resolve()
    # On Windows, and with pnpm, a script stands in for the link, and the package lies beside it.
    beside = [program.parent / "node_modules" / _PACKAGE, program.parent.parent / _PACKAGE]
    for folder in (*real.parents[:6], *beside, *program.parent.glob(f"global/*/node_modules/{_PACKAGE}")):
        for name in ("package.json", "codex-package.json"):
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                manifest = json.loads((folder / name).read_bytes())
                if name != "package.json" or manifest["name"] == _PACKAGE:
                    yield re.sub(r"-(linux|darwin|win32)-\w+$", "", manifest["version"])
    yield from _IN_A_PATH.findall(real.as_posix())
    environment = real.parent.parent
    for pattern in ("lib/python*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info", "../*.dist-info"):
        for found in filter(None, (_IN_A_DISTRIBUTION.match(path.name) for path in environment.glob(pattern))):
            yield found[1] + (f"-alpha.{found[2]}" if found[2] else "")
