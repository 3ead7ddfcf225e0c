"""Reading, storing and comparing what releases offer."""

import re
from pathlib import Path

import msgspec
import pytest

from matrix.facts.kinds import DECLARED_KINDS, LISTED_KINDS
from matrix.harness.readers import Reader, all_readers
from matrix.harness.scenarios import all_scenarios
from matrix.harness.tasks import ReadingTask
from matrix.releases.registry import Release
from matrix.releases.supply import Build, Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import ResultsFolder
from matrix.results.items import Reading
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.update import MAX_ATTEMPTS
from matrix.results.writer import ResultsWriter
from matrix.runs.engine.jobs import Options, TaskJob
from matrix.runs.engine.launch import launch
from matrix.runs.engine.runner import Runner
from matrix.runs.sweep.run import Sweep
from matrix.runs.sweep.work import plan
from tests.unit.test_surface import V1


def read(binary, spellings=()):
    """What the readers of declarations find, together."""
    readers = all_readers().keys() - all_scenarios().keys()
    jobs = [TaskJob(ReadingTask(reader, tuple(spellings)), Build("x", *binary)) for reader in readers]
    results = [outcome.result for _, outcome in launch(jobs, Options())]
    return {item: msgspec.to_builtins(facts) for result in results for item, facts in result.items.items()}


def real(cli, version):
    root, _, rest = cli("fetch", version).stdout.strip().partition(f"/{version}/")
    return Path(root, version), rest


@pytest.mark.long
def test_a_real_release_tells_hidden_from_removed(cli):
    tried = ["flag:--full-auto", "flag:exec --full-auto", "flag:login --api-key", "command:proto", "command:execpolicy"]
    items = read(real(cli, "0.128.0"), tried)
    assert [next(iter(items[name])) for name in tried] == ["rejected", "hidden", "rejected", "rejected", "hidden"]
    assert items["method:thread/resume"] == items["notification:turn/completed"] == items["tool:exec_command"] == {}
    assert items["field:thread/resume threadId"] == {"required": True}
    assert items["field:thread/start dynamicTools"] == {"experimental": True}
    assert "workspace-write" in items["field:thread/start sandbox"]["values"]
    assert items["feature:shell_snapshot"] == {"stage": "stable", "default": True}
    assert any(name.startswith("file:vendor/") and name.endswith("/codex/codex") for name in items)


def test_a_setting_that_loads_is_not_refused_because_the_server_cannot_report_it(cli):
    task = ReadingTask("config", ("setting:tools = []", "setting:tools = 1"))
    ((_, outcome),) = launch([TaskJob(task, Build("x", *real(cli, "0.74.0")))], Options())
    assert [outcome.result.items[line].values for line in task.spellings] == [("accepted",), ("refused",)]


def test_a_key_has_the_same_types_whether_or_not_it_is_new(cli):
    build, keys = Build("x", *real(cli, "0.101.0")), ("config:tui",)
    ((_, first),) = launch([TaskJob(ReadingTask("config", keys), build)], Options())
    ((_, again),) = launch([TaskJob(ReadingTask("config", keys, former=keys), build)], Options())
    assert first.result.items["config:tui"].types == ("table",)
    assert first.result.items == again.result.items


@pytest.mark.long
def test_a_surface_that_cannot_be_read_is_unknown_and_is_given_up_on(cli, registry, monkeypatch):
    registry.publish_script("0.1.0", "true")
    monkeypatch.setattr("os.environ", cli.env)
    writer = ResultsWriter(ResultsFolder(cli.folder / "results"))
    with Runner(Supply(Progress(plain=True)), Options()) as runner:
        releases = runner.supply.registry.listing.releases
        for _ in range(MAX_ATTEMPTS):
            sweep = Sweep(runner, writer, releases)
            sweep.run(plan(writer.matrix, writer.surfaces, releases.values(), []))
            assert "surface (tools)" in " ".join(sweep.tally.faults)
    assert ResultsFolder(cli.folder / "results").surfaces().unknown(V1) >= set(LISTED_KINDS) - {"file"}
    assert plan(writer.matrix, writer.surfaces, releases.values(), []) == []


def test_the_published_diff_in_each_format(cli, frozen):
    stored = f"--results={frozen}"
    answer = cli.json("diff", "0.146.1", "0.147.0", stored)
    assert "exec-accepts-full-auto" in [entry["name"] for entry in answer["breaks"]]
    assert "flag:exec --full-auto" in [
        fact["item"] for change in answer["changes"] for fact in change["facts"] if fact["change"] == "removed"
    ]
    markdown = cli("diff", "0.146.1", "0.147.0", stored, "--markdown").stdout
    assert re.search(r"### Headlines.*no longer take `--full-auto`.*### Also risky.*<details>", markdown, re.DOTALL)
    shown = " ".join(cli("diff", "0.125", "0.128", stored).stdout.split())
    assert re.search(r"Headlines.*`codex`.* no longer takes? `--full-auto`.*Also risky", shown)


def test_each_kind_has_exactly_one_reader():
    assert sorted(kind for reader in all_readers().values() for kind in reader.kinds) == sorted(
        [*DECLARED_KINDS, *(f"@{scenario}" for scenario in all_scenarios())]
    )


def test_only_a_reader_that_is_new_or_revised_is_due(monkeypatch):
    surfaces, readers = Surfaces(), dict(all_readers())
    readings = {
        name: Reading(kinds=reader.kinds, basis=reader.basis("h"), revision=str(reader.revision))
        for name, reader in readers.items()
    }
    del readings["files"]
    readings["features"] = Reading(kinds=("feature",), basis=readings["features"].basis)  # as schema 2 stored it
    surfaces.record(V1, readings, {})
    readers["tools"] = Reader(("tool",), "another", print)
    monkeypatch.setattr("matrix.runs.sweep.work.all_readers", lambda: readers)
    assert plan(Matrix(), surfaces, [Release(V1, None, integrity="h")], [])[0].readers == ["features", "files", "tools"]
