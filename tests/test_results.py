"""Stored formats, merging and history."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from matrix import paths
from matrix.analysis.history import histories
from matrix.report.site.api import FORMATS, json_schema
from matrix.results.folder import ResultsFolder
from matrix.results.merge import MAX_ATTEMPTS, needs_run, overlay, overlay_cell
from matrix.results.model import Cell, Status
from tests.helpers import contents
from tools.fake_results import matrix_of, store

SCHEMA_1 = Path(__file__).parent / "data/schema-1"
cells = st.builds(Cell, status=st.sampled_from(Status), basis=st.sampled_from("ab"), message=st.sampled_from("xy"))


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ("ppff", ["broke in 0.3.0"]),
        ("pfpf", ["broke in 0.2.0", "fixed in 0.3.0", "broke again in 0.4.0"]),
        ("uuff", ["broken since introduced in 0.3.0"]),
        ("upu", ["introduced in 0.2.0", "removed in 0.3.0"]),
        ("pek-f", ["broke between 0.1.0 and 0.5.0"]),
        ("pep", []),
        ("PFp", ["broke in 0.2.0"]),
    ],
)
def test_history(row, told):
    assert [f"{change.turn} {change.when}" for change in histories(matrix_of({"p": row}))["p"].changes] == told


def test_a_skipped_number_is_a_gap():
    matrix = matrix_of({"p": "p-f"})
    del matrix.dates[list(matrix.dates)[1]]
    assert histories(matrix)["p"].changes[0].when == "between 0.1.0 and 0.3.0"


@given(st.text("pfuke-", min_size=1, max_size=30))
def test_a_history_accounts_for_every_verdict_and_claims_no_other(row):
    matrix = matrix_of({"p": row})
    history = histories(matrix)["p"]
    verdicts = [(version, span.status) for span in history.spans for version in span.versions]
    assert verdicts == [
        (version, matrix.verdict(version, "p")) for version in matrix.stable if matrix.verdict(version, "p")
    ]
    for change in history.changes:
        assert matrix.verdict(change.before, "p") != matrix.verdict(change.after, "p")
        assert change.exact == (change.after.core[1] - change.before.core[1] == 1)
    if "f" in row:
        assert matrix.select_versions([history.range(Status.FAIL)]) == history.versions(Status.FAIL)


@given(st.lists(cells, min_size=1, max_size=8))
def test_an_error_never_replaces_an_answer(measurements):
    stored = None
    for new in measurements:
        merged = overlay_cell(stored, new)
        if stored and stored.status is not Status.ERROR and new.status is Status.ERROR:
            assert replace(merged, retry=None) == replace(stored, retry=None)
        if new.status is not Status.ERROR:
            assert not needs_run(merged, new.basis)
        stored = merged


@given(cells.filter(lambda cell: cell.status.is_verdict), st.sampled_from(Status))
def test_a_second_verdict_changes_nothing_or_makes_the_cell_flaky(cell, second):
    merged = overlay_cell(cell, replace(cell, status=second, evidence=["other noise"]))
    assert merged == cell if second in (cell.status, Status.ERROR) else merged.status is Status.FLAKY


@given(st.dictionaries(st.sampled_from("abcd"), cells), st.dictionaries(st.sampled_from("efgh"), cells))
def test_shards_merge_in_any_order_and_lose_nothing(ours, theirs):
    (release,) = matrix_of({"kept": "p"}).releases.values()
    one, other = replace(release, cells=ours), replace(release, cells=theirs)
    merged = overlay(overlay(release, one), other)
    assert merged == overlay(overlay(release, other), one)
    assert merged.cells.keys() == {"kept", *ours, *theirs}


def test_errors_are_given_up_on_until_something_changes():
    cell = None
    for _ in range(MAX_ATTEMPTS):
        assert needs_run(cell, "a")
        cell = overlay_cell(cell, Cell(status=Status.ERROR, basis="a"))
    assert not needs_run(cell, "a")
    assert needs_run(cell, "b")


def test_measuring_again_elsewhere_and_later_changes_nothing():
    (release,) = matrix_of({"p": "f"}).releases.values()
    again = replace(release, measured="2027-01-01", environment=replace(release.environment, kernel="9"))
    assert overlay(release, again) is release


def test_results_of_schema_1_open_whole(tmp_path):
    old, new = ResultsFolder(SCHEMA_1), ResultsFolder(tmp_path)
    store(old.matrix(), tmp_path)
    new.write_surfaces(old.surfaces())
    assert old.matrix().releases
    assert contents(tmp_path) == contents(SCHEMA_1)


@pytest.mark.parametrize("name", FORMATS)
def test_published_files_follow_the_published_schema(name):
    schema = json.loads((paths.PACKAGE.parent / f"docs/schema/{name}.json").read_text())
    assert schema == json.loads(json_schema(FORMATS[name])), "copy api/v1/schema/ of a rendered site to docs/schema/"
    files = sorted(paths.DATA.glob("*.json"))[::25] if name == "release" else [paths.DATA / f"index/{name}.json"]
    for path in files:
        jsonschema.validate(json.loads(path.read_text()), schema)


def test_published_data_is_small_and_names_no_host_path():
    data = contents(paths.DATA)
    assert sum(map(len, data.values())) < 10_000_000
    assert not [name for name, content in data.items() if b"/root/" in content or b"/opt/codex-matrix" in content]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: text[:100], "is damaged"),
        (lambda text: text.replace('"pass"', '"great"'), "is damaged"),
        (lambda text: text.replace('"0.1.0"', '"../x"'), "is damaged"),
        (lambda text: text.replace('"2026-01-02"', '"2026-13-45"'), "is damaged"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "has schema 2"),
    ],
)
def test_an_unreadable_file_is_refused_by_name_and_left_alone(cli, registry, change, said):
    registry.publish_script("0.1.0", "true")
    results = store(matrix_of({"p": "pp"}), cli.folder / "results")
    shutil.copytree(results, cli.folder / "shard")
    (results / "0.1.0.json").write_text(change((results / "0.1.0.json").read_text()))
    before = contents(results)
    for command in (["show"], ["sweep"], ["merge", "shard"], ["site"]):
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
