"""Formats that can grow: migrations, unknown keys, published schemas, and the release that people have pinned."""

import json
import shutil
import subprocess

import jsonschema
import pytest
from msgspec.structs import replace

from matrix.report.formats.schemas import json_schemas
from matrix.results.folder import ResultsFolder
from matrix.results.model import basis
from matrix.versions import Version
from tests.conftest import DATA, Cli, unpacked
from tests.helpers import HEALTH_PROBE, contents, publish_history
from tools.fake_results import store

SCHEMA_1 = DATA / "schema-1"


def schema(name):
    return json.loads(json_schemas()[f"{name}.json"])


def test_a_release_that_changes_nothing_adds_little_to_the_history(tmp_path):
    checkout = unpacked("1.1.0", tmp_path)
    folder = ResultsFolder(checkout / "site/data")
    matrix, surfaces = folder.matrix(), folder.surfaces()
    folder.write_surfaces(surfaces)

    def packed_bytes():
        git = ["git", "-C", folder.path, "-c", "user.name=A", "-c", "user.email=a@example.test"]
        for command in ("init -q", "add .", "commit -qm results", "repack -adq"):
            subprocess.run([*git, *command.split()], check=True)
        return sum(path.stat().st_size for path in folder.path.glob(".git/objects/pack/*.pack"))

    before, lines_before = packed_bytes(), set((folder.path / "index/surface.json").read_text().splitlines())
    newest, added = matrix.newest, Version.parse("0.178.0")
    release = matrix.releases[newest]
    cells = {name: replace(cell, basis=basis("another", name)) for name, cell in release.cells.items()}
    folder.write_release(replace(release, version=added.name, cells=cells))
    surfaces.record(added, surfaces.readings[newest], surfaces.items_of(newest))
    folder.write_surfaces(surfaces)
    assert len(set((folder.path / "index/surface.json").read_text().splitlines()) - lines_before) == 2
    assert packed_bytes() - before < 20_000


def grow(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("0.36.0.json", lambda release: release.update(gizmo=1)),
        ("0.36.0.json", lambda release: release["cells"]["exec-completes-a-turn"].update(gizmo=[])),
        ("index/probes.json", lambda index: index["probes"][0].update(gizmo="x")),
        ("index/probes.json", lambda index: index["probes"].append(index["probes"][0] | {"id": "a", "kind": "gizmo"})),
        ("index/surface.json", lambda index: index["items"]["command:exec"][0][2].update(gizmo=True)),
        ("index/surface.json", lambda index: index["items"].update({"gizmo:x": [["0.59.0", "0.59.0", {}]]})),
    ],
)
def test_what_is_unknown_is_ignored_by_readers_and_refused_by_writers(cli, name, change):
    grown = shutil.copytree(SCHEMA_1, cli.folder / "grown")
    grow(grown / name, change)
    before = contents(grown)
    for command in (["show"], ["diff", "0.36.0", "0.59.0"], ["check", "--uses=command:exec"]):
        assert cli.json(*command, "--results=grown") == cli.json(*command, "--results", SCHEMA_1)
    cli("site", "--results=grown")
    for command in (["sweep", "--results=grown"], ["merge", "grown", "--results=other"]):
        assert "'gizmo', which this codex-matrix does not know" in cli(*command, status=3).stderr
    assert contents(grown) == before


def test_an_older_command_is_told_to_upgrade_by_a_site_of_today(cli, serve, tmp_path):
    cli("site", "--results", SCHEMA_1)
    url = serve(cli.folder / "_site")
    pinned = Cli(unpacked("1.1.0", tmp_path))  # `python -m matrix` finds the package in its own folder first
    assert "Upgrade codex-matrix" in pinned("diff", "0.36.0", "0.59.0", "--results", url, status=3).stderr
    for command in (["show", "--version=all"], ["diff", "0.36.0", "0.59.0"], ["check", "--uses=command:exec"]):
        assert cli.json(*command, "--results", url) == cli.json(*command, "--results", SCHEMA_1)


@pytest.mark.long
def test_the_first_releases_probes_run_unchanged(cli, tmp_path):
    checkout = unpacked("1.0.0", tmp_path)
    rows = cli.results("--version=0.98.0", "--probes", checkout / "probes")
    stored = json.loads((checkout / "site/data/0.98.0.json").read_text())
    assert {name: row["status"] for name, row in rows.items()} == {
        name: cell["status"] for name, cell in stored["cells"].items()
    }


def test_stored_files_follow_their_schemas(tmp_path, frozen):
    store(ResultsFolder(frozen).matrix(), tmp_path)
    ResultsFolder(tmp_path).write_surfaces(ResultsFolder(SCHEMA_1).surfaces())
    for path in [*sorted(tmp_path.glob("*.json"))[::25], *tmp_path.glob("index/*")]:
        jsonschema.validate(
            json.loads(path.read_text()), schema(path.stem if path.parent.name == "index" else "release")
        )


def test_every_answer_follows_its_schema(cli, registry):
    publish_history(registry, "good bad")
    own = ["--probes", cli.write("test_health.py", HEALTH_PROBE)]
    stored = ["--results=results"]
    two = HEALTH_PROBE + HEALTH_PROBE.replace("test_health", "test_again")
    answers = {
        "plan": json.loads(cli("plan", *own, *stored).stdout),
        "sweep-dry-run": cli.json("sweep", "--dry-run", *own, *stored),
        "sweep": cli.json("sweep", *own, *stored),
        "probe": cli.json("probe", *own),
        "probes": cli.json("probes", *own),
        "bisect": cli.json("bisect", *own, "--version=all"),
        "bisect-several": cli.json("bisect", "--probes", cli.write("test_two.py", two), "--version=all"),
        "verify": cli.json("verify", *own, *stored),
        "show": cli.json("show", *stored),
        "diff": cli.json("diff", "0.1", "0.2", *stored),
        "check": cli.json("check", "--probe=health", *stored),
        "releases": cli.json("releases"),
        "cache": cli.json("cache"),
    }
    # test_config and test_impact have real releases for those.
    covered = {f"answers/{name}.json" for name in (*answers, "config", "impact")}
    assert covered == {name for name in json_schemas() if "answers/" in name}
    for name, answer in answers.items():
        jsonschema.validate(answer, schema(f"answers/{name}"))
    cli("site", *stored)
    for name, path in {
        "matrix": "matrix",
        "caniuse": "caniuse",
        "probe": "probes/health",
        "version": "versions/0.1.0",
    }.items():
        jsonschema.validate(json.loads((cli.folder / f"_site/api/v1/{path}.json").read_text()), schema(f"site/{name}"))
