"""The one table of the kinds of fact. A kind is the word before the colon, as `flag` is in `flag:exec --json`."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto

from matrix.facts.audiences import Audience
from matrix.facts.front_ends import FrontEnd


class Origin(StrEnum):
    """How facts of a kind come to be known."""

    LISTED = "listed"  # a reader asks the release, and the site lists the answers
    DETAIL = "detail"  # the same, but there are too many to list, or they are no part of what it offers
    RECORDED = "recorded"  # a scenario shows them, so their names end in ` @SCENARIO`


class Use(StrEnum):
    """What people do with a fact, which decides the rules that grade a change in it."""

    SENT = "sent"  # they give it to Codex
    READ = "read"  # they get it from Codex
    EITHER = "either"  # each fact says which
    OUTCOME = "outcome"  # it is how something that was tried ended
    DETAIL = "detail"  # they may look at it, and nothing is promised
    OTHER = "other"  # it has rules of its own


class Trait(Flag):
    NONE = 0
    PATHS = auto()  # a name can lie within another, as `usage.total` does in `usage`
    DOTTED_NAMES = auto()  # but a dot in its first word, as in `turn.completed`, is part of that word
    STRICT = auto()  # a strict reader refuses a new record of this kind, or a new field at its top
    LONG_LIST = auto()  # one that comes as another goes is seldom the same thing renamed
    TRIED = auto()  # a release that does not list one may take it all the same, so it is tried
    INPUT = auto()  # a probe can depend on its being there


@dataclass(frozen=True)
class Kind:
    """`place` completes "In …, X is gone". It is followed by the name of what X is part of, unless there is a `whole`
    and X is part of nothing. A fact is of no use without its kind's `front_end`."""

    name: str
    origin: Origin
    use: Use
    audience: Audience
    place: str
    traits: Trait = Trait.NONE
    front_end: FrontEnd | None = None
    whole: str = ""


_LISTED, _DETAIL, _RECORDED = Origin.LISTED, Origin.DETAIL, Origin.RECORDED
_SCRIPTS, _APP_SERVER, _CONFIG = Audience.SCRIPTS, Audience.APP_SERVER, Audience.CONFIG
_SESSION_FILES, _GATEWAYS = Audience.SESSION_FILES, Audience.GATEWAYS
_HOOKS_AND_MCP, _PACKAGERS = Audience.HOOKS_AND_MCP, Audience.PACKAGERS
_A_LIST_OF_INPUTS = Trait.LONG_LIST | Trait.INPUT
_PAYLOAD = Trait.PATHS | Trait.STRICT
_SERVER, _EXEC, _TERMINAL = FrontEnd.APP_SERVER, FrontEnd.EXEC, FrontEnd.TERMINAL

