"""History, and the commands that read results."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrix import paths
from matrix.analysis.history import histories
from matrix.analysis.need_names import resolve_use
from matrix.results.folder import ResultsFolder
from matrix.results.model import Status
from tests.helpers import contents
from tools.fake_results import matrix_of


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


def test_published_data_names_no_host_path():
    data = contents(paths.DATA)
    assert data
    paths_of_ours = re.compile(rb"/root/|/opt/codex-matrix(?!/bin/bwrap)")  # that one is the same in every sandbox
    assert not [name for name, content in data.items() if paths_of_ours.search(content)]


def test_what_a_probe_is_about_is_in_the_published_results():
    stored = ResultsFolder(paths.DATA)
    about = (name for probe in stored.matrix().probes.values() for name in probe.about)
    names = [re.sub(r"^(feature:.*)=(true|false)$", r"\1", name) for name in about]
    assert names
    assert [resolve_use(name, stored.surfaces()) for name in names] == [[name] for name in names]
