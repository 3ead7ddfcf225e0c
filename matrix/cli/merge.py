import argparse
from pathlib import Path

from matrix.cli import _arguments, _news, _results
from matrix.cli._output import note
from matrix.errors import Exit
from matrix.results.folder import ResultsFolder
from matrix.runs.writer import ResultsWriter
from matrix.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", type=Path, metavar="DIR", help="a shard's folder, or a folder of them")
    _arguments.results(parser, url=False)
    _news.configure(parser)


def run(arguments: argparse.Namespace) -> Exit:
    folder = _results.writable(arguments)
    faults = []
    with folder.writing(note):
        writer = ResultsWriter(folder)
        for named in arguments.shards:
            shards = [ResultsFolder(path) for path in (named, *sorted(named.glob("*/")))]
            shards = [shard for shard in shards if shard.release_files() or (shard.path / "index").is_dir()]
            if not shards:
                faults.append(f"{named} holds no shard. Pass what `sweep --shard-out` wrote.")
            for shard in shards:
                note(f"Merging {counted(len(shard.release_files()), 'release')} from {shard.path}")
                faults += writer.merge(shard)
    _news.show(writer)
    return _news.conclude(arguments, writer, faults)
