import argparse
from pathlib import Path

from matrix.analysis.news import News, Snapshot
from matrix.cli import _arguments, _sweeping
from matrix.errors import Exit
from matrix.report.commands.news_report import news_markdown, show_news
from matrix.report.formats.progress import note
from matrix.results.source import results_to_update, shards_in
from matrix.results.writer import ResultsWriter
from matrix.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", type=Path, metavar="DIR", help="a shard's folder, or a folder of them")
    _arguments.results(parser, url=False)
    _sweeping.summary_option(parser)


def run(arguments: argparse.Namespace) -> Exit:
    folder = results_to_update(arguments.results)
    faults = []
    with folder.writing(note):
        writer = ResultsWriter(folder)
        before = Snapshot.of(writer.snapshot(), writer.surfaces)
        for named in arguments.shards:
            shards = shards_in(named)
            if not shards:
                faults.append(f"{named} holds no shard. Pass what `sweep --shard-out` wrote.")
            for shard in shards:
                note(f"Merging {counted(len(shard.release_files()), 'release')} from {shard.path}")
                faults += writer.merge(shard)
    news = News.between(before, Snapshot.of(writer.snapshot(), writer.surfaces))
    show_news(news)
    return _sweeping.conclude(arguments, news_markdown(news, faults), faults)
