"""The cache of clients: npm and PyPI packages that a probe runs against each release.

None of their code runs here. They are installed with no install scripts, and from wheels only.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from matrix.errors import FaultError
from matrix.files import is_native_program, locked, remove
from matrix.project.bundled import STAND_IN, codexes_under
from matrix.releases.npmrc import registry_variables
from matrix.results.model import ProbeInfo, digest
from matrix.text import one_line

_RESOLVED_FILE = "resolved.txt"
_INSTALL_SECONDS = 900
_LARGE_FILE = 1_000_000
_ADDRESS = re.compile(r"\w+://\S+|host='[^']*'|(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED) \S+")
_NPM = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--include=optional")
_PIP = (sys.executable, "-I", "-m", "pip", "install", "--only-binary=:all:", "--disable-pip-version-check", "--quiet")


@dataclass(frozen=True)
class InstalledClient:
    """A folder with `node_modules` and `python`, and every package in them as `NAME@VERSION` or `NAME==VERSION`."""

    folder: Path
    resolved: tuple[str, ...]


@dataclass(frozen=True)
class Clients:
    """Installs into `root`. Each Codex that a package bundles gives way to the release under test."""

    root: Path
    npm_registry: str | None
    note: Callable[[str], None]

    def install(self, probe: ProbeInfo) -> InstalledClient:
        """With `probe.resolved`, dependencies are held to those versions. Otherwise any cached install will do."""
        python = [sys.implementation.cache_tag] if probe.pypi else []
        key = "\n".join([*probe.npm, *probe.pypi, *python, sysconfig.get_platform()])
        home = self.root / hashlib.sha256(key.encode()).hexdigest()[:12]
        try:
            if cached := _cached(home, probe.resolved):
                return cached
            home.mkdir(parents=True, exist_ok=True)
            with locked(home, wait=True):
                return _cached(home, probe.resolved) or self._build(home, probe)
        except OSError as error:
            raise FaultError(f"{error.strerror}: {Path(error.filename or '').name}") from None

    def _build(self, home: Path, probe: ProbeInfo) -> InstalledClient:
        self.note(f"Installing {', '.join([*probe.npm, *probe.pypi])}")
        for debris in home.glob(".work-*"):
            remove(debris)
        with tempfile.TemporaryDirectory(dir=home, prefix=".work-") as work:
            fresh = Path(work, "client")
            fresh.mkdir()
            resolved = [*self._from_npm(fresh, probe), *_from_pypi(fresh, probe)]
            _replace_bundled(fresh)
            (fresh / _RESOLVED_FILE).write_text("\n".join(resolved))
            for path in (fresh, *fresh.rglob("*")):  # the sandbox runs as another user under root
                if not path.is_symlink():
                    path.chmod(0o755 if _is_to_be_run(path) else 0o644)
            if not (folder := home / digest(resolved)).exists():
                fresh.rename(folder)
        return InstalledClient(folder, tuple(resolved))

    def _from_npm(self, folder: Path, probe: ProbeInfo) -> list[str]:
        if not probe.npm:
            return []
        earlier = [_split(package) for package in probe.resolved if "==" not in package]
        times = Counter(name for name, _ in earlier)
        held = {name: version for name, version in earlier if times[name] == 1}
        manifest = {"dependencies": dict(map(_split, probe.npm)), "overrides": held}
        (folder / "package.json").write_text(json.dumps(manifest))
        _run(_NPM, folder, _npm_environment(self.npm_registry) if self.npm_registry else None)
        record = folder / "node_modules/.package-lock.json"
        installed = json.loads(record.read_bytes())["packages"]
        record.unlink()  # it holds addresses
        names = {path: entry.get("name", path.rpartition("node_modules/")[2]) for path, entry in installed.items()}
        return sorted({f"{names[path]}@{entry['version']}" for path, entry in installed.items()})


def _npm_environment(registry: str) -> dict[str, str]:
    """npm reads its variables in any letter case, so another spelling of one that we set has to go."""
    ours = registry_variables(registry)
    return {name: value for name, value in os.environ.items() if name.lower() not in ours} | ours


def _is_to_be_run(path: Path) -> bool:
    """Some packages make their native binary executable on first use, which a read-only folder does not allow."""
    return bool(path.stat().st_mode & 0o100) or is_native_program(path)


def _replace_bundled(folder: Path) -> None:
    for codex in list(codexes_under(folder)):
        for companion in codex.parent.parent.rglob("*"):  # hundreds of megabytes that nothing will run
            if companion.is_file() and companion.stat().st_size > _LARGE_FILE:
                companion.write_bytes(b"")
        codex.write_text(STAND_IN)


def _cached(home: Path, resolved: Sequence[str]) -> InstalledClient | None:
    receipts = home.glob(f"{digest(resolved) if resolved else '[0-9a-f]*'}/{_RESOLVED_FILE}")
    newest = max(receipts, key=lambda path: path.stat().st_mtime, default=None)
    return InstalledClient(newest.parent, tuple(newest.read_text().split())) if newest else None


def _from_pypi(folder: Path, probe: ProbeInfo) -> list[str]:
    if not probe.pypi:
        return []
    constraints = folder / "constraints.txt"
    constraints.write_text("\n".join(package for package in probe.resolved if "==" in package))
    _run([*_PIP, "--target=python", f"--constraint={constraints.name}", *probe.pypi], folder)
    installed = distributions(path=[str(folder / "python")])
    return sorted(f"{canonicalize_name(package.name)}=={package.version}" for package in installed)


def _split(package: str) -> tuple[str, str]:
    name, _, version = package.rpartition("@")
    return name, version


def _run(command: Sequence[str], folder: Path, env: dict[str, str] | None = None) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            timeout=_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise FaultError(f"the installer took over {_INSTALL_SECONDS} s") from None
    if done.returncode:
        # The message can end up in published results, so it names neither a registry nor this machine's logs.
        lines = done.stderr.decode(errors="replace").splitlines()
        errors = [line for line in lines if re.match("npm (error|ERR!)|ERROR", line) and " log " not in line]
        raise FaultError(one_line(_ADDRESS.sub("<registry>", " ".join(errors[:3] or lines[-1:]))))
