"""Every file of the site."""

import itertools
from collections.abc import Iterator

from matrix import paths
from matrix.report.site import api, browser_diff, feeds, pages, script_data
from matrix.report.site.view import View
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces


def site_files(
    matrix: Matrix, surfaces: Surfaces, base_url: str = "", source_url: str = ""
) -> Iterator[tuple[str, bytes]]:
    """Every file of the site, by its relative path."""
    whole = View(matrix, surfaces, base_url.rstrip("/") + "/" if base_url else "", source_url.rstrip("/"))
    view = whole.narrowed
    for path in sorted((paths.SITE / "static").iterdir()):
        yield f"static/{path.name}", path.read_bytes()
    yield "static/diff.js", browser_diff.script().encode()
    html = []
    for name, text in itertools.chain(pages.render(view), feeds.render(view)):
        if name.endswith(".html"):
            html.append(name)
        yield name, text.encode()
    yield "sitemap.xml", feeds.sitemap(view, html).encode()
    yield from api.render(whole)
    yield from script_data.render(view)
