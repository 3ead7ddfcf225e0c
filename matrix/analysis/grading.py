"""How much a difference matters, and to whom. That follows from the direction in which a value travels."""

import re
from enum import StrEnum

from matrix.analysis.deltas import Delta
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


class Audience(StrEnum):
    SCRIPTS = "scripts"
    APP_SERVER = "app-server"
    SESSION_FILES = "session-files"
    GATEWAYS = "gateways"
    HOOKS_AND_MCP = "hooks-mcp"
    CONFIG = "config"
    PACKAGERS = "packagers"

    @property
    def who(self) -> str:
        return {
            Audience.SCRIPTS: "Scripts and the terminal",
            Audience.APP_SERVER: "App-server clients",
            Audience.SESSION_FILES: "Readers of session files",
            Audience.GATEWAYS: "Gateways and providers",
            Audience.HOOKS_AND_MCP: "Hooks and MCP servers",
            Audience.CONFIG: "Anyone with a config.toml",
            Audience.PACKAGERS: "Packagers",
        }[self]


_KINDS = {
    Audience.SCRIPTS: ("command", "flag", "event", "output", "exit", "warning", "variable", "effect"),
    Audience.APP_SERVER: ("method", "notification", "field", "schema", "call", "reply", "message"),
    Audience.SESSION_FILES: ("rollout", "home", "database"),
    Audience.GATEWAYS: ("tool", "endpoint", "header", "request", "offered", "parameter", "context", "size"),
    Audience.HOOKS_AND_MCP: ("hook", "notify", "mcp"),
    Audience.CONFIG: ("feature", "config", "setting"),
    Audience.PACKAGERS: ("file", "manifest"),
}
_AREAS = {
    Audience.APP_SERVER: ("app-server",),
    Audience.GATEWAYS: ("provider",),
    Audience.HOOKS_AND_MCP: ("hooks", "mcp"),
    Audience.CONFIG: ("config",),
    Audience.PACKAGERS: ("daemon",),
}
_SENT_KINDS = ("command", "flag", "method", "config")
# A strict reader of these refuses a new record, or a new field at its top.
_STRICTLY_READ = ("request", "event", "hook", "notify", "mcp")
_UNFINISHED_STAGES = ("under development", "deprecated")


def audience_of(delta: Delta) -> Audience:
    words = delta.fact.lower()
    if delta.scenarios == ("package",):
        return Audience.PACKAGERS
    if delta.kind in ("effect", "variable") and any(word in words for word in ("hook", "mcp", "notify")):
        return Audience.HOOKS_AND_MCP
    if (
        delta.kind in ("effect", "warning")
        and delta.scenarios
        and all("app-server" in name for name in delta.scenarios)
    ):
        return Audience.APP_SERVER
    return Audience.APP_SERVER if delta.fact == "start:app-server" else audience_of_kind(delta.kind)


def audience_of_kind(kind: str) -> Audience:
    return next((audience for audience, kinds in _KINDS.items() if kind in kinds), Audience.SCRIPTS)


def audience_of_probe(probe: ProbeInfo) -> Audience:
    """The one that it declares, or else that of its area."""
    if probe.audience in list(Audience):
        return Audience(probe.audience)
    return next((audience for audience, areas in _AREAS.items() if probe.area in areas), Audience.SCRIPTS)


