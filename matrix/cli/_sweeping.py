"""What `sweep`, `plan` and `merge` have in common."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from matrix.cli import _arguments
from matrix.errors import Exit
from matrix.files import naming
from matrix.redaction import redacted
from matrix.report.formats.progress import note
from matrix.runs.sweep.due import Selection


def selection_options(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "stable releases, and alphas newer than those")
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    parser.add_argument(
        "--reading",
        action="append",
        default=[],
        metavar="NAME",
        help="run this scenario or reader, or those that match a glob, and no probe unless one is named; may repeat",
    )
    _arguments.results(parser, url=False)
    parser.add_argument(
        "--force", action="store_true", help="run cells even if they are up to date or were given up on"
    )


def selection(arguments: argparse.Namespace) -> Selection:
    """Blank values are dropped, because a workflow passes its empty inputs along as they are."""
    return Selection(
        versions=[text for text in arguments.version if text.strip()],
        patterns=[text for text in arguments.probe if text.strip()],
        own_probes=arguments.probes,
        force=arguments.force,
        readings=[name.strip().lower() for text in arguments.reading for name in text.split(",") if name.strip()],
    )


def summary_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--summary", type=Path, metavar="FILE", help="append new regressions and fixes to FILE, as Markdown"
    )


def conclude(arguments: argparse.Namespace, summary: str, faults: Sequence[str]) -> Exit:
    if arguments.summary:
        with naming(arguments.summary), arguments.summary.open("a", encoding="utf-8") as file:
            file.write(redacted(summary))
    for fault in faults:
        note(f"error: {fault}")
    return Exit.FAULT if faults else Exit.OK
