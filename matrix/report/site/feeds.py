"""Atom feeds, badges and the sitemap."""

import functools
from collections.abc import Iterable, Iterator

from matrix.analysis.history import start_failures
from matrix.report.site import templates
from matrix.report.site.view import View

_MOST_ENTRIES = 100
_COLOURS = {"pass": "#1a7f37", "fail": "#c4283c", "changed": "#9a6700"}


def render(view: View) -> Iterator[tuple[str, str]]:
    news, updated = view.news(), view.matrix.measured or "1970-01-01"
    dead = start_failures(view.matrix)
    feed = functools.partial(templates.render, "feed.xml", view=view, updated=updated)
    yield feed("feed.xml", probe=None, news=news[:_MOST_ENTRIES], start_failures=dead)
    if view.newest in dead:
        yield _badge("badge.svg", "codex-matrix", f"{view.newest} does not start", _COLOURS["fail"])
    else:
        reach = f"measured to {view.newest}" if view.newest else "no results"
        yield _badge("badge.svg", "codex-matrix", reach, "#0b5cad")
    for name, probe in view.matrix.probes.items():
        own = [pair for pair in news if pair[0] is probe]
        yield feed(f"probes/{name}/feed.xml", probe=probe, news=own, start_failures={})
        label = view.labels[name][view.newest] if view.newest else None
        verdict = f"{label} on {view.newest}" if label else "not run"
        yield _badge(f"probes/{name}/badge.svg", name, verdict, _COLOURS.get(str(label), "#59636e"))


def sitemap(view: View, pages: Iterable[str]) -> str:
    urls = [view.base_url + page.removesuffix("index.html") or "./" for page in pages]
    return templates.render("sitemap.xml", "sitemap.xml", urls=urls)[1]


def _badge(path: str, label: str, value: str, colour: str) -> tuple[str, str]:
    left, right = (round(6.4 * len(text)) + 12 for text in (label, value))
    return templates.render("badge.svg", path, label=label, value=value, colour=colour, left=left, right=right)
