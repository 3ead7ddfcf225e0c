import argparse

from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.files import remove
from matrix.paths import cache_dir
from matrix.releases.layout import Platform
from matrix.releases.store import Store
from matrix.report.formats import terminal
from matrix.report.formats.answers import CacheAnswer, CacheEntry
from matrix.report.formats.progress import note
from matrix.text import counted, size

_ACTIONS = ("list", "prune", "clear")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=_ACTIONS,
        help="prune evicts down to the size limit; clear evicts all that is not in use, and the clients",
    )
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    action = arguments.action or next(iter(_arguments.take_back(arguments, _ACTIONS.__contains__)), "list")
    output = Output(arguments)
    store = Store(cache_dir(), Platform.here())
    if action != "list":
        note(f"Evicted {counted(len(store.prune(0 if action == 'clear' else None)), 'release')}")
    if action == "clear":
        remove(cache_dir() / "clients")
    entries = store.entries()
    total = sum(entry.size for entry in entries)

    def show() -> None:
        if entries:
            terminal.table(["release", "size"], ([entry.version.name, size(entry.size)] for entry in entries))
        terminal.say(
            f"{counted(len(entries), 'release')} in {store.root}: {size(total)}, of at most {size(store.limit)}"
        )

    releases = [CacheEntry(entry.version.name, entry.size) for entry in entries]
    output.emit(show, lambda: CacheAnswer(str(store.root), total, store.limit, releases))
    return Exit.OK
