import ast
import functools
import http.server
import json
import os
import shutil
import subprocess
import sys
import tarfile
import textwrap
import threading
from pathlib import Path

import hypothesis
import pytest

from tools import fake_registry

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests/data"


def unpacked(name, folder):
    """A part of this repository as it once was. tests/data/released/README.md says which."""
    with tarfile.open(DATA / f"released/{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has no filters
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def frozen(tmp_path_factory):
    """Real results from a past commit. A sweep changes site/data, and must not change what a test expects."""
    return unpacked("frozen", tmp_path_factory.mktemp("frozen")) / "site/data"


class Cli:
    """Runs `codex-matrix` as a user would: in a process of its own, from a folder that is not the checkout."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name not in ("CI", "PYTHONPATH")}
        self.prefix = []

    def start(self, *arguments, **options):
        command = [*self.prefix, sys.executable, "-m", "matrix", *map(str, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **(streams | options))

    def __call__(self, *arguments, status=0, stdin=""):
        with self.start(*arguments, stdin=subprocess.PIPE) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=500)
            finally:
                process.kill()
        assert process.returncode in (status if isinstance(status, tuple) else [status]), stdout + stderr
        assert "Traceback (most recent" not in stderr or "--pdb" in arguments or "bisect" in arguments, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def json(self, command, *arguments, status=0):
        return json.loads(self(command, "--json", "-", *arguments, status=status).stdout)

    def results(self, *arguments, status=0):
        return {row["probe"]: row for row in self.json("probe", *arguments, status=status)["results"]}

    def write(self, name, text, *, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        path.chmod(0o755 if executable else 0o600)
        return path

    def trim(self, probes, scenarios=None):
        """Run a copy of the package from now on, with only these probes, and only these scenarios if any are named.

        `python -m matrix` finds the copy in its own folder first.
        """
        for name in ("matrix", "site"):
            shutil.copytree(ROOT / name, self.folder / name)
        for path in self.folder.glob("matrix/harness/scenarios/[a-z]*.py"):
            if scenarios is not None and path.stem not in scenarios:
                path.unlink()
        for path in ROOT.glob("probes/*/test_*.py"):
            module = ast.parse(path.read_text())
            tests = [node for node in module.body if getattr(node, "name", "").startswith("test_")]
            others = [node for node in tests if node.name.removeprefix("test_").replace("_", "-") not in probes]
            if others != tests:
                module.body = [node for node in module.body if node not in others]
                self.write(path.relative_to(ROOT), ast.unparse(module))

    def stand_in(self, script):
        return self.write("stand-in/codex", f"#!/bin/sh\n{textwrap.dedent(script)}\n", executable=True)


@pytest.fixture
def cli(tmp_path):
    # Every test of a command thereby covers paths with spaces and accents.
    folder = tmp_path / "dossier à moi"
    (folder / "tmp").mkdir(parents=True)
    cli = Cli(folder)
    cli.env["TMPDIR"] = str(folder / "tmp")
    return cli


@pytest.fixture
def registry(cli):
    """A registry of the test's own, with an empty cache and none of this machine's npm settings."""
    with fake_registry.serving() as server:
        cli.env = {
            name: value
            for name, value in cli.env.items()
            if not name.lower().startswith("npm_config_") and not name.lower().endswith("_proxy")
        }
        cli.env |= {
            "CODEX_MATRIX_CACHE": str(cli.folder / "cache"),
            "npm_config_registry": server.url,
            "npm_config_userconfig": str(cli.folder / "user.npmrc"),
            "npm_config_globalconfig": str(cli.folder / "global.npmrc"),
            "npm_config_fetch_retry_mintimeout": "1",
        }
        yield server


class FileServer:
    """Serves folders on loopback, and notes which paths were asked for."""

    def __init__(self):
        self.servers, self.requested = [], []

    def __call__(self, folder):
        requested = self.requested

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_request(self, *_):
                requested.append(self.path)

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.servers.append(server)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def serve():
    files = FileServer()
    yield files
    for server in files.servers:
        server.shutdown()
        server.server_close()
