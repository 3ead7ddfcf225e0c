"""What keeps a full registry affordable: reading only what is asked for, and leaving past alphas out."""

import gzip
import json
import re
import shutil

import pytest

from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts, Reading
from matrix.results.surface import Surfaces
from tests.unit.test_size import COMING, PAST, ROWS, WITH_ALPHAS
from tools.fake_results import matrix_of, random_matrix, store


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (["show"], {"0.6.0"}),
        (["show", "--version=0.2"], {"0.2.0", "0.6.0"}),
        (["show", "--probe=two"], {"probes/two", "0.6.0"}),
        (["diff", "0.2", "0.3"], {"0.2.0", "0.3.0", "0.6.0", "index/surface"}),
        (["check", "--probe=one,three"], {"probes/one", "probes/three", "0.6.0"}),
    ],
)
def test_a_site_is_asked_only_for_what_the_question_needs(cli, serve, command, files):
    store(matrix_of(ROWS), cli.folder / "results")
    cli("site", "--results=results")
    assert cli.json(*command, "--results", serve(cli.folder / "_site")) == cli.json(*command, "--results=results")
    asked = {re.fullmatch(r"/api/v2/results/(.*)\.json\.gz", path)[1] for path in serve.requested}
    assert asked - {"index/contents", "index/probes", "index/releases"} == files


def test_many_probes_on_many_releases_take_one_request(cli, serve):
    store(random_matrix(35, 35), cli.folder / "results")
    cli("site", "--results=results")
    answers = [
        cli.json("check", "--probe=*", "--results", source, status=1)
        for source in (serve(cli.folder / "_site"), "results")
    ]
    assert answers[0] == answers[1]
    assert answers[0]["excluded"]
    assert [path for path in serve.requested if "/index/" not in path] == ["/api/v2/results/0.35.0.json.gz"]


def test_a_download_that_is_cut_short_or_unpacks_without_end_is_refused(cli, serve):
    store(matrix_of(ROWS), cli.folder / "results")
    cli("site", "--results=results")
    url, newest = serve(cli.folder / "_site"), cli.folder / "_site/api/v2/results/0.6.0.json.gz"
    newest.write_bytes(newest.read_bytes()[:-20])
    assert "Cannot read" in cli("show", "--results", url, status=3).stderr
    newest.write_bytes(gzip.compress(b" " * 1_000_000) * 201)
    assert "larger than 200 MB" in cli("show", "--results", url, status=3).stderr


def test_the_cells_of_other_releases_are_not_read(cli):
    results = store(matrix_of(ROWS), cli.folder / "results")
    whole = cli.json("diff", "0.4", "0.5", "--results=results")
    (results / "0.1.0.json").write_text((results / "0.1.0.json").read_text()[:-50])
    assert cli.json("diff", "0.4", "0.5", "--results=results") == whole
    assert "0.1.0.json is damaged" in cli("diff", "0.1", "0.5", "--results=results", status=3).stderr


@pytest.mark.long
def test_measuring_reads_no_more_than_the_question_needs(cli, frozen):
    results = shutil.copytree(frozen, cli.folder / "results")
    (results / "0.98.0.json").write_text((results / "0.98.0.json").read_text()[:-50])
    cli.trim(probes=["exec-completes-a-turn"], scenarios=[])
    assert cli.json("diff", "0.172.0", "0.177.3", "--measure", "--results=results")["changes"]


def test_files_that_another_tool_rewrote_give_the_same_answers(cli):
    results = store(matrix_of(ROWS), cli.folder / "results")
    commands = [["show", "--version=all"], ["check", "--probe=one"]]
    before = [cli.json(*command, "--results=results") for command in commands]
    for number, path in enumerate(sorted(results.glob("*.json"))):
        text = json.dumps(json.loads(path.read_text()), indent=4, sort_keys=number % 2)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert [cli.json(*command, "--results=results") for command in commands] == before


def test_past_alphas_are_shown_only_when_asked_for(cli):
    store(matrix_of(ROWS, names=WITH_ALPHAS), cli.folder / "results")

    def shown(*options):
        return [row["version"] for row in cli.json("show", "--probe=one", "--results=results", *options)["results"]]

    assert shown() == ["0.1.0", "0.2.0", "0.3.0", COMING]
    assert shown("--version=all") == WITH_ALPHAS
    assert cli.json("check", "--probe=one", "--version", PAST, "--results=results")["ok"]


def test_what_only_a_past_alpha_showed_is_not_missed_in_a_stable_release(cli):
    matrix, surfaces = matrix_of(ROWS, names=WITH_ALPHAS), Surfaces()
    for version in matrix.dates:
        items = {"event:done @exec": Facts()} | ({"event:done @project": Facts()} if version.name == PAST else {})
        surfaces.record(version, {"both": Reading(kinds=("@exec", "@project"), basis="b")}, items)
    ResultsFolder(store(matrix, cli.folder / "results")).write_surfaces(surfaces)
    assert cli.json("check", "--uses=event:done", "--results=results")["passing"] == ["0.1.0", "0.2.0", "0.3.0"]
