"""The closing report of a sweep or a merge."""

from collections.abc import Sequence
from dataclasses import astuple

from matrix.analysis.history import compare_url
from matrix.analysis.news import News
from matrix.report.formats import markdown, terminal
from matrix.report.formats.markdown import MOST_ENTRIES, code
from matrix.report.formats.terminal import say

_MOST_SHOWN = 30
_WHAT_TO_DO = "Read the evidence. Then mend the probe, or explain the release in its `explained=`."


def show_news(news: News) -> None:
    for stoppage in news.stoppages:
        say(f"{stoppage.headline}: {stoppage.why}", "bold red")
    if news.changes:
        rows = ([probe.id, change.turn.worded(probe.kind), change.when] for probe, change in news.changes[:_MOST_SHOWN])
        terminal.table(["probe", "what", "when"], rows)
    if len(news.changes) > _MOST_SHOWN:
        say(f"and {len(news.changes) - _MOST_SHOWN} earlier changes")
    if news.doubts:
        say(f"\nNew doubts. {_WHAT_TO_DO}", "bold")
        terminal.table(["probe", "release", "doubt"], map(astuple, news.doubts[:_MOST_SHOWN]))


def news_markdown(news: News, faults: Sequence[str]) -> str:
    lines = [
        [
            code(probe.id),
            change.turn.worded(probe.kind),
            change.when,
            compare_url(change.before, change.after),
        ]
        for probe, change in news.changes[:MOST_ENTRIES]
    ]
    doubts = [[code(doubt.probe), doubt.version, code(doubt.reason)] for doubt in news.doubts[:MOST_ENTRIES]]
    return markdown.document(
        *(f"## {stoppage.headline}\n\n{code(stoppage.why)}" for stoppage in news.stoppages),
        "## New regressions and fixes",
        markdown.table(["probe", "what", "when", "upstream changes"], lines) if lines else "No verdict changed.",
        f"### New doubts\n\n{_WHAT_TO_DO}\n\n{markdown.table(['probe', 'release', 'doubt'], doubts)}" if doubts else "",
        "### Faults\n\n" + "\n".join(f"- {code(fault)}" for fault in faults[:MOST_ENTRIES]) if faults else "",
    )
