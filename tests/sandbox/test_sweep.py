import json
import os
import shutil

import pytest

from matrix.releases.layout import Platform
from matrix.results.folder import ResultsFolder
from matrix.results.update import MAX_ATTEMPTS
from tests.helpers import HEALTH_PROBE, contents, mounting, publish_history, until
from tools.fake_registry import tarball
from tools.fake_results import random_matrix, store

OWN = ["--probes", "probes", "--results", "results"]
# It misbehaves only in a run that has no `steady` cell, which is how a confirmation differs from a first run.
FICKLE = """
    from matrix.harness.plugin.attempt import PLAN

    def test_steady(codex):
        codex.run()

    def test_fickle(codex, request):
        confirming = all(planned.task.function == "test_fickle" for planned in request.config.stash[PLAN].tasks)
        said = codex.run().stdout.strip()
        assert said == "good" or (said == "fickle" and confirming)
"""


@pytest.fixture(autouse=True)
def probes(cli):
    cli.write("probes/test_health.py", HEALTH_PROBE)


def states(cli, probe="health", folder="results"):
    matrix = ResultsFolder(cli.folder / folder).matrix()
    return " ".join(matrix.state(version, probe) + "*" * matrix.is_stale(version, probe) for version in matrix.dates)


def due(cli, *arguments):
    return [release["version"] for release in cli.json("sweep", *OWN, "--dry-run", *arguments)["releases"]]


def test_only_what_is_missing_or_stale_runs(cli, registry):
    publish_history(registry, "old good bad")
    for alpha in ("0.2.0-alpha.1", "0.4.0-alpha.1"):
        registry.publish_script(alpha, "echo good")
    assert due(cli) == ["0.4.0-alpha.1", "0.3.0", "0.2.0", "0.1.0"]
    assert not (cli.folder / "results").exists()
    assert not registry.downloads()

    cli("sweep", *OWN, "--summary", "summary.md")
    assert states(cli) == "unsupported pass fail pass"
    assert "| `health` | broke | in 0.3.0 |" in (cli.folder / "summary.md").read_text()

    before = contents(cli.folder / "results")
    assert cli.json("sweep", *OWN, "--force")["cells"] == 4
    assert contents(cli.folder / "results") == before
    cli("cache", "clear")
    registry.requests.clear()
    cli.write("probes/test_health.py", HEALTH_PROBE + "    # a comment")
    assert cli.json("sweep", *OWN)["cells"] == 0
    assert not registry.downloads()

    registry.publish_script("0.3.0", "echo bad # built again")
    assert due(cli) == ["0.3.0"]
    cli.write("probes/test_health.py", HEALTH_PROBE.replace("unwell", "ill"))
    cli("sweep", *OWN, "--version", "0.2.0")
    assert states(cli) == "unsupported* pass fail* pass*"


def test_a_changed_probe_that_is_left_out_keeps_its_results_and_stays_due(cli, registry):
    publish_history(registry, "good bad")
    cli("sweep", *OWN)
    cli.write("probes/test_health.py", HEALTH_PROBE.replace("unwell", "ill"))
    cli.write("probes/test_other.py", HEALTH_PROBE.replace("test_health", "test_other"))
    cli("sweep", *OWN, "--probe", "other")
    assert states(cli) == states(cli, "other") == "pass fail"
    assert due(cli) == ["0.2.0", "0.1.0"]


def test_results_outlive_the_registrys_copy(cli, registry):
    publish_history(registry, "good bad")
    cli("sweep", *OWN)
    del registry.document["versions"]["0.1.0"]
    registry.document["versions"]["0.2.0"]["optionalDependencies"] = {"@openai/codex-win32-x64": "npm:x@0"}
    registry.publish_script("0.3.0", "echo good")
    cli("sweep", *OWN)
    assert states(cli) == "pass fail pass"


def test_an_error_keeps_the_old_verdict_and_is_not_retried_for_ever(cli, registry):
    publish_history(registry, "bad")
    cli("sweep", *OWN)
    registry.publish_script("0.1.0", "echo broken")
    for _ in range(MAX_ATTEMPTS):
        assert "control failed" in cli("sweep", *OWN, status=3).stderr
        assert states(cli) == "fail*"
    assert cli.json("sweep", *OWN)["cells"] == 0


@pytest.mark.parametrize("first", ["0.1.0", "0.2.0"])
def test_both_sides_of_a_change_run_again(cli, registry, first):
    publish_history(registry, "good fickle")
    cli.write("probes/test_health.py", FICKLE)
    cli("sweep", *OWN, "--version", first)
    assert "flaky" not in states(cli, "fickle")
    cli("sweep", *OWN)
    assert states(cli, "fickle") == "pass flaky"


