"""The site with real results, in Chromium."""

import pytest
from playwright.sync_api import expect

from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.folder import ResultsFolder
from tests.sharing import made_once
from tools.browser import chromium

expect.set_options(timeout=30_000)  # other tests keep the cores busy

AGENTS = "resume-agents-md-edit-not-duplicated"


@pytest.fixture(scope="session")
def data(frozen):
    folder = ResultsFolder(frozen)
    return folder.matrix(), folder.surfaces()


@pytest.fixture(scope="session")
def out(tmp_path_factory, data):
    return made_once(tmp_path_factory, "sub path", lambda folder: publish(site_files(*data), folder))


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


@pytest.fixture
def visit_site_of(visit, tmp_path):
    """Renders other results, and gives a function that opens their pages."""

    def render(*results, **addresses):
        publish(site_files(*results, **addresses), tmp_path / "out")
        return lambda path, **options: visit(path, root=(tmp_path / "out").as_uri(), **options)

    return render
