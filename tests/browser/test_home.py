"""The matrix, its filters, and My version."""

import re

import pytest
from playwright.sync_api import expect

from matrix.versions import Version


def rows(page):
    return page.locator("#matrix th[scope=row] small").all_text_contents()


def columns(page):
    return page.locator("#matrix thead a").all_text_contents()


def test_the_matrix_reads_the_same_without_javascript(visit, data):
    plain, scripted = visit("index.html", java_script_enabled=False), visit("index.html")
    assert sorted(rows(plain)) == sorted(data[0].probes)
    assert (rows(plain), columns(plain)) == (rows(scripted), columns(scripted))
    cells = [
        [" ".join(text.split()) for text in page.locator("#matrix td").all_text_contents()]
        for page in (plain, scripted)
    ]
    assert cells[0] == cells[1]
    expect(plain.locator("#filters")).to_be_hidden()


def test_filters_narrow_and_refold_and_live_in_the_url(visit):
    page = visit("index.html")
    page.select_option("[name=area]", "exec")
    page.select_option("[name=kind]", "change")
    assert rows(page) == ["exec-ignores-idle-stdin", "exec-accepts-full-auto"]
    page.fill("#filters [name=q]", "full-auto")
    page.select_option("[name=from]", "0.145.0")
    page.select_option("[name=to]", "0.148.0")
    page.select_option("[name=status]", "changed")
    page.reload()
    assert (rows(page), columns(page)) == (["exec-accepts-full-auto"], ["0.148.0", "0.146.1"])
    page.locator("button.fold").first.press("Enter")
    assert columns(page) == ["0.148.0", "0.147.0", "0.146.1"]
    expect(page.locator(":focus")).to_have_text("0.148.0")
    page.select_option("[name=status]", "flaky")
    expect(page.locator("#shown")).to_contain_text("No probe matches these filters.")
    page.click("[type=reset]")
    expect(page).to_have_url(re.compile(r"index\.html$"))


def test_my_version_lists_its_bugs_marks_its_column_and_gives_the_upgrade(visit, data):
    matrix, page = data[0], visit("index.html")
    page.fill("#my-version", "codex-cli 0.142.3")
    page.press("#my-version", "Enter")
    bugs = [
        probe
        for probe in matrix.probes.values()
        if probe.kind in ("bug", "contract") and matrix.state(Version.parse("0.142.3"), probe.id) == "fail"
    ]
    assert page.locator(".card.mine").last.locator("li").count() == len(bugs) > 0
    fixed = sum(matrix.state(matrix.newest, probe.id) == "pass" for probe in bugs)
    expect(page.locator(".card.mine h3").first).to_have_text(f"{fixed} fixed by the upgrade")
    commands = ["codex-matrix impact . --from 0.142.3", f"npm install -g @openai/codex@{matrix.newest}"]
    expect(page.locator("#my-answer .copy code")).to_have_text(commands)
    band = "getComputedStyle(byId('matrix'), '::after').left"
    assert page.evaluate(f"parseFloat({band}) - document.querySelector('th.mine').offsetLeft") == pytest.approx(
        0, abs=1
    )
    expect(page.locator("th.mine a")).to_have_text("0.142.3")
    tally = visit("compare/index.html?from=0.142.3").locator("#summary .level").all_text_contents()
    expect(page.locator("#my-answer .tally .level")).to_have_text(tally)
    page.fill("#filters [name=q]", "resume")
    page.get_by_text("Its column").click()
    expect(page).to_have_url(re.compile(r"\?mine=0.142.3#q=resume$"))
    page.click("[type=reset]")
    expect(page).to_have_url(re.compile(r"\?mine=0.142.3$"))


def test_a_pasted_address_and_back_change_what_is_shown(visit):
    page = visit("index.html#q=full-auto")
    expect(page.locator("#filters")).to_be_in_viewport()
    narrowed = rows(page)
    page.evaluate("location.hash = 'q=compaction'")
    expect(page.locator("#filters [name=q]")).to_have_value("compaction")
    assert rows(page) != narrowed
    page.go_back()
    expect(page.locator("#filters [name=q]")).to_have_value("full-auto")
    assert rows(page) == narrowed


@pytest.mark.parametrize("path", ["index.html?mine=0.119.0", "compare/index.html?from=0.119.0&to=0.177.3"])
def test_an_unmeasured_version_gets_its_neighbours(visit, path):
    page = visit(path)
    expect(page.locator("main")).to_contain_text(
        "0.119.0 has not been measured. The nearest measured: 0.118.0 and 0.120.0"
    )
    assert page.url.endswith(path)


def test_the_matrix_keeps_its_place_and_is_quick_to_reach(visit):
    page = visit("index.html?from=0.36")
    expect(page.locator("[name=from]")).to_have_value("0.36.0")
    page.locator("button.fold").first.click()
    shown = columns(page)
    page.locator("#matrix th[scope=row] a").nth(40).click()
    page.go_back()
    assert columns(page) == shown
    assert page.evaluate("scroller.scrollTop") > 0
    page.focus(".scroller")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    first, header = page.locator(":focus").bounding_box(), page.locator("#matrix thead").bounding_box()
    expect(page.locator(":focus small")).to_have_text(rows(page)[0])
    assert first["y"] >= header["y"] + header["height"]
