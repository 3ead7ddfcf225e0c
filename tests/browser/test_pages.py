"""What holds for every page."""

import re
import subprocess
from html import unescape
from urllib.parse import unquote, urlencode

import pytest
from playwright.sync_api import expect

from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from tests.browser.conftest import AGENTS
from tests.conftest import Cli
from tools.fake_results import matrix_of, record_items

AXE = "4.14.1"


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
    "search/index.html#q=unexpected+argument+'--full-auto'+found",
    "method/index.html",
    "clients/index.html",
    "sizes/index.html",
    "install/index.html",
    "versions/0.147.0/probe-exec-accepts-full-auto/index.html",
]


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("axe")
    subprocess.run(
        ["npm", "install", "--silent", "--prefer-offline", f"--prefix={prefix}", f"axe-core@{AXE}"], check=True
    )
    return (prefix / "node_modules/axe-core/axe.min.js").read_text()


def test_every_internal_link_leads_somewhere(out):
    pages = {path: path.read_text() for path in out.rglob("*.html")}
    ids = {path: set(re.findall(r'\bid="([^"]*)"', text)) for path, text in pages.items()}
    links = {
        (path.parent if not link.startswith("#") else path, link)
        for path, text in pages.items()
        for link in re.findall(r'\b(?:href|src|action)="([^"]*)"', text)
        if not link.startswith("https://")
    }
    assert len(links) > 1000
    for base, link in links:
        name, _, fragment = link.partition("#")
        target = (base / unquote(unescape(name).partition("?")[0])).resolve() if name else base
        assert target.is_file(), (base, link)
        assert target.is_relative_to(out), (base, link)
        assert not fragment or fragment in ids[target], (base, link)


@pytest.mark.parametrize(
    ("scheme", "width", "paths"), [("light", 1400, PAGES[::2]), ("dark", 390, PAGES[:1] + PAGES[1::2])]
)
def test_pages_are_accessible_and_fit_the_screen(visit, axe, scheme, width, paths):
    for path in paths:
        page = visit(path, color_scheme=scheme, viewport={"width": width, "height": 900})
        page.evaluate(axe)
        # axe would preload the stylesheet with a request that file:// refuses.
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        assert [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in violations] == [], (
            path
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        page.close()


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
    for folder in (".", "probes/p", "versions/0.2.0", "compare", "caniuse", "caniuse/tool", "search", "versions"):
        page = visit(f"{folder}/index.html?{query}", root=(tmp_path / "out").as_uri())
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("marquee").count() == 0
