"""Formats that can grow: migrations, unknown keys, published schemas, and the release that people have pinned."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from matrix.report.formats.schemas import json_schemas
from matrix.results.codec import encode, encode_surface
from matrix.results.folder import ResultsFolder
from tests.conftest import ROOT, Cli, unpacked
from tests.helpers import HEALTH_PROBE, contents, publish_history
from tools.fake_results import store

SCHEMA_1 = Path(__file__).parent / "data/schema-1"
FIRST_RELEASE = "5f35b3b"


def schema(name):
    return json.loads(json_schemas()[f"{name}.json"])


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """A checkout of the commit that was released first."""
    return unpacked(FIRST_RELEASE, tmp_path_factory.mktemp("first-release"), "matrix", "probes")


def test_results_of_schema_1_open_whole(tmp_path):
    """Migrated, written as schema 2, read again and written as schema 1, they are the same bytes."""
    old, new = ResultsFolder(SCHEMA_1, strict=True), ResultsFolder(tmp_path, strict=True)
    store(old.matrix(), tmp_path)
    new.write_surfaces(old.surfaces())
    assert all(json.loads(content)["schema"] == 2 for content in contents(tmp_path).values())
    matrix = new.matrix()
    back = {
        f"{version}.json": encode(schema_1.release_document(release)) for version, release in matrix.releases.items()
    }
    back["index/probes.json"] = encode(schema_1.catalogue_document(matrix.catalogue_file()))
    back["index/releases.json"] = encode(schema_1.known_document(matrix.known_file()))
    back["index/surface.json"] = encode_surface(schema_1.surface_document(new.surfaces().as_file()))
    assert back == contents(SCHEMA_1)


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


def with_the_keys_of(old, new):
    """An answer may gain keys, at any depth."""
    if isinstance(old, dict):
        return {key: with_the_keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [with_the_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_the_first_release_reads_a_site_of_today(cli, registry, serve, first_release):
    publish_history(registry, "good bad broken")
    shutil.copytree(SCHEMA_1, cli.folder / "results")
    sweep = ["sweep", "--results=results", "--probes", cli.write("test_health.py", HEALTH_PROBE)]
    cli(*sweep, status=3)
    registry.publish_script("0.1.0", "echo bad")
    cli(*sweep, status=3)
    cli("site", "--results=results")
    url = serve(cli.folder / "_site")
    pinned = Cli(first_release)  # `python -m matrix` finds the package in its own folder first
    assert "has schema 2" in pinned("show", "--results", cli.folder / "results", status=3).stderr
    for command in (["show", "--version=all"], ["diff", "0.36.0", "0.59.0"], ["check", "--uses=command:exec"]):
        today = cli.json(*command, "--results=results")
        then = pinned.json(*command, "--results", url)
        assert with_the_keys_of(then, today) == then
        assert cli.json(*command, "--results", url) == today

    api = cli.folder / "_site/api/v1"
    bundle = json.loads((api / "results.json").read_text())
    documents = {"probes": bundle["catalogue"], "releases": bundle["known"], "release": bundle["releases"][0]}
    for name, document in (documents | {"surface": json.loads((api / "surface.json").read_text())}).items():
        jsonschema.validate(document, json.loads((api / f"schema/{name}.json").read_text()))


def test_the_first_releases_probes_run_unchanged(cli, first_release):
    rows = cli.results("--version=0.98.0", "--probes", first_release / "probes")
    stored = json.loads(subprocess.check_output(["git", "show", f"{FIRST_RELEASE}:site/data/0.98.0.json"], cwd=ROOT))
    assert {name: row["status"] for name, row in rows.items()} == {
        name: cell["status"] for name, cell in stored["cells"].items()
    }


def test_the_published_schemas_are_current():
    assert contents(ROOT / "docs/schema") == json_schemas(), "run ./nox -s schemas"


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
    answers = {
        "plan": json.loads(cli("plan", *own, *stored).stdout),
        "sweep-dry-run": cli.json("sweep", "--dry-run", *own, *stored),
        "sweep": cli.json("sweep", *own, *stored),
        "probe": cli.json("probe", *own),
        "probes": cli.json("probes", *own),
        "bisect": cli.json("bisect", *own, "--version=all"),
        "verify": cli.json("verify", *own, *stored),
        "show": cli.json("show", *stored),
        "diff": cli.json("diff", "0.1", "0.2", *stored),
        "check": cli.json("check", "--probe=health", *stored),
        "releases": cli.json("releases"),
        "cache": cli.json("cache"),
    }
    covered = {f"answers/{name}.json" for name in (*answers, "config")}  # test_config has a real release for that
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
