"""The closing report of a sweep or a merge."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from matrix.cli._output import note
from matrix.errors import Exit
from matrix.report import markdown, terminal
from matrix.runs.writer import ResultsWriter

_MOST_SHOWN = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--summary", type=Path, metavar="FILE", help="append new regressions and fixes to FILE, as Markdown"
    )


def show(writer: ResultsWriter) -> None:
    news = writer.news()
    if news:
        terminal.table(
            ["probe", "what", "when"], ([p.id, c.turn.worded(p.kind), c.when] for p, c in news[:_MOST_SHOWN])
        )
    if news[_MOST_SHOWN:]:
        terminal.say(f"and {len(news) - _MOST_SHOWN} earlier changes")


def conclude(arguments: argparse.Namespace, writer: ResultsWriter, faults: Sequence[str]) -> Exit:
    if arguments.summary:
        with arguments.summary.open("a", encoding="utf-8") as file:
            file.write(markdown.news_report(writer.news(), faults))
    for fault in faults:
        note(f"error: {fault}")
    return Exit.FAULT if faults else Exit.OK
