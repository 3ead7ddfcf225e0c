"""What ordinary commands were seen to do under each of Codex's settings, as one table for each run of releases."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from matrix.facts.names import name_of
from matrix.facts.scenarios import PERMISSIONS
from matrix.results.surface import Surfaces
from matrix.versions import Version

NOT_TRIED = "not tried"
# How each outcome reads: the style of a status, and what it means.
OUTCOMES = {
    "ran": ("pass", "The command had its effect, and nobody was asked."),
    "asked": ("changed", "Codex asked for approval, which the recording declined."),
    "denied": ("not-shipped", "The command started, and the sandbox stopped it."),
    "refused": ("fail", "Codex would not start the command."),
    "hung": ("fail", "Codex fell idle at the command, and its turn never went on."),
    "failed": ("flaky", "The command had no effect, for another reason."),
    "no session": ("unsupported", "Codex does not start with this setting."),
    NOT_TRIED: ("not-run", "The release lacks this setting, or the recording has no answer."),
}

# A setting and a command.
Place = tuple[str, str]


@dataclass(frozen=True)
class Table:
    """Neighbouring releases, oldest first, with the same outcomes."""

    versions: list[Version]
    outcomes: dict[Place, str]

    @property
    def path(self) -> str:
        return f"permissions/{self.versions[0]}/index.html"


@dataclass(frozen=True)
class Permissions:
    surfaces: Surfaces
    line: Sequence[Version]

    @cached_property
    def tables(self) -> list[Table]:
        """Newest first. A release that was not recorded is in none, and parts its neighbours."""
        runs = itertools.groupby(self.line, self._outcomes)
        return [Table(list(versions), outcomes) for outcomes, versions in runs if outcomes][::-1]

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        """By the front end whose name each starts with."""
        names = sorted({setting for setting, _ in self._items}, key=lambda name: (not name.startswith("exec"), name))
        return {front: list(own) for front, own in itertools.groupby(names, lambda name: name.partition(",")[0])}

    @cached_property
    def commands(self) -> list[str]:
        return sorted({command for _, command in self._items if command})

    @cached_property
    def histories(self) -> dict[Place, list[tuple[str, list[Version]]]]:
        """For each place whose outcome has ever changed, its outcomes with their releases, newest first."""
        found = {}
        for place in self.tables[0].outcomes if self.tables else ():
            runs = itertools.groupby(self.tables, lambda table: table.outcomes[place])  # noqa: B023
            history = [(outcome, sorted(at for table in own for at in table.versions)) for outcome, own in runs]
            if history[1:]:
                found[place] = history
        return found

    def table_of(self, version: Version) -> Table | None:
        return next((table for table in self.tables if version in table.versions), None)

    @cached_property
    def _items(self) -> dict[Place, str]:
        """A setting's own item, which says whether Codex starts with it, has no command."""
        facts = self.surfaces.recorded_of_kind.get("permission", {})
        parts = {name_of(fact).partition(": "): items[0] for fact, items in facts.items()}
        return {(setting, command): item for (setting, _, command), item in parts.items()}

    def _outcomes(self, version: Version) -> dict[Place, str]:
        if not self.surfaces.knows(f"@{PERMISSIONS}", version):
            return {}
        stored = {place: self.surfaces.stored(item, version) for place, item in self._items.items()}
        seen = {place: facts.values[0] for place, facts in stored.items() if facts and facts.values[0] in OUTCOMES}
        return {
            (setting, command): seen.get((setting, command)) or seen.get((setting, ""), NOT_TRIED)
            for setting, command in itertools.product(itertools.chain(*self.settings.values()), self.commands)
        }
