import argparse
import json
from pathlib import Path

from matrix.cli import _arguments, _planning, _results
from matrix.cli._progress import Progress
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.results.model import SCHEMA
from matrix.runs.plan import Work, shards
from matrix.runs.writer import ResultsWriter


def configure(parser: argparse.ArgumentParser) -> None:
    _planning.configure(parser)
    parser.add_argument(
        "--shards", type=_arguments.count, default=16, metavar="N", help="at most this many (default: 16)"
    )
    parser.add_argument("--github-output", type=Path, metavar="FILE", help="also append `shards=[...]` to FILE")
    _arguments.registry(parser)


def run(arguments: argparse.Namespace) -> Exit:
    writer = ResultsWriter(_results.writable(arguments, only_read=True))
    planner = _planning.Planner(arguments, Supply(Progress(plain=True), arguments.registry), writer)
    planned = planner.due()
    if not planned and not planner.index_is_current():  # an empty shard still carries a probe's new wording
        planned = [Work(planner.releases[-1], [], surface=False)]
    described = [
        {
            "name": str(number),
            "versions": ",".join(work.release.version.name for work in shard),
            "cells": sum(work.cells for work in shard),
        }
        for number, shard in enumerate(shards(planned, arguments.shards), 1)
    ]
    print(json.dumps({"schema": SCHEMA, "shards": described}))
    if arguments.github_output:
        with arguments.github_output.open("a") as file:
            file.write(f"shards={json.dumps(described)}\n")
    return Exit.OK
