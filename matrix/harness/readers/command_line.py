"""Walk a release's commands and flags, and try those that its help leaves out."""

import re
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.help_text import parse_help
from matrix.harness.drivers.run import Run
from matrix.harness.verdict import ControlFailed
from matrix.results.surface import ABSENT, Facts, parent_of
from matrix.sandbox.cell import CellSandbox

_HIDDEN = Facts(hidden=True)
_WITHDRAWN = re.compile(r"no longer|removed|not supported", re.IGNORECASE)


@dataclass
class CommandLine:
    """`spellings` are items of other releases. Those that cannot be tried are added to `unknown`."""

    codex: Codex
    cell: CellSandbox
    spellings: Sequence[str]
    unknown: list[str]

    def read(self) -> dict[str, Facts]:
        self.codex = self.codex.with_homes(user_home="/home/tried")
        with ThreadPoolExecutor(2) as self._pool:
            items = dict(self._below(()))

        def reachable(item: str) -> bool:
            return all(items[parent].usable if parent in items else reachable(parent) for parent in parent_of(item))

        # Such as what lies below an alias that was a command of its own in another release.
        self.unknown += [item for item in self.spellings if item not in items and reachable(item)]
        return items

    def _below(self, path: tuple[str, ...]) -> Iterator[tuple[str, Facts]]:
        page = self.codex.help(*path)
        if not page:
            raise ControlFailed(f"`codex {' '.join(path)}` is listed, and has no help of its own")
        owner = [f"command:{' '.join(path)}"] if path else []
        elsewhere = [re.split("[ :]", item)[-1] for item in self.spellings if parent_of(item) == owner]

        def named(word: str) -> str:
            return f"{'flag' if word.startswith('-') else 'command'}:{' '.join([*path, word])}"

        yield from ((named(name), Facts(values=flag.values)) for name, flag in page.flags.items())
        unlisted = [word for word in elsewhere if word.startswith("-") and word not in page.flags]
        for flag, parses in zip(unlisted, self._pool.map(lambda flag: self._parses(path, flag), unlisted), strict=True):
            if parses and self._parses(path, "--no-such-flag"):  # it passes anything on, so trying shows nothing
                continue
            yield named(flag), _HIDDEN if parses and self._works(path, flag) else ABSENT

        list(self._pool.map(lambda word: self.codex.help(*path, word), page.commands))  # the answers are remembered

        aliases = {alias for names in page.commands.values() for alias in names}
        yield from ((named(alias), Facts()) for alias in aliases)
        for word in dict.fromkeys([*page.commands, *elsewhere]):
            if word.startswith("-") or word in aliases:
                continue
            # Unlike `WORD --help`, `help WORD` refuses a stray word and never runs it.
            found = page if word in page.commands else parse_help(self._ask("help", *path, word).stdout)
            yield named(word), Facts(hidden=found is not page) if found else ABSENT
            if found is page or (found and found.usage == (*path, word)):
                yield from self._below((*path, word))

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
