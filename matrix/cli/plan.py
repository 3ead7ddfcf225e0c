import argparse
import json
from pathlib import Path

import msgspec

from matrix.cli import _arguments, _sweeping
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report.formats.answers import PlanAnswer, Shard
from matrix.report.formats.progress import Progress
from matrix.results.source import results_to_update
from matrix.results.writer import ResultsWriter
from matrix.runs.sweep.due import Planner


def configure(parser: argparse.ArgumentParser) -> None:
    _sweeping.selection_options(parser)
    parser.add_argument(
        "--shards", type=_arguments.count, default=16, metavar="N", help="at most this many (default: 16)"
    )
    parser.add_argument("--github-output", type=Path, metavar="FILE", help="also append `shards=[...]` to FILE")
    _arguments.registry(parser)


def run(arguments: argparse.Namespace) -> Exit:
    writer = ResultsWriter(results_to_update(arguments.results, own_probes=bool(arguments.probes), in_place=False))
    planner = Planner(_sweeping.selection(arguments), Supply(Progress(plain=True), arguments.registry), writer)
    shards = [
        Shard(str(number), ",".join(work.release.version.name for work in shard), sum(work.cells for work in shard))
        for number, shard in enumerate(planner.due_in_shards(arguments.shards), 1)
    ]
    print(json.dumps(msgspec.to_builtins(PlanAnswer(shards))))
    if arguments.github_output:
        with arguments.github_output.open("a") as file:
            file.write(f"shards={json.dumps(msgspec.to_builtins(shards))}\n")
    return Exit.OK
