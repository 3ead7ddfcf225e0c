"""How much a change matters, and to whom."""

from enum import StrEnum

from matrix.analysis.changes.deltas import Delta
from matrix.facts.audiences import Audience
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS
from matrix.facts.scenarios import PACKAGE
from matrix.results.model import ProbeInfo


class Level(StrEnum):
    """From the gravest down."""

    BREAKING = "breaking"
    RISKY = "risky"
    INFO = "info"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {level: rank for rank, level in enumerate(Level)}
_AUDIENCE_OF_AREA = {
    "app-server": Audience.APP_SERVER,
    "provider": Audience.GATEWAYS,
    "hooks": Audience.HOOKS_AND_MCP,
    "mcp": Audience.HOOKS_AND_MCP,
    "config": Audience.CONFIG,
    "daemon": Audience.PACKAGERS,
}


def audience_of(delta: Delta) -> Audience:
    """That of its kind, unless where it was seen, or what it is about, says more."""
    if delta.scenarios == (PACKAGE,):
        return Audience.PACKAGERS
    if delta.kind in ("effect", "variable") and any(word in delta.fact.lower() for word in ("hook", "mcp", "notify")):
        return Audience.HOOKS_AND_MCP
    only_in_app_server = delta.scenarios and all(name.startswith(FrontEnd.APP_SERVER) for name in delta.scenarios)
    if (delta.kind in ("effect", "warning") and only_in_app_server) or delta.fact == FrontEnd.APP_SERVER.item:
        return Audience.APP_SERVER
    return KINDS[delta.kind].audience


def audience_of_probe(probe: ProbeInfo) -> Audience:
    """The one that it declares, or else that of its area."""
    if probe.audience in list(Audience):
        return Audience(probe.audience)
    return _AUDIENCE_OF_AREA.get(probe.area, Audience.SCRIPTS)