def test_a_shard_confirms_its_edge_without_knowing_the_neighbour(cli, registry):
    publish_history(registry, "good fickle")
    cli.write(
        "probes/test_health.py", FICKLE.replace("codex.run()\n", "raise RuntimeError\n")
    )  # errors are not repeated
    cli("sweep", *OWN, "--version=0.2.0", "--shard-out=shard", status=3)
    assert not (cli.folder / "results").exists()
    assert states(cli, "fickle", "shard") == "not run flaky"


def test_a_workaround_is_stored_only_as_it_was_measured(cli, registry):
    publish_history(registry, "bad mendable")
    source = """
        from matrix import probe

        @probe(workaround="Mend it.")
        def test_health(codex, workaround):
            assert workaround and "mendable" in codex.run().stdout
    """
    cli.write("probes/test_health.py", source)
    cli("sweep", *OWN)
    rows = cli.json("show", "--results=results", "--version=all")["results"]
    assert [row["workaround"] for row in rows] == [None, "Mend it."]


def test_one_bad_release_does_not_stop_the_rest(cli, registry):
    publish_history(registry, "good good good good")
    registry.files[registry.publish_script("0.3.0", "true")] = tarball({"package/another": b""})
    registry.publish("0.2.0", tarball({"package/bin/codex.js": b""}))
    assert "0.3.0" in cli("sweep", *OWN, status=3).stderr
    assert states(cli) == "pass unavailable not run pass"
    assert due(cli) == ["0.3.0"]


def test_the_budget_stops_after_the_release_in_progress(cli, registry):
    publish_history(registry, "good good good")
    assert not cli.json("sweep", *OWN, "--budget=0.001")["complete"]
    assert states(cli) == "not run not run pass"


def test_a_killed_sweep_resumes_where_it_was(cli, registry):
    publish_history(registry, "good good good")
    registry.faults[registry.publish_script("0.1.0", "echo good")].append(lambda _: registry.closing.wait())
    with cli.start("sweep", *OWN) as process:
        until((cli.folder / "results/0.2.0.json").exists)
        process.kill()
    assert states(cli) == "not run pass pass"
    assert cli.json("sweep", *OWN)["cells"] == 1


def test_two_sweeps_take_turns(cli, registry):
    publish_history(registry, "good bad good")
    with cli.start("sweep", *OWN, "--json") as one, cli.start("sweep", *OWN, "--json") as other:
        assert sorted(json.loads(process.communicate()[0])["cells"] for process in (one, other)) == [0, 3]
    assert states(cli) == "pass fail pass"


def test_a_sweep_evicts_as_it_goes(cli, registry):
    shelf = cli.folder / "cache/releases" / Platform.here().name
    held = []

    def count(handler):
        held.append(len(list(shelf.glob("0.*"))))
        handler.answer(200, handler.body)

    for minor in range(1, 17):
        registry.faults[registry.publish_script(f"0.{minor}.0", "echo good " + "#" * 900)].append(count)
    cli.env["CODEX_MATRIX_CACHE_LIMIT"] = "1kB"
    cli("sweep", *OWN)
    assert len(held) == 16
    assert 1 < max(held) <= 9


def test_own_probes_never_go_into_the_published_results(cli, registry):
    assert "--results" in cli("sweep", "--probes", "probes", status=2).stderr


def test_a_damaged_shard_is_named_and_the_rest_is_merged(cli):
    shard = store(random_matrix(3, 2), cli.folder / "shards/one")
    (shard / "0.2.0.json").write_text("{")
    os.mkfifo(shard / "0.9.0.json")
    said = cli("merge", "shards", "--results=results", status=3).stderr
    assert "0.2.0.json is damaged" in said
    assert "0.9.0.json is damaged" in said
    assert [path.stem for path in ResultsFolder(cli.folder / "results").release_files()] == ["0.1.0", "0.3.0"]


def test_a_killed_merge_loses_nothing(cli):
    shard = store(random_matrix(300, 30), cli.folder / "shard")
    results = store(random_matrix(1, 1), cli.folder / "results")
    expected = shutil.copytree(results, cli.folder / "expected")
    cli("merge", shard, "--results", expected)
    with cli.start("merge", shard, "--results", results) as process:
        until((results / "0.110.0.json").exists)
        process.kill()
    cli("show", "--results", results)
    cli("merge", shard, "--results", results)
    assert contents(results) == contents(expected)


