"""One judge of needs, for `check`, `diff --needs` and the site, on real results."""

import itertools

import pytest

from matrix import paths
from matrix.analysis.changes.grading import Level
from matrix.analysis.comparison import Comparison
from matrix.analysis.judge import Judgement
from matrix.analysis.needs import Needs
from matrix.report.site.support import SupportTable
from matrix.results.folder import ResultsFolder
from matrix.results.timeline import Timelines


@pytest.mark.parametrize(
    ("old", "new", "need"),
    [
        ("0.172.0", "0.177.3", "tool:request_user_input"),
        ("0.146.1", "0.147.0", "field:thread/started thread.isPinned"),
        ("0.170.0", "0.171.0", "method:currentTime/read"),
        ("0.133.0", "0.134.0", "config:profile"),
        ("0.148.0", "0.149.0", "config:approval_policy=untrusted"),
    ],
)
def test_a_lost_need_is_breaking_and_is_named_in_full(cli, frozen, old, new, need):
    shared = ["--needs", cli.write("needs.toml", f'uses = ["{need}"]'), f"--results={frozen}"]
    cli("check", f"--version={old}", *shared)
    cli("check", f"--version={new}", *shared, status=1)
    first, *_ = cli.json("diff", old, new, "--fail-on=breaking", *shared, status=1)["changes"]
    assert (first["name"], first["level"]) == (need, "breaking")
    assert f"`{need}`" in first["summary"]


@pytest.mark.long
def test_check_and_diff_agree_on_every_need_over_every_step():
    """On the shipped results, whatever they hold. A need's answer changes only where the site's table says so."""
    results = ResultsFolder(paths.DATA)
    matrix, surfaces = results.matrix(), results.surfaces()
    line = sorted({*matrix.dates, *surfaces.readings})
    table = SupportTable(matrix, Timelines(surfaces, line))
    measured = [version for version in matrix.stable if matrix.has_verdicts(version)]
    position = {version: line.index(version) for version in measured}
    steps = {step: {} for step in itertools.pairwise(measured)}
    for name in [*table.names(), *(f"probe:{probe}" for probe in matrix.probes)]:
        for variant in ("", *table.variants(name)):
            parts = table.of(name, variant)
            if len({part.answer for part in parts}) > 1:
                ends = [*(part.start for part in parts[1:]), len(line)]
                answers = [part.answer for part, end in zip(parts, ends, strict=True) for _ in range(part.start, end)]
                for (old, new), moved in steps.items():
                    if answers[position[old]] is Judgement.MET is not answers[position[new]]:
                        moved[name + variant] = answers[position[new]]
    assert sum(map(len, steps.values())) > 3000

    for (old, new), moved in steps.items():
        whole = Comparison.of(matrix, surfaces, old, new)
        for need, answer in moved.items():
            needs = Needs(matrix, surfaces, [need])
            assert (needs.obstacles(old), [reason.answer for reason in needs.obstacles(new)]) == ([], [answer])
            filtered = whole.for_needs(needs)
            assert not filtered.passes(Level.BREAKING), (need, new)
            breaking = [change.name for change in filtered.changes if change.level is Level.BREAKING]
            assert need in (breaking if answer is Judgement.UNMET else filtered.coverage.missing), (need, new)
