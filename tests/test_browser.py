"""The site with the published results, in Chromium."""

import re
import subprocess
from html import unescape
from urllib.parse import unquote, urlencode

import pytest
from playwright.sync_api import expect

from matrix import paths
from matrix.analysis.diff import diff
from matrix.analysis.needs import Needs
from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tests.conftest import Cli
from tools.browser import chromium
from tools.fake_results import matrix_of, record_items

AXE = "4.14.1"
AGENTS = "resume-agents-md-edit-not-duplicated"
PAGES = [
    "index.html?mine=0.147.0&area=resume",
    f"probes/{AGENTS}/index.html",
    "probes/exec-accepts-full-auto/index.html",
    "versions/index.html",
    "versions/0.147.0/index.html",
    "versions/0.142.1/index.html",
    "compare/index.html?from=0.146.1&to=0.147.0",
    "caniuse/index.html?q=full-auto&uses=flag:exec+--full-auto",
    "caniuse/tool/index.html",
    "search/index.html?q=resume",
    "method/index.html",
]


@pytest.fixture(scope="module")
def data():
    folder = ResultsFolder(paths.DATA)
    return folder.matrix(), folder.surfaces()


@pytest.fixture(scope="module")
def out(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("pages") / "sub path"
    publish(site_files(*data), folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, out):
    """Opens a page. Any console error, or any request beyond the site, fails the test."""
    problems, pages = [], []

    def open_page(path, root=None, **options):
        base = root or out.as_uri()
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(base) or problems.append(request.url))
        page.goto(f"{base}/{path}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("axe")
    subprocess.run(
        ["npm", "install", "--silent", "--prefer-offline", f"--prefix={prefix}", f"axe-core@{AXE}"], check=True
    )
    return (prefix / "node_modules/axe-core/axe.min.js").read_text()


def rows(page):
    return page.locator("#matrix th[scope=row]").all_text_contents()


def columns(page):
    return page.locator("#matrix thead a").all_text_contents()


def test_every_internal_link_leads_somewhere(out):
    pages = {path: path.read_text() for path in out.rglob("*.html")}
    ids = {path: set(re.findall(r'\bid="([^"]*)"', text)) for path, text in pages.items()}
    links = {
        (path.parent if not link.startswith("#") else path, link)
        for path, text in pages.items()
        for link in re.findall(r'\b(?:href|src|action)="([^"]*)"', text)
        if not link.startswith("https://github.com/")
    }
    assert len(links) > 1000
    for base, link in links:
        name, _, fragment = link.partition("#")
        target = (base / unquote(unescape(name).partition("?")[0])).resolve()
        assert target.is_file(), (base, link)
        assert target.is_relative_to(out), (base, link)
        assert not fragment or fragment in ids[target], (base, link)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 380)])