def test_a_full_disk_under_the_results(cli):
    shard = store(random_matrix(50, 30), cli.folder / "shard")
    cli.prefix = mounting("--size", 200_000, "--tmpfs", cli.folder / "results")
    assert (
        "No space left on device. What was stored before" in cli("merge", shard, "--results=results", status=3).stderr
    )


def test_enough_agreeing_runs_clear_a_flaky_cell(cli, registry):
    publish_history(registry, "good")
    cli("sweep", *OWN)
    path = cli.folder / "results/0.1.0.json"
    path.write_text(path.read_text().replace('"pass"', '"flaky"'))
    assert due(cli) == []
    cli("sweep", *OWN, "--force")
    assert states(cli) == "pass"


def test_an_edited_probe_is_not_compared_with_its_old_results(cli, registry):
    publish_history(registry, "good good")
    cli("sweep", *OWN)
    for version, wanted in (("0.2.0", "bad"), ("0.1.0", "good "), ("0.9.0", "new")):
        cli.write("probes/test_health.py", HEALTH_PROBE.replace('== "good"', f'== "{wanted}".strip()'))
        registry.publish_script("0.9.0", "echo good")
        cli("sweep", *OWN, "--version", version)
        answer = cli.json("diff", "--results=results", "0.1.0", "0.2.0")
        assert (answer["breaks"], len(answer["not_compared"])) == ([], 1)
    assert states(cli) == "pass* fail* fail"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo 'thread main panicked' >&2; exit 101", "panicked"),
        ('[ "$1" = --version ] || kill -ILL $$', "died of SIGILL"),
    ],
)
def test_a_release_that_does_not_start_is_the_headline(cli, registry, script, said):
    publish_history(registry, "good")
    registry.publish_script("0.2.0", script)
    assert "0.2.0 does not start" in cli("sweep", *OWN, "--summary=summary.md").stdout
    assert (cli.folder / "summary.md").read_text().startswith("## Codex 0.2.0 does not start")
    assert said in cli("diff", "--results=results", "0.1", "0.2").stdout
    assert "does not start" in cli("check", "--results=results", "--probe=health", "--version=0.2.0", status=1).stdout
    cli("site", "--results=results")
    for page in ("index.html", "feed.xml", "badge.svg", "versions/0.2.0/index.html"):
        assert "does not start" in (cli.folder / "_site" / page).read_text(), page

    registry.publish_script("0.3.0", "echo bad")
    assert "between 0.1.0 and 0.3.0" in cli("sweep", *OWN).stdout
    cli("site", "--results=results")
    assert '1 breaking</span>  <span class="muted">since 0.1.0' in (cli.folder / "_site/index.html").read_text()


def test_an_error_that_is_expected_is_stored_and_is_no_fault(cli, registry):
    publish_history(registry, "odd odd")
    options = [
        "--probes",
        cli.write("test_health.py", HEALTH_PROBE),
        "--results=results",
        "--expect-errors-before=0.2.0",
    ]
    assert [fault.split()[0] for fault in cli.json("sweep", *options, status=3)["faults"]] == ["0.2.0"]
    assert [row["status"] for row in cli.json("show", "--version=all", "--results=results")["results"]] == ["error"] * 2


def test_a_past_alpha_is_read_only_when_it_is_asked_for(cli, registry):
    publish_history(registry, "good good")
    registry.publish_script("0.2.0-alpha.1", "echo bad")
    cli("sweep", *OWN, "--version=all")
    alpha = cli.folder / "results/0.2.0-alpha.1.json"
    assert due(cli, "--version=all") == []
    alpha.write_text(alpha.read_text()[:-20])
    assert due(cli) == []
    assert "alpha.1.json is damaged" in cli("sweep", *OWN, "--version=all", status=3).stderr


def test_what_only_a_past_alpha_holds_survives_sweeps_and_merges(cli, registry):
    publish_history(registry, "good good")
    registry.publish_script("0.2.0-alpha.1", "echo bad")
    extra = cli.write("probes/test_extra.py", "def test_extra(codex):\n    codex.run()\n")
    cli("sweep", *OWN, "--version=0.2.0-alpha.1", "--probe=extra")
    extra.unlink()
    cli("sweep", *OWN)
    cli("sweep", *OWN, "--version=0.2.0-alpha.1", "--shard-out=shard")
    cli("merge", "shard", "--results=results")
    assert (states(cli), states(cli, "extra")) == ("pass fail pass", "not run pass not run")
    assert ResultsFolder(cli.folder / "results").matrix().probes["extra"].retired
