"""The three ways into Codex, and which of them start on a release."""

from enum import StrEnum

from matrix.results.items import Facts, kind_of, split_scenario
from matrix.results.surface import Surfaces
from matrix.versions import Version

STARTS = Facts(values=("yes",))
_PROTOCOL_KINDS = ("method", "notification", "field", "schema", "call", "reply", "message")
_EXEC_KINDS = ("event", "output", "exit")
_TERMINAL_COMMANDS = ("resume", "fork")


class FrontEnd(StrEnum):
    EXEC = "exec"
    APP_SERVER = "app-server"
    TERMINAL = "terminal"

    @property
    def item(self) -> str:
        return f"start:{self}"

    @property
    def title_in_prose(self) -> str:
        return {FrontEnd.EXEC: "codex exec", FrontEnd.TERMINAL: "the terminal interface"}.get(self, self.value)

    @property
    def subject(self) -> str:
        """The same, at the start of a sentence."""
        return self.title_in_prose.replace("the ", "The ")


def does_not_start(why: str) -> Facts:
    return Facts(values=("no",), note=why)


def stopped_front_ends(surfaces: Surfaces, version: Version) -> dict[FrontEnd, str]:
    """Those that the release has and that do not start, each with what it did."""
    seen = {front_end: surfaces.stored(front_end.item, version) for front_end in FrontEnd}
    return {front_end: facts.note or "" for front_end, facts in seen.items() if facts and facts != STARTS}


def front_end_of(item: str) -> FrontEnd | None:
    """The front end without which the item is of no use, if there is just one."""
    fact, scenario = split_scenario(item)
    kind, first_word = kind_of(fact), fact.partition(":")[2].partition(" ")[0]
    if kind in _PROTOCOL_KINDS:
        return FrontEnd.APP_SERVER
    if scenario:
        return next((front_end for front_end in FrontEnd if scenario.startswith(front_end)), None)
    if kind in _EXEC_KINDS and fact != "output:--version":
        return FrontEnd.EXEC
    if kind in ("command", "flag") and first_word in _TERMINAL_COMMANDS:
        return FrontEnd.TERMINAL
    if kind == "start" or (kind in ("command", "flag") and first_word != FrontEnd.TERMINAL):
        return next((front_end for front_end in FrontEnd if first_word == front_end), None)
    return None