_TABLE = (
    Kind("command", _LISTED, Use.SENT, _SCRIPTS, "the commands", _A_LIST_OF_INPUTS | Trait.TRIED),
    Kind("flag", _LISTED, Use.SENT, _SCRIPTS, "the flags", _A_LIST_OF_INPUTS | Trait.TRIED),
    Kind("method", _LISTED, Use.SENT, _APP_SERVER, "app-server's methods", _A_LIST_OF_INPUTS, _SERVER),
    Kind("notification", _LISTED, Use.READ, _APP_SERVER, "app-server's notifications", _A_LIST_OF_INPUTS, _SERVER),
    Kind("field", _LISTED, Use.EITHER, _APP_SERVER, "app-server's", Trait.INPUT, _SERVER, "app-server's fields"),
    Kind("feature", _LISTED, Use.OTHER, _CONFIG, "the features", _A_LIST_OF_INPUTS),
    Kind("config", _LISTED, Use.SENT, _CONFIG, "config.toml", _A_LIST_OF_INPUTS | Trait.TRIED | Trait.PATHS),
    Kind("tool", _LISTED, Use.READ, _GATEWAYS, "the tools of a model that Codex does not know", Trait.INPUT),
    Kind("file", _LISTED, Use.READ, _PACKAGERS, "the package's files"),
    Kind("schema", _DETAIL, Use.EITHER, _APP_SERVER, "app-server's type", Trait.PATHS, _SERVER, "app-server's types"),
    Kind("setting", _DETAIL, Use.OUTCOME, _CONFIG, "config.toml", Trait.TRIED),
    Kind("start", _DETAIL, Use.OTHER, _SCRIPTS, "the front ends"),
    Kind("endpoint", _RECORDED, Use.READ, _GATEWAYS, "the endpoints that Codex calls"),
    Kind("header", _RECORDED, Use.READ, _GATEWAYS, "the headers of requests to the model", Trait.PATHS),
    Kind("request", _RECORDED, Use.READ, _GATEWAYS, "requests to the model", _PAYLOAD),
    Kind(
        "offered",
        _RECORDED,
        Use.READ,
        _GATEWAYS,
        "the tools that the model is offered",
        Trait.PATHS | Trait.DOTTED_NAMES,
    ),
    Kind(
        "parameter",
        _RECORDED,
        Use.DETAIL,
        _GATEWAYS,
        "the parameters of the tool",
        Trait.PATHS,
        whole="the tools' parameters",
    ),
    Kind("context", _RECORDED, Use.DETAIL, _GATEWAYS, "what the model is told"),
    Kind("event", _RECORDED, Use.READ, _SCRIPTS, "`exec --json` events", _PAYLOAD | Trait.DOTTED_NAMES, _EXEC),
    Kind("output", _RECORDED, Use.READ, _SCRIPTS, "what `codex exec` prints"),
    Kind("exit", _RECORDED, Use.OUTCOME, _SCRIPTS, "the ways that `codex exec` ends", front_end=_EXEC),
    Kind("warning", _RECORDED, Use.OTHER, _SCRIPTS, "Codex's warnings", Trait.LONG_LIST),
    Kind("variable", _RECORDED, Use.READ, _SCRIPTS, "the variables that commands see"),
    Kind("effect", _RECORDED, Use.OUTCOME, _SCRIPTS, "what was observed"),
    Kind("call", _RECORDED, Use.OUTCOME, _APP_SERVER, "app-server's calls", front_end=_SERVER),
    Kind(
        "reply", _RECORDED, Use.READ, _APP_SERVER, "app-server's reply to", Trait.PATHS, _SERVER, "app-server's replies"
    ),
    Kind(
        "message", _RECORDED, Use.READ, _APP_SERVER, "what app-server sends", Trait.PATHS | Trait.DOTTED_NAMES, _SERVER
    ),
    Kind("rollout", _RECORDED, Use.READ, _SESSION_FILES, "rollout records", Trait.PATHS),
    Kind("home", _RECORDED, Use.READ, _SESSION_FILES, "the files under CODEX_HOME", Trait.PATHS),
    Kind("database", _RECORDED, Use.DETAIL, _SESSION_FILES, "the databases under CODEX_HOME", Trait.PATHS),
    Kind("hook", _RECORDED, Use.READ, _HOOKS_AND_MCP, "hook payloads", _PAYLOAD),
    Kind("notify", _RECORDED, Use.READ, _HOOKS_AND_MCP, "`notify` payloads", _PAYLOAD),
    Kind("mcp", _RECORDED, Use.READ, _HOOKS_AND_MCP, "what Codex says to an MCP server", _PAYLOAD),
    Kind("manifest", _RECORDED, Use.READ, _PACKAGERS, "the npm manifest", Trait.PATHS),
    Kind("size", _RECORDED, Use.READ, _GATEWAYS, "sizes"),
    Kind("follows", _RECORDED, Use.READ, _APP_SERVER, "the notifications that follow", Trait.PATHS, _SERVER, "calls"),
    Kind("run", _RECORDED, Use.OUTCOME, _SCRIPTS, "the ways that commands end"),
    Kind("printed", _RECORDED, Use.READ, _SCRIPTS, "what commands print", Trait.PATHS),
    Kind("writes", _RECORDED, Use.DETAIL, _SESSION_FILES, "the files that commands change"),
    Kind("use", _RECORDED, Use.OUTCOME, _GATEWAYS, "the ways that calls to tools end"),
    Kind("result", _RECORDED, Use.DETAIL, _GATEWAYS, "the results of tools", Trait.PATHS | Trait.DOTTED_NAMES),
    Kind("logged", _RECORDED, Use.OTHER, _SCRIPTS, "what Codex logs on standard error", Trait.LONG_LIST),
    Kind("screen", _RECORDED, Use.READ, _SCRIPTS, "the terminal's screens", Trait.PATHS, _TERMINAL),
    Kind("shows", _RECORDED, Use.OTHER, _SCRIPTS, "the first screens of slash commands", Trait.PATHS, _TERMINAL),
    Kind("slash", _RECORDED, Use.SENT, _SCRIPTS, "the slash commands", Trait.LONG_LIST, _TERMINAL),
    Kind("permission", _RECORDED, Use.OUTCOME, _SCRIPTS, "what commands may do"),
    Kind("loads", _RECORDED, Use.OUTCOME, _CONFIG, "the files that Codex loads"),
    Kind("helper", _RECORDED, Use.DETAIL, _PACKAGERS, "the programs that Codex runs", Trait.PATHS),
    Kind("oauth", _RECORDED, Use.READ, _HOOKS_AND_MCP, "signing in to an MCP server", Trait.PATHS),
    Kind("stream", _RECORDED, Use.OUTCOME, _GATEWAYS, "the streams that Codex reads"),
    Kind("served", _RECORDED, Use.READ, _HOOKS_AND_MCP, "`codex mcp-server`", Trait.PATHS),
    Kind("control", _RECORDED, Use.OTHER, _SCRIPTS, "what Codex asks of the terminal", Trait.LONG_LIST, _TERMINAL),
    Kind("cost", _RECORDED, Use.OTHER, _SCRIPTS, "what Codex costs"),
    Kind("platform", _RECORDED, Use.READ, _PACKAGERS, "the platforms that have a package", Trait.LONG_LIST),
    Kind("walked", _RECORDED, Use.OTHER, _SCRIPTS, "what was exercised"),
)
KINDS = {kind.name: kind for kind in _TABLE}


def kinds_from(*origins: Origin) -> tuple[str, ...]:
    return tuple(kind.name for kind in _TABLE if kind.origin in origins)


def kinds_used(*uses: Use) -> frozenset[str]:
    return frozenset(kind.name for kind in _TABLE if kind.use in uses)


def kinds_with(trait: Trait) -> frozenset[str]:
    return frozenset(kind.name for kind in _TABLE if trait in kind.traits)


LISTED_KINDS = kinds_from(Origin.LISTED)
DECLARED_KINDS = kinds_from(Origin.LISTED, Origin.DETAIL)
RECORDED_KINDS = kinds_from(Origin.RECORDED)