def level_of(delta: Delta) -> Level:
    if delta.what in ("marks", "size"):
        newly_experimental = delta.after.experimental and not delta.before.experimental
        return Level.RISKY if newly_experimental and delta.kind == "method" else Level.INFO
    if delta.what == "default":  # a release can begin or cease to state a default that it always had
        stated = all(facts.default is not None or facts.default_value for facts in (delta.before, delta.after))
        return Level.RISKY if stated else Level.INFO
    match delta.kind:
        case "setting" | "call" | "exit" | "effect":
            return _level_of_outcome(delta)
        case "start":
            return Level.BREAKING if delta.before.values == ("yes",) and delta.what == "values" else Level.INFO
        case "feature":
            was_on_offer = delta.before.default or delta.before.stage not in _UNFINISHED_STAGES
            return Level.RISKY if delta.what == "removed" and was_on_offer else Level.INFO
        case "warning":
            return Level.RISKY if delta.what == "added" else Level.INFO
        case "tool" | "offered" if delta.what in ("removed", "added"):
            return Level.RISKY if delta.what == "removed" else Level.INFO
        case "parameter" | "context" | "database":
            return Level.RISKY if _loses_something(delta) else Level.INFO
    sent, received = _directions(delta)
    levels = [_level_if_sent(delta) if sent else Level.INFO, _level_if_received(delta) if received else Level.INFO]
    level = min(levels, key=lambda level: level.rank)
    # Codex promises nothing about what it marks as experimental.
    return Level.RISKY if level is Level.BREAKING and delta.before.experimental else level


def _directions(delta: Delta) -> tuple[bool, bool]:
    """Whether people send it, and whether they read it."""
    if flow := delta.after.flow or delta.before.flow:
        return flow != "received", flow != "sent"
    if delta.kind == "field":
        read = " result" in delta.fact
        return not read, read
    return delta.kind in _SENT_KINDS, delta.kind not in _SENT_KINDS


def _level_of_outcome(delta: Delta) -> Level:
    """For what was tried: a setting, a call, a command, or something that should take effect."""
    if delta.what != "values":
        return Level.INFO
    if delta.before.values[0] in ("accepted", "ok", "exit 0", "yes") or delta.after.values[0] in (
        "refused",
        "never exits",
    ):
        return Level.BREAKING
    return Level.INFO if delta.after.values[0] in ("accepted", "ignored", "ok") else Level.RISKY


def _loses_something(delta: Delta) -> bool:
    return delta.what == "removed" or (delta.what == "values" and bool(delta.gone) and "sha256" not in delta.gone[0])


def _level_if_sent(delta: Delta) -> Level:
    narrowed = delta.what == "types" and not {*delta.before.types} <= {*delta.after.types}
    demanded = delta.what == "required" and delta.after.required
    return Level.BREAKING if _loses_something(delta) or narrowed or demanded else Level.INFO


def _level_if_received(delta: Delta) -> Level:
    declared = delta.kind in ("schema", "field")
    match delta.what:
        case "removed":
            # One variant fewer in a schema or in a request's lists troubles no reader.
            is_variant = delta.leaf.startswith("[") and (declared or delta.kind == "request")
            return Level.INFO if is_variant else Level.BREAKING
        case "required":
            return Level.RISKY if delta.before.required else Level.INFO
        case "types":
            new_types = {*delta.after.types} - {*delta.before.types}
            if not new_types or delta.before.types == ("null",):
                return Level.INFO
            return Level.RISKY if {*delta.before.types} <= {*delta.after.types} else Level.BREAKING
        case "values":
            # What app-server really sends is mostly data. Its enums are in its schema.
            is_number = delta.kind != "request" and "".join(delta.come).isdigit()
            is_data = delta.kind in ("reply", "message") or is_number or "metadata" in delta.fact
            return Level.RISKY if delta.come and not is_data else Level.INFO
    return Level.RISKY if _is_new_to_a_strict_reader(delta) else Level.INFO


def _is_new_to_a_strict_reader(delta: Delta) -> bool:
    name = delta.fact.partition(":")[2]
    if delta.leaf.startswith("["):  # a new variant
        return delta.leaf != "[]"
    if delta.kind == "header":
        return "encoding" in name or "upgrade" in name
    if delta.kind in ("endpoint", "rollout", "manifest"):
        return not delta.owner or name.startswith("every record")
    if delta.kind == "request":  # a provider checks the whole body, except its free-form metadata
        return not re.match(r"\w*metadata\.", name)
    if delta.kind == "mcp" and "capabilities" in name:
        return True
    is_at_the_top = "." not in name.partition(" ")[2]
    return is_at_the_top and (delta.kind in _STRICTLY_READ or name.startswith("every message"))
