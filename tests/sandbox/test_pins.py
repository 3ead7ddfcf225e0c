"""`pinned`. The locks in data/projects were written by the real package managers, and then stripped of addresses."""

import shutil

from tests.unit.test_pins import PROJECTS, asking, project


def test_pinned_works_wherever_a_version_does(cli, frozen):
    stored = f"--results={frozen}"
    project(cli.folder, {"package.json": asking("0.146.1")})
    assert cli.json("diff", "pinned", "0.147", stored)["from"] == "0.146.1"
    assert {row["version"] for row in cli.json("show", "--version=pinned..0.147", stored)["results"]} == {
        "0.146.1",
        "0.147.0",
    }
    shutil.copytree(PROJECTS / "npm-3", cli.folder, dirs_exist_ok=True)
    gate = cli.json("check", "--uses=flag:exec --full-auto", "--version=pinned", stored, status=1)["gate"]
    assert [(release["version"], release["ok"]) for release in gate] == [("0.146.1", True), ("0.158.0", False)]
    assert "several" in cli("show", "--version=pinned..latest", status=2).stderr
