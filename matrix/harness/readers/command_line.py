"""Commands and flags, from `--help` and from trying those that it leaves out."""

import re
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from matrix.facts.names import HIDDEN_ALIASES, kind_of, parent_of
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.help_text import Help, parse_help
from matrix.harness.drivers.run import Run
from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import ControlFailed
from matrix.results.items import ABSENT, Facts
from matrix.sandbox.cell import CellSandbox

_HIDDEN = Facts(hidden=True)
_WITHDRAWN = re.compile(r"no longer|removed|not supported", re.IGNORECASE)


def read(scene: Scene, task: ReadingTask) -> ReadingResult:
    spellings = sorted({item for item in (*task.spellings, *HIDDEN_ALIASES) if kind_of(item) in READER.kinds})
    codex = scene.codex.with_homes(user_home="/home/tried")
    with ThreadPoolExecutor(2) as pool:
        items = dict(_Walk(codex, scene.cell, spellings, pool).below(()))

    def reachable(item: str) -> bool:
        return all(items[parent].usable if parent in items else reachable(parent) for parent in parent_of(item))

    # Such as what lies below an alias that was a command of its own in another release.
    untried = [item for item in spellings if item not in items and reachable(item)]
    return ReadingResult(items, tuple(sorted(untried)))


READER = Reader(kinds=("command", "flag"), revision=2, read=read)


@dataclass
class _Walk:
    """A walk down one release's commands. `spellings` are the commands and flags of other releases."""

    codex: Codex
    cell: CellSandbox
    spellings: Sequence[str]
    pool: ThreadPoolExecutor

    def below(self, path: tuple[str, ...]) -> Iterator[tuple[str, Facts]]:
        """The items of the command at `path`, and of all its subcommands."""
        page = self.codex.help(*path)
        if not page:
            raise ControlFailed(f"`codex {' '.join(path)}` is listed, and has no help of its own")
        owner = [f"command:{' '.join(path)}"] if path else []
        elsewhere = [re.split("[ :]", item)[-1] for item in self.spellings if parent_of(item) == owner]
        yield from self._flags(path, page, [word for word in elsewhere if word.startswith("-")])
        yield from self._commands(path, page, [word for word in elsewhere if not word.startswith("-")])

    def _flags(self, path: tuple[str, ...], page: Help, elsewhere: list[str]) -> Iterator[tuple[str, Facts]]:
        yield from ((_item("flag", *path, name), Facts(values=flag.values)) for name, flag in page.flags.items())
        unlisted = [flag for flag in elsewhere if flag not in page.flags]
        for flag, parses in zip(unlisted, self.pool.map(lambda flag: self._parses(path, flag), unlisted), strict=True):
            if parses and self._parses(path, "--no-such-flag"):  # it passes anything on, so trying shows nothing
                continue
            yield _item("flag", *path, flag), _HIDDEN if parses and self._works(path, flag) else ABSENT

    def _commands(self, path: tuple[str, ...], page: Help, elsewhere: list[str]) -> Iterator[tuple[str, Facts]]:
        # Help pages are remembered, so this fetches them side by side for the loop below.
        list(self.pool.map(lambda word: self.codex.help(*path, word), page.commands))
        aliases = {alias for names in page.commands.values() for alias in names}
        yield from ((_item("command", *path, alias), Facts()) for alias in aliases)
        for word in page.commands:
            if word not in aliases:
                yield _item("command", *path, word), Facts()
                yield from self.below((*path, word))
        for word in elsewhere:
            if word in aliases or word in page.commands:
                continue
            # Unlike `WORD --help`, `help WORD` refuses a stray word and never runs it.
            hidden_page = parse_help(self._ask("help", *path, word).stdout)
            yield _item("command", *path, word), _HIDDEN if hidden_page else ABSENT
            if hidden_page and hidden_page.usage == (*path, word):
                yield from self.below((*path, word))

    def _parses(self, path: Sequence[str], flag: str) -> bool:
        """clap reads arguments in order, so it objects to an unknown flag before it reaches `--help`."""
        run = self._ask(*path, flag, "--help", "--help")
        return f"unexpected argument '{flag}'" not in (run.usage_error or "")

    def _works(self, path: Sequence[str], flag: str) -> bool:
        """Some flags are still parsed only so that Codex can say that they are gone."""
        run = self._briefly(*path, flag)
        if "a value is required" in run.stderr:
            run = self._briefly(*path, flag, "x")
        objections = (line for line in run.output.splitlines() if flag in line and not line.lower().startswith("warn"))
        return not (run.exit_code and any(map(_WITHDRAWN.search, objections)))

    def _ask(self, *arguments: str) -> Run:
        """A crash must not be taken for either answer."""
        run = self._start(*arguments).wait()
        if run.exit_code not in (0, 2):
            raise ControlFailed(f"`codex {' '.join(arguments)}` exited {run.exit_code}: {run.error}")
        return run

    def _briefly(self, *arguments: str) -> Run:
        run = self._start(*arguments)
        if not self.cell.wait_until_idle(lambda: run.exit_code is not None, "a hidden flag to be tried"):
            run.process.signal(signal.SIGKILL, group=True)
        return run.wait()

    def _start(self, *arguments: str) -> Run:
        return self.codex.spawn([self.codex.binary, *arguments], shown_as="")


def _item(kind: str, *words: str) -> str:
    return f"{kind}:{' '.join(words)}"
