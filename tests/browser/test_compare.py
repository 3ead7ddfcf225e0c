"""Compare, which answers as `diff` does."""

import random
import re

import pytest
from playwright.sync_api import expect

from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.comparison import Comparison
from matrix.analysis.diff import diff
from matrix.facts.audiences import Audience
from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tests.conftest import ROOT
from tools.fake_results import matrix_of, record_items

FIELDS = ["name", "level", "audiences", "summary", "brief", "remedy", "release", "is_fix", "is_headline"]
SHOWN = """([from, to, audience]) => gradedChanges(findRelease(from), findRelease(to), audience).map((one) =>
    [one.name, one.level, one.audiences, one.summary, one.brief, one.remedy, one.release, one.isFix, one.isHeadline])"""


def changes_of_diff(data, old, new, audience=None):
    audiences = [Audience(audience)] if audience else []
    return Comparison.of(*data, Version.parse(old), Version.parse(new), audiences).changes


@pytest.mark.long
def test_the_browser_grades_as_diff_does(visit_site_of):
    """On the published results, so that facts of a new sort are covered as soon as a sweep brings them."""
    folder = ResultsFolder(ROOT / "site/data")
    data, dice = (folder.matrix(), folder.surfaces()), random.Random(1)
    page = visit_site_of(*data)("compare/index.html")
    names = [one.name for one in data[0].stable if data[0].has_verdicts(one) and not data[0].start_failure(one)]
    pairs = [names[-2:], names[:-3:-1], *(dice.sample(names, 2) for _ in range(48))]
    pairs += [dice.sample(names[start : start + 6], 2) for start in dice.choices(range(len(names) - 5), k=150)]
    compared = 0
    for index, (old, new) in enumerate(pairs):
        audience = dice.choice(list(Audience)) if index % 3 == 2 else None
        expected = [[getattr(one, field) for field in FIELDS] for one in changes_of_diff(data, old, new, audience)]
        assert page.evaluate(SHOWN, [old, new, audience]) == expected, (old, new, audience)
        compared += len(expected)
    assert compared > 10_000


@pytest.mark.parametrize(
    ("old", "new", "audience"),
    [
        ("0.146.1", "0.147.0", ""),
        ("0.147.0", "0.177.3", ""),
        ("0.177.3", "0.172.0", ""),
        ("0.130.0", "0.131.0", "session-files"),
    ],
)
def test_the_page_shows_every_grave_change_and_fix_of_diff(visit, data, old, new, audience):
    page = visit(f"compare/index.html?from={old}&to={new}&for={audience}")
    page.locator(".card > details").evaluate_all("folds => folds.forEach((fold) => (fold.open = true))")
    changes = [one for one in changes_of_diff(data, old, new, audience) if one.level != "info" or one.is_fix]
    expect(page.locator(".card .summary")).to_have_count(len(changes))
    shown = page.locator(".card .summary").all_text_contents()
    assert sorted(text.replace("`", "") for text in shown) == sorted(one.brief.replace("`", "") for one in changes)


def test_swapping_keeps_the_audience_and_the_address_agrees(visit):
    page = visit("compare/index.html?from=0.146.1&to=0.147.0&for=scripts")
    page.click("#swap")
    expect(page).to_have_url(re.compile(r"\?from=0.147.0&to=0.146.1&for=scripts$"))
    expect(page.locator("#summary")).to_contain_text("going back from 0.147.0 to 0.146.1")
    shown = page.locator("#differences").inner_text()
    page.reload()
    assert page.locator("#differences").inner_text() == shown


def test_a_changes_link_opens_its_evidence_on_both_sides(visit):
    page = visit("compare/index.html?from=0.146.1&to=0.147.0&for=scripts")
    entry = page.locator(".entries li", has_text="--full-auto").first
    entry.locator("summary").click()
    entry.get_by_text("Link to this change").click()
    expect(page).to_have_url(re.compile("for=scripts&change="))
    expect(page.locator(".card.mine th[scope=col]")).to_have_text(["Fact", "0.146.1", "0.147.0"])


def test_a_past_alpha_is_offered_nowhere_and_answered_when_asked_for(visit, data):
    alpha = "0.148.0-alpha.8"
    assert alpha not in visit("compare/index.html").locator("option").all_text_contents()
    page = visit(f"compare/index.html?from=0.147.0&to={alpha}")
    changes = graded_changes(*data, diff(*data, Version.parse("0.147.0"), Version.parse(alpha)))
    risky = sum(change.level == "risky" for change in changes)
    expect(page.locator("#summary")).to_contain_text(re.compile(f" {risky} risky.*from 0.147.0 to {alpha}"))
    page = visit(f"index.html?mine={alpha}")
    page.click("#my-answer a")
    expect(page.locator("h1")).to_have_text(f"Codex {alpha}")
    expect(page.locator("#upgrading")).to_be_visible()


def test_probes_compare_as_in_diff_between_any_two_releases(visit, data):
    page, dice = visit("compare/alphas/index.html"), random.Random(1)
    sections = """([a, b]) => Object.entries(probeSections(findRelease(a), findRelease(b)))
        .map(([name, probes]) => [name, probes.map(({id}) => id)])"""
    for _ in range(30):
        old, new = dice.sample(list(data[0].releases), 2)
        expected = vars(diff(data[0], None, old, new))
        for name, ids in page.evaluate(sections, [old.name, new.name]):
            assert ids == [entry.name for entry in expected[name]]


def test_a_change_that_was_undone_is_not_listed(visit_site_of):
    matrix, surfaces = matrix_of({"p": "ppp"}), Surfaces()
    for version, facts in zip(matrix.dates, (Facts(), ABSENT, Facts()), strict=True):
        record_items(surfaces, version, {"command:apply": facts})
    visit = visit_site_of(matrix, surfaces)
    for target, count in (("0.2.0", 1), ("0.3.0", 0)):
        expect(visit(f"compare/index.html?from=0.1.0&to={target}").locator(".entries li")).to_have_count(count)
