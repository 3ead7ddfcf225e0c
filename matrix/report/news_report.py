"""The closing report of a sweep or a merge."""

from collections.abc import Sequence

from matrix.analysis.history import Change, compare_url
from matrix.report import markdown, terminal
from matrix.report.markdown import MOST_ENTRIES, code
from matrix.report.terminal import say
from matrix.results.model import ProbeInfo

_MOST_SHOWN = 30


def show_news(news: Sequence[tuple[ProbeInfo, Change]]) -> None:
    if news:
        rows = ([probe.id, change.turn.worded(probe.kind), change.when] for probe, change in news[:_MOST_SHOWN])
        terminal.table(["probe", "what", "when"], rows)
    if len(news) > _MOST_SHOWN:
        say(f"and {len(news) - _MOST_SHOWN} earlier changes")


def news_markdown(news: Sequence[tuple[ProbeInfo, Change]], faults: Sequence[str]) -> str:
    lines = [
        [
            code(probe.id),
            change.turn.worded(probe.kind),
            change.when,
            compare_url(change.before, change.after),
        ]
        for probe, change in news[:MOST_ENTRIES]
    ]
    return markdown.document(
        "## New regressions and fixes",
        markdown.table(["probe", "what", "when", "upstream changes"], lines) if lines else "No verdict changed.",
        "### Faults\n\n" + "\n".join(f"- {code(fault)}" for fault in faults[:MOST_ENTRIES]) if faults else "",
    )
