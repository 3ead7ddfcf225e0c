"""History, and the commands that read results."""

import shutil

import pytest

from tests.helpers import contents
from tools.fake_results import matrix_of, store


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: text[:100], "is damaged"),
        (lambda text: text.replace('"pass"', '"great"'), "is damaged"),
        (lambda text: text.replace('"0.1.0"', '"../x"'), "is damaged"),
        (lambda text: text.replace('"2026-01-02"', '"2026-13-45"'), "is damaged"),
        (lambda text: text.replace('"schema": 2', '"schema": 9'), "has schema 9"),
        (lambda text: text.replace('"cells"', '"deep": ' + "[" * 100_000), "is damaged"),
    ],
)
def test_an_unreadable_file_is_refused_by_name_and_left_alone(cli, registry, change, said):
    registry.publish_script("0.1.0", "true")
    results = store(matrix_of({"p": "pp"}), cli.folder / "results")
    shutil.copytree(results, cli.folder / "shard")
    (results / "0.1.0.json").write_text(change((results / "0.1.0.json").read_text()))
    before = contents(results)
    for command in (["show", "--version=all"], ["sweep"], ["merge", "shard"], ["site"]):
        assert f"0.1.0.json {said}" in cli(*command, "--results", results, status=3).stderr
    assert contents(results) == before


def test_show_marks_stale_cells_and_says_how_old_the_results_are(cli):
    results = store(matrix_of({"p": "PPF-"}), cli.folder / "results")
    done = cli("show", "--results", results, "--probe", "p")
    assert "0.1.0 to 0.2.0" in done.stdout
    assert (
        "0.1.0 to"
        not in cli("show", "--results", store(matrix_of({"p": "pfp"}), results / "x"), "--version=0.1,0.3").stdout
    )
    assert "fail (stale)" in done.stdout
    assert "p: broke in 0.3.0" in done.stdout
    assert "Not run: 1 cell" in done.stderr
    assert "last measured on 2026-01-02" in done.stderr
    rows = cli.json("show", "--results", results, "--version", "0.2..0.3")["results"]
    assert [(row["version"], row["status"], row["stale"]) for row in rows] == [
        ("0.2.0", "pass", True),
        ("0.3.0", "fail", True),
    ]


@pytest.mark.parametrize("command", [["show"], ["diff", "0.36", "latest"], ["check", "--uses=command:exec"]])
def test_reading_needs_no_network_sandbox_or_unix(cli, command):
    banned = ["fcntl", "resource", "requests", "pytest", "isal", "matrix.sandbox", "matrix.releases"]
    cli.write("guard/sitecustomize.py", f"import sys\nsys.modules.update(dict.fromkeys({banned}))")
    cli.env["PYTHONPATH"] = str(cli.folder / "guard")
    assert "last measured" in cli(*command).stderr
