"""The one table of the kinds of fact. A kind is the word before the colon, as `flag` is in `flag:exec --json`."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto

from matrix.facts.audiences import Audience, Share
from matrix.facts.front_ends import FrontEnd


class Origin(StrEnum):
    """How facts of a kind come to be known."""

    LISTED = "listed"  # a reader asks the release, and the site lists the answers
    DETAIL = "detail"  # the same, but there are too many to list, or they are no part of what it offers
    RECORDED = "recorded"  # a scenario shows them, so their names end in ` @SCENARIO`
    EXPERIMENT = "experiment"  # they come of recording a release again with a default set back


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
    NO_CHANGE = auto()  # it is about our measuring, so a difference in it is no change in Codex


@dataclass(frozen=True)
class Kind:
    """`subject` and `verb` make a sentence: "A request to the model no longer has X".

    `share` is how many people one fact of the kind matters to. A fact is of no use without its kind's `front_end`.
    """

    name: str
    origin: Origin
    use: Use
    audience: Audience
    share: Share
    subject: str
    verb: str
    traits: Trait = Trait.NONE
    front_end: FrontEnd | None = None


_LISTED, _DETAIL, _RECORDED = Origin.LISTED, Origin.DETAIL, Origin.RECORDED
_SENT, _READ, _OUTCOME, _OTHER = Use.SENT, Use.READ, Use.OUTCOME, Use.OTHER
_PEOPLE, _SCRIPTS, _CLIENTS, _SCREEN = Audience.TERMINAL, Audience.SCRIPTS, Audience.APP_SERVER, Audience.SCREEN
_FILES, _GATEWAYS, _CONFIG = Audience.SESSION_FILES, Audience.GATEWAYS, Audience.CONFIG
_HOOKS, _PACKAGERS = Audience.HOOKS_AND_MCP, Audience.PACKAGERS
_FEW, _SOME, _MANY = Share.FEW, Share.SOME, Share.MANY
_PATHS, _LIST, _DOTTED = Trait.PATHS, Trait.LONG_LIST, Trait.PATHS | Trait.DOTTED_NAMES
_INPUTS, _PAYLOAD = Trait.LONG_LIST | Trait.INPUT, Trait.PATHS | Trait.STRICT
_SERVER, _EXEC, _TERMINAL = FrontEnd.APP_SERVER, FrontEnd.EXEC, FrontEnd.TERMINAL

_TABLE = (
    Kind("command", _LISTED, _SENT, _SCRIPTS, _MANY, "Codex", "has", _INPUTS | Trait.TRIED),
    Kind("flag", _LISTED, _SENT, _SCRIPTS, _MANY, "`codex`", "takes", _INPUTS | Trait.TRIED),
    Kind("method", _LISTED, _SENT, _CLIENTS, _SOME, "app-server", "has the method", _INPUTS, _SERVER),
    Kind("notification", _LISTED, _READ, _CLIENTS, _SOME, "app-server", "has the notification", _INPUTS, _SERVER),
    Kind("field", _LISTED, Use.EITHER, _CLIENTS, _SOME, "app-server's protocol", "has", Trait.INPUT, _SERVER),
    Kind("feature", _LISTED, _OTHER, _CONFIG, _FEW, "Codex", "has the feature", _INPUTS),
    Kind("config", _LISTED, _SENT, _CONFIG, _SOME, "config.toml", "has", _INPUTS | Trait.TRIED | _PATHS),
    Kind("tool", _LISTED, _READ, _GATEWAYS, _FEW, "A model that Codex does not know", "is offered", Trait.INPUT),
    Kind("file", _LISTED, _READ, _PACKAGERS, _SOME, "The package", "has"),
    Kind("schema", _DETAIL, Use.EITHER, _CLIENTS, _SOME, "app-server's schema", "has", _PATHS, _SERVER),
    Kind("setting", _DETAIL, _OUTCOME, _CONFIG, _MANY, "A line of config.toml", "is", Trait.TRIED),
    Kind("start", _DETAIL, _OTHER, _SCRIPTS, Share.EVERYONE, "A front end", "starts"),
    # What reaches the provider
    Kind("endpoint", _RECORDED, _READ, _GATEWAYS, _SOME, "Codex", "calls"),
    Kind("header", _RECORDED, _READ, _GATEWAYS, _SOME, "A request to the model", "has the header", _PATHS),
    Kind("request", _RECORDED, _READ, _GATEWAYS, _SOME, "A request to the model", "has", _PAYLOAD),
    Kind("offered", _RECORDED, _READ, _GATEWAYS, _FEW, "The model", "is offered", _DOTTED),
    Kind("parameter", _RECORDED, Use.DETAIL, _GATEWAYS, _FEW, "A tool", "has the parameter", _PATHS),
    Kind("context", _RECORDED, Use.DETAIL, _GATEWAYS, _FEW, "The model's context", "has"),
    Kind("size", _RECORDED, _READ, _GATEWAYS, _FEW, "A size", "is"),
    Kind("use", _RECORDED, _OUTCOME, _GATEWAYS, _FEW, "A call to a tool", "is"),
    Kind("result", _RECORDED, _OTHER, _GATEWAYS, _FEW, "A tool's result", "has", _PATHS),
    Kind("stream", _RECORDED, _OUTCOME, _GATEWAYS, _MANY, "A stream from the provider", "is"),
    Kind("model", _RECORDED, _OTHER, _PEOPLE, _SOME, "app-server's `model/list`", "has the model", _LIST),
    # What a script sees
    Kind("event", _RECORDED, _READ, _SCRIPTS, _MANY, "`codex exec --json`", "prints", _PAYLOAD | _DOTTED, _EXEC),
    Kind("output", _RECORDED, _READ, _SCRIPTS, _SOME, "`codex exec`", "prints"),
    Kind("exit", _RECORDED, _OUTCOME, _SCRIPTS, _MANY, "`codex exec`", "ends with", front_end=_EXEC),
    Kind("warning", _RECORDED, _OTHER, _SCRIPTS, _SOME, "Codex", "warns", _LIST),
    Kind("logged", _RECORDED, _OTHER, _SCRIPTS, _SOME, "Codex", "logs", _LIST),
    Kind("variable", _RECORDED, _READ, _SCRIPTS, _FEW, "A command that Codex runs", "sees the variable"),
    Kind("effect", _RECORDED, _OUTCOME, _SCRIPTS, _MANY, "Something that was watched for", "is"),
    Kind("handling", _RECORDED, _OUTCOME, _PEOPLE, _SOME, "Something that happens in a turn", "is"),
    Kind("run", _RECORDED, _OUTCOME, _SCRIPTS, _SOME, "A subcommand", "ends with"),
    Kind("printed", _RECORDED, _READ, _SCRIPTS, _SOME, "A subcommand", "prints", _PATHS),
    Kind("permission", _RECORDED, _OUTCOME, _SCRIPTS, _MANY, "A command that the model asks for", "is"),
    # What a client of app-server sees
    Kind("call", _RECORDED, _OUTCOME, _CLIENTS, _SOME, "app-server", "answers", front_end=_SERVER),
    Kind("reply", _RECORDED, _READ, _CLIENTS, _SOME, "app-server's reply", "has", _PATHS, _SERVER),
    Kind("message", _RECORDED, _READ, _CLIENTS, _SOME, "app-server", "sends", _DOTTED, _SERVER),
    Kind("follows", _RECORDED, Use.DETAIL, _CLIENTS, _FEW, "app-server", "sends", _PATHS, _SERVER),
    # What the terminal shows
    Kind("screen", _RECORDED, _READ, _SCREEN, _SOME, "The terminal", "shows", _PATHS, _TERMINAL),
    Kind("shows", _RECORDED, _OTHER, _SCREEN, _FEW, "A slash command", "shows", _PATHS, _TERMINAL),
    Kind("control", _RECORDED, _OTHER, _SCREEN, _FEW, "The terminal interface", "uses", _LIST, _TERMINAL),
    Kind("slash", _RECORDED, _SENT, _PEOPLE, _MANY, "The slash menu", "has", _LIST, _TERMINAL),
    Kind("cost", _RECORDED, _OTHER, _PEOPLE, _MANY, "A cost", "is"),
    # Files, hooks and servers
    Kind("rollout", _RECORDED, _READ, _FILES, _SOME, "A session file", "has", _PATHS),
    Kind("home", _RECORDED, _READ, _FILES, _SOME, "CODEX_HOME", "has", _PATHS),
    Kind("database", _RECORDED, Use.DETAIL, _FILES, _FEW, "A database in CODEX_HOME", "has", _PATHS),
    Kind("writes", _RECORDED, Use.DETAIL, _FILES, _FEW, "A subcommand", "writes"),
    Kind("loads", _RECORDED, _OUTCOME, _CONFIG, _SOME, "A file that a person or a tool wrote", "is"),
    Kind("hook", _RECORDED, _READ, _HOOKS, _SOME, "A hook's input", "has", _PAYLOAD),
    Kind("notify", _RECORDED, _READ, _HOOKS, _SOME, "The argument of `notify`", "has", _PAYLOAD),
    Kind("mcp", _RECORDED, _READ, _HOOKS, _SOME, "An MCP server", "is sent", _PAYLOAD),
    Kind("oauth", _RECORDED, Use.DETAIL, _HOOKS, _FEW, "An MCP server's issuer", "is sent", _PATHS),
    Kind("served", _RECORDED, _READ, _HOOKS, _SOME, "`codex mcp-server`", "has", _PATHS),
    Kind("telemetry", _RECORDED, Use.DETAIL, _CONFIG, _FEW, "A collector of telemetry", "is sent", _DOTTED),
    # The package and its host
    Kind("manifest", _RECORDED, _READ, _PACKAGERS, _SOME, "The npm manifest", "has", _PATHS),
    Kind("platform", _RECORDED, _READ, _PACKAGERS, _MANY, "The release", "has a package for", _LIST),
    Kind("helper", _RECORDED, _OTHER, _PACKAGERS, _SOME, "Codex", "runs", _PATHS),
    # Our own records
    Kind("walked", _RECORDED, _OTHER, _SCRIPTS, _FEW, "Something that the release declares", "is", Trait.NO_CHANGE),
    Kind("undo", Origin.EXPERIMENT, _OTHER, _CONFIG, _FEW, "A setting", "takes back", Trait.NO_CHANGE),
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
