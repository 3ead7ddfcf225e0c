"""Atom feeds, badges and the sitemap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.history import Change, Turn
from matrix.facts.audiences import Audience
from matrix.report.site import templates
from matrix.report.site.view import View
from matrix.results.model import ProbeInfo
from matrix.versions import Version

_MOST_ENTRIES = 100
_MOST_RELEASES = 30
_COLOURS = {"pass": "#1a7f37", "fail": "#c4283c", "changed": "#9a6700"}


@dataclass(frozen=True)
class Entry:
    """One entry of a feed. `key` never changes once it is published, and `lines` are listed beneath the summary."""

    key: str
    title: str
    version: Version
    page: str
    summary: str
    lines: Sequence[str] = ()


def render(view: View) -> Iterator[tuple[str, str]]:
    news = view.news()
    dead = [
        Entry(f"release:{version}:does-not-start", stoppage.headline, version, _page(version), stoppage.why)
        for version, stoppage in view.stoppages.items()
    ]
    turns = [_turn(view, probe, change) for probe, change in news[:_MOST_ENTRIES]]
    yield _feed(view, "feed.xml", "all", "regressions and fixes", "index.html", [*dead, *turns])
    yield _feed(view, "feeds/releases.xml", "releases", "releases", "versions/index.html", _releases(view))
    for audience in Audience:
        entries = [*dead, *_for_audience(view, audience)]
        title = f"changes for {audience.who[0].lower()}{audience.who[1:]}"
        yield _feed(view, f"feeds/{audience}.xml", f"audience:{audience}", title, "versions/index.html", entries)

    if view.newest and (stoppage := view.stoppages.get(view.newest)):
        yield _badge("badge.svg", "codex-matrix", f"{view.newest} {stoppage.predicate}", _COLOURS["fail"])
    else:
        reach = f"measured to {view.newest}" if view.newest else "no results"
        yield _badge("badge.svg", "codex-matrix", reach, "#0b5cad")
    for name, probe in view.matrix.probes.items():
        own = [_turn(view, probe, change) for other, change in news if other is probe]
        yield _feed(view, f"probes/{name}/feed.xml", f"probe:{name}", name, f"probes/{name}/index.html", own)
        label = view.labels[name][view.newest] if view.newest else None
        verdict = f"{label} on {view.newest}" if label else "not run"
        yield _badge(f"probes/{name}/badge.svg", name, verdict, _COLOURS.get(str(label), "#59636e"))


def sitemap(view: View, pages: Iterable[str]) -> str:
    urls = [view.base_url + page.removesuffix("index.html") or "./" for page in pages]
    return templates.render("sitemap.xml", "sitemap.xml", urls=urls)[1]


def _turn(view: View, probe: ProbeInfo, change: Change) -> Entry:
    # Filling a gap moves a boundary. The release on which the new verdict was first measured stays.
    (stretch,) = (span.versions for span in view.histories[probe.id].spans if span.versions[0] == change.after)
    first_measured = min(stretch, key=lambda version: view.matrix.releases[version].cells[probe.id].measured)
    cause = view.message(change.after, probe.id) or "it passes this probe"
    return Entry(
        f"probe:{probe.id}:{'pass' if change.turn is Turn.FIXED else 'fail'}:{first_measured}",
        f"{change.turn.worded(probe.kind).capitalize()} {change.when}: {probe.behaviour or probe.id}",
        change.after,
        f"probes/{probe.id}/index.html#{change.after}",
        f"On {change.after}: {cause}. ({probe.id})",
    )


def _releases(view: View) -> list[Entry]:
    entries = []
    for version, notes in list(reversed(view.releases.notes.items()))[:_MOST_RELEASES]:
        lines = list(map(_line, notes.grave))
        lines += [f"Fixed: {change.summary}" for change in notes.fixes]
        title = f"Codex {version}: {view.releases.headline(version)}"
        entries.append(
            Entry(f"release:{version}", title, version, _page(version), view.releases.looked_at(version), lines)
        )
    return entries


def _for_audience(view: View, audience: Audience) -> list[Entry]:
    entries = []
    for version, notes in reversed(view.releases.notes.items()):
        if (own := notes.concerning(audience)) and not notes.compared.start_failures:
            lines = list(map(_line, own))
            title = f"Codex {version}: {len(own)} breaking or risky ({audience})"
            page = f"{_page(version)}#for-{audience}"
            entries.append(
                Entry(f"release:{version}:{audience}", title, version, page, view.releases.looked_at(version), lines)
            )
    return entries[:_MOST_RELEASES]


def _line(change: GradedChange) -> str:
    return " ".join(filter(None, (f"{change.level.capitalize()}:", change.summary, change.remedy)))


def _page(version: Version) -> str:
    return f"versions/{version}/index.html"


def _feed(view: View, path: str, key: str, title: str, page: str, entries: Sequence[Entry]) -> tuple[str, str]:
    # A fork's results are its own, and so must its ids be.
    prefix = f"{view.base_url}#" if view.base_url else "urn:codex-matrix:"
    return templates.render(
        "feed.xml", path, view=view, prefix=prefix, key=key, title=title, page=page, entries=entries
    )


def _badge(path: str, label: str, value: str, colour: str) -> tuple[str, str]:
    left, right = (round(6.4 * len(text)) + 12 for text in (label, value))
    return templates.render("badge.svg", path, label=label, value=value, colour=colour, left=left, right=right)
