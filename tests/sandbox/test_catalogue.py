"""The catalogue on real releases and on stand-ins, and the rules for its metadata."""

import pytest

from matrix import paths
from matrix.catalogue import load_catalogue
from matrix.results.folder import ResultsFolder
from matrix.versions import Version
from tests.conftest import DATA
from tests.unit.test_catalogue import SOUND

CATALOGUE = load_catalogue()
WITHOUT_CLIENTS = [probe for probe in CATALOGUE if not probe.info.has_client]
MENDED = [line.split(maxsplit=2) for line in (DATA / "mended-cells.txt").read_text().splitlines()[1:]]


@pytest.mark.parametrize("version", ["0.39.0", "0.158.0"])
@pytest.mark.long
def test_a_real_release_gives_the_published_verdicts(cli, version):
    measured = {name: row["status"] for name, row in cli.results("--version", version).items()}
    assert len(measured) == len(WITHOUT_CLIENTS) >= 125
    published = ResultsFolder(paths.DATA).matrix()
    verdicts = {name: verdict for name in measured if (verdict := published.verdict(Version.parse(version), name))}
    assert len(verdicts) > len(measured) / 2
    if differing := [name for name in verdicts if measured[name] != verdicts[name]]:
        # Some bugs are races that a busy machine can hide, so a difference is confirmed, as a sweep does.
        again = cli.results("--version", version, "--probe", ",".join(differing))
        measured |= {name: row["status"] for name, row in again.items()}
    assert {name: measured[name] for name in verdicts} == verdicts


@pytest.mark.parametrize("version", sorted({version for _, version, _ in MENDED}))
@pytest.mark.long
def test_cells_that_were_wrong_stay_mended(cli, version):
    expected = {name: status for name, release, status in MENDED if release == version}
    rows = cli.results("--version", version, "--probe", ",".join(expected))
    assert {name: row["status"] for name, row in rows.items()} == expected


@pytest.mark.long
def test_a_mutation_of_each_area_fails_on_a_real_release(cli):
    """`nox -s verify` runs them all."""
    mutated = (probe for probe in WITHOUT_CLIENTS if probe.info.mutation and not probe.info.fails_on)
    guarded = list({probe.info.area: probe.id for probe in mutated}.values())
    rows = cli.json("verify", "--claims", "--probe", ",".join(guarded), status=(0, 1))["results"]
    assert [row["probe"] for row in rows if row["variant"] == "mutation" and row["status"] == "fail"] == guarded


@pytest.mark.parametrize(("script", "timeout"), [("exit 0", 30), ("kill -SEGV $$", 30), ("exec sleep 999", 1)])
@pytest.mark.long
def test_no_probe_has_a_verdict_on_a_codex_that_does_nothing(cli, script, timeout):
    rows = cli.results("--binary", cli.stand_in(script), "--timeout", timeout, status=3)
    assert len(rows) == len(WITHOUT_CLIENTS)
    assert {name: row["status"] for name, row in rows.items() if row["status"] != "error"} == {}


def test_verify_fails_when_a_claim_is_untrue(cli, registry):
    registry.publish_script("0.1.0", "true")
    assert "0 of 1 claim" in cli("verify", "--probes", cli.write("test_thing.py", SOUND), status=1).stdout


def test_verify_can_keep_to_changed_probes(cli, registry):
    registry.publish_script("0.1.0", "true")
    shared = ["--probes", cli.write("test_thing.py", SOUND), "--results", "results"]
    cli("sweep", *shared)
    assert cli.json("verify", "--changed", *shared)["results"] == []
    cli.write("test_thing.py", SOUND.replace("LIMIT = 1", "LIMIT = 2"))
    assert len(cli.json("verify", "--changed", *shared)["results"]) == 1


def test_probes_are_listed_with_their_metadata(cli):
    listed = cli.json("probes", "--probe", "daemon")["probes"]
    assert {probe["area"] for probe in listed} == {"daemon"}
    assert all(probe["behaviour"] and probe["kind"] for probe in listed)
