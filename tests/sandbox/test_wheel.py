import json
import subprocess
import sys

import pytest

from matrix.results.folder import ResultsFolder
from tests.conftest import ROOT
from tests.helpers import contents
from tools.fake_results import matrix_of, store


@pytest.mark.long
def test_the_wheel_works_from_any_folder_and_never_writes_into_itself(cli):
    def run(*command, status=0):
        done = subprocess.run(command, cwd=cli.folder, env=cli.env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr * bool(status)

    uv = (sys.executable, "-m", "uv")
    run(*uv, "build", "--out-dir=dist", ROOT)  # by way of the sdist, so that both are whole
    run(*uv, "venv", "--python", sys.executable, "venv")
    run(*uv, "pip", "install", "--python=venv/bin/python", *cli.folder.glob("dist/*.whl"))
    (packages,) = cli.folder.glob("venv/lib/*/site-packages")
    assert not any((packages / name).exists() for name in ("probes", "site", "tools", "tests"))
    data = contents(packages / "matrix/site/data")
    stored = ResultsFolder(ROOT / "site/data").matrix()
    assert stored.overtaken
    assert ResultsFolder(packages / "matrix/site/data").matrix().releases == stored.without(stored.overtaken).releases
    assert not any(alpha.name.encode() in data["index/surface.json"] for alpha in stored.overtaken)

    command = "venv/bin/codex-matrix"
    answer = json.loads(run(command, "probe", "--version=0.36.0", "--probe=exec-completes-a-turn", "--json=-"))
    assert answer["results"][0]["status"] == "pass"
    assert "0.146.1" in run(command, "check", "--uses=flag:exec --full-auto")
    run(command, "site", "--results", store(matrix_of({"p": "pf"}), cli.folder / "results"))
    assert (cli.folder / "_site/probes/p/index.html").is_file()
    assert "never writes into itself" in run(command, "sweep", status=2)
    assert contents(packages / "matrix/site/data") == data