def test_pages_are_accessible_and_fit_the_screen(visit, axe, scheme, width):
    for path in PAGES:
        page = visit(path, color_scheme=scheme, viewport={"width": width, "height": 900})
        page.evaluate(axe)
        # axe would preload the stylesheet with a request that file:// refuses.
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        assert [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in violations] == [], (
            path
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        page.close()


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
    expect(page.locator("#shown")).to_have_text("No probe matches these filters.")
    page.click("[type=reset]")
    expect(page).to_have_url(re.compile(r"index\.html$"))


def test_my_version(visit):
    page = visit("index.html")
    page.fill("#my-version", "codex-cli 0.142.3")
    page.press("#my-version", "Enter")
    expect(page.locator("#my-answer")).to_contain_text(re.compile(r"0\.142\.3 has \d+ known bugs. Upgrading to"))
    expect(page.locator("th.mine a")).to_have_text("0.142.3")
    page.fill("#my-version", "0.142.1")
    page.press("#my-version", "Enter")
    expect(page.locator("#my-answer")).to_contain_text("unavailable")


def test_an_error_amid_log_noise_lands_on_its_probe(visit):
    page = visit("method/index.html")
    log = """2026-08-01T10:00:00Z ERROR codex_api: status 400 {"error": {"message":
        "Invalid 'input[0].tools[3].description': empty string. Expected a string with minimum length 1"}}"""
    page.fill("header input", log)
    page.press("header input", "Enter")
    expect(page.locator("h1")).to_have_text("provider-tool-descriptions-not-empty")


def test_every_known_message_finds_its_probe_and_noise_finds_none(visit, data):
    page = visit("search/index.html")
    for probe in data[0].probes.values():
        for symptom in probe.symptoms:
            page.fill("#log", f"[12:00:01] worker 7 failed: {symptom} (retrying)")
            assert probe.id in page.locator("#matches a").all_text_contents()[:2]
    page.fill("#log", "segmentation fault in the printer driver")
    expect(page.locator("#summary")).to_contain_text("No probe matches")


def test_compare_gives_the_answers_of_diff(visit, data):
    page = visit("compare/index.html?from=0.146.1&to=0.147")
    for old, new in [("0.146.1", "0.147.0"), ("0.177.3", "0.36.0"), ("0.50.0", "0.128.0"), ("0.98.0", "0.158.0")]:
        if old != "0.146.1":
            page.select_option("[name=from]", old)
            page.select_option("[name=to]", new)
        assert page.url.endswith(f"?from={old}&to={new}")
        changes = diff(*data, Version.parse(old), Version.parse(new))
        assert page.text_content("#unknown").partition(": ")[2].removesuffix(".") == ", ".join(changes.unknown)
        for section, entries in changes.sections.items():
            shown = page.locator(f"[data-section={section}] li").all_text_contents()
            assert shown == [f"{entry.name} {entry.detail}" for entry in entries]


@pytest.mark.parametrize(
    ("uses", "probes"),
    [
        (["flag:exec --full-auto", "method:thread/resume"], []),
        (["feature:shell_snapshot"], [AGENTS, "resume-agents-md-edit-applied"]),
        (["command:exec", "flag:exec --full-auto"], ["app-server-resume-keeps-sandbox"]),
        (["field:thread/start sandbox"], ["resume-agents-md-unchanged-once"]),
    ],
)
def test_ticking_needs_gives_the_answers_of_check(visit, data, uses, probes):
    needs = Needs.resolve(*data, uses, probes)
    page = visit("caniuse/index.html")
    for need in needs.names:
        page.fill("#lookup [name=q]", need)
        page.check(f'#items input[value="{need}"]')
    page.reload()
    if passing := needs.passing():
        expect(page.locator("#range code")).to_have_text(needs.range(passing))
        expect(page.locator("#newest")).to_have_text(passing[-1].name)
        reasons = [f"{reason.need}: {reason.why}" for one in needs.excluded() for reason in one.reasons]
        assert page.locator("#excluded span").all_text_contents() == reasons
    else:
        assert page.locator("#conflict code").all_text_contents() == list(needs.conflict())


def test_an_items_link_leads_to_its_strip(visit):
    page = visit("caniuse/index.html?q=flag:exec+--full-auto")
    page.locator("#items a").first.click()
    page.wait_for_url("**/flag/**")  # polling a long page while it loads can starve it
    expect(page.locator(":target code")).to_have_text("flag:exec --full-auto")


def test_serving_under_a_sub_path(visit, tmp_path):
    with Cli(tmp_path).start("site", "--serve", "--port=0", "--results", tmp_path, "--out=out") as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
            publish(site_files(matrix_of({"p": "pf"}), Surfaces()), tmp_path / "out/sub")
            page = visit("", root=f"{url}/sub")
            page.click("#matrix th[scope=row] a")
            expect(page).to_have_url(f"{url}/sub/probes/p/index.html")
            page.close()
        finally:
            server.terminate()


def test_markup_stays_text_in_the_browser(visit, tmp_path):
    markup = '"></script><marquee onstart=alert(1)>'
    matrix, surfaces = matrix_of({"p": "pf"}, markup, symptoms=[markup]), Surfaces()
    items = {f"tool:{markup}": Facts(values=(markup,))}
    for version, offered in zip(matrix.dates, ({}, items), strict=True):
        record_items(surfaces, version, offered)
    publish(site_files(matrix, surfaces), tmp_path / "out")
    query = urlencode(dict.fromkeys(("q", "uses", "from", "mine"), markup))
    for folder in (".", "probes/p", "versions/0.2.0", "compare", "caniuse", "caniuse/tool", "search"):
        page = visit(f"{folder}/index.html?{query}", root=(tmp_path / "out").as_uri())
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("marquee").count() == 0
