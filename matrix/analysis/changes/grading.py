"""How much a change matters, and to whom."""

import re
from enum import StrEnum

from matrix.analysis.changes.conditions import is_a_default_of_the_model, is_a_default_policy, is_refused
from matrix.analysis.changes.deltas import Delta, Given
from matrix.facts.audiences import Audience
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS
from matrix.facts.names import kind_of, name_of
from matrix.facts.scenarios import PACKAGE, front_end_in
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
_USERS_OF = {
    FrontEnd.EXEC: Audience.SCRIPTS,
    FrontEnd.APP_SERVER: Audience.APP_SERVER,
    FrontEnd.TERMINAL: Audience.TERMINAL,
}
_TITLE_REQUEST = "model, a title"
ALL_USERS = [Audience.SCRIPTS, Audience.TERMINAL, Audience.APP_SERVER]
# A probe tries one front end. In most areas, all three run the same code.
_AUDIENCES_OF_AREA = {
    **dict.fromkeys(("containment", "conversation", "instructions", "patch", "resume", "skills"), ALL_USERS),
    "app-server": [Audience.APP_SERVER],
    "auth": [Audience.TERMINAL, *ALL_USERS],
    "config": [Audience.CONFIG, *ALL_USERS],
    "daemon": [Audience.PACKAGERS],
    "hooks": [Audience.HOOKS_AND_MCP],
    "mcp": [Audience.HOOKS_AND_MCP, *ALL_USERS],
    "provider": [Audience.GATEWAYS, *ALL_USERS],
    "tui": [Audience.TERMINAL, Audience.SCREEN],
}
# For these kinds, a word in the fact's name says whose it is.
KINDS_ABOUT_ANYTHING = ("effect", "variable", "loads", "run", "exit", "warning", "helper", "control")
AUDIENCES_BY_WORD = {
    "hook|mcp|notify|plugin": [Audience.HOOKS_AND_MCP],
    "keeps drawing|approves": [Audience.SCREEN],
    "asks (about|before)": [Audience.TERMINAL, Audience.SCREEN],
    "built-in provider|a provider on": [Audience.GATEWAYS, *ALL_USERS],
    "auth.json|a prompt in": [Audience.TERMINAL, Audience.CONFIG],
    "a rollout": [Audience.SESSION_FILES],
    "catalogue": [Audience.GATEWAYS, Audience.CONFIG],
    "configuration setting": [Audience.CONFIG, *ALL_USERS],
    "unknown -c key": [Audience.SCRIPTS, Audience.TERMINAL, Audience.CONFIG],
    "of telemetry": [Audience.CONFIG],
    "--listen`": [Audience.APP_SERVER],
    "--remote`": [Audience.APP_SERVER, Audience.TERMINAL],
    "--unshare-": [Audience.PACKAGERS, *ALL_USERS],
    "mode (1049|100[0236])": [Audience.SCREEN, Audience.TERMINAL],
    "can finish (under|where)|a sub-agent's role|^a project's .* with ": [Audience.CONFIG, *ALL_USERS],
}


def audiences_of(delta: Delta) -> list[Audience]:
    """That of its kind, unless where it was seen, or what it is about, says more."""
    usual, name = KINDS[delta.kind].audience, name_of(delta.fact)
    users = [_USERS_OF[front_end] for front_end in FrontEnd if front_end in map(front_end_in, delta.scenarios)]
    if delta.scenarios == (PACKAGE,):
        return [Audience.PACKAGERS]
    if is_a_default_of_the_model(delta):
        return [*sorted(users, key=list(Audience).index), usual]
    if is_a_default_policy(delta):
        return [*users, usual]
    if delta.given & (Given.LEFT_OUT_ELSEWHERE | Given.FOR_A_TITLE) or name == _TITLE_REQUEST:
        return [usual, *users]  # they no longer get what a field asked for, or their provider has to serve a title
    if delta.kind == "shows":
        return [usual, Audience.TERMINAL]
    if delta.kind == "model":
        return [usual, *ALL_USERS]
    if delta.kind == "handling":
        return _audiences_of_a_handling(f"{name} {delta.after.values}")
    if delta.kind == "feature" and is_refused(delta):
        return [usual, Audience.SCRIPTS]
    if delta.kind == "start":
        return [_USERS_OF[FrontEnd(name)], *([Audience.SCREEN] if name == FrontEnd.TERMINAL else [])]
    if delta.kind == "permission":
        return _audiences_of_a_permission(name.partition(": ")[0])
    if delta.kind in KINDS_ABOUT_ANYTHING:
        named = (audiences for words, audiences in AUDIENCES_BY_WORD.items() if re.search(words, name, re.IGNORECASE))
        if audiences := next(named, None):
            return audiences
    if delta.kind in ("flag", "command") and name.split()[0] == FrontEnd.APP_SERVER:
        return [Audience.APP_SERVER, usual]
    if delta.kind in ("flag", "command") and not (delta.owner and name.split()[0] not in ("resume", "fork")):
        return [usual, Audience.TERMINAL]
    return users or [usual] if delta.kind in ("effect", "warning", "cost") else [usual]


def _audiences_of_a_handling(words: str) -> list[Audience]:
    """All three front ends run their turns by the same code."""
    if "in the terminal" in words:
        return [Audience.TERMINAL, Audience.SCREEN]
    others = {
        Audience.HOOKS_AND_MCP: "MCP|hook|plugin",
        Audience.GATEWAYS: "reaches the model|request",
        Audience.SCREEN: "upgrade on offer",
    }
    users = [Audience.APP_SERVER] if "turn/start" in words else [Audience.TERMINAL, *ALL_USERS]
    return [*users, *(audience for audience, named in others.items() if re.search(named, words))]


def _audiences_of_a_permission(setting: str) -> list[Audience]:
    """Only `exec` is tried without approvals, so what a sandbox mode does there stands for the others too."""
    clients = [Audience.APP_SERVER, Audience.TERMINAL]  # the terminal is itself a client of app-server
    if not setting.startswith(FrontEnd.EXEC):
        return clients
    return [Audience.SCRIPTS] if setting.endswith("project") else [Audience.SCRIPTS, *clients]


def audiences_of_probe(probe: ProbeInfo) -> list[Audience]:
    """The one that it declares, or else those of its area and of the front ends and the settings that it names."""
    if probe.audience in list(Audience):
        return [Audience(probe.audience)]
    if "`codex mcp" in probe.behaviour:  # a command of its own, which no front end shares
        return [Audience.HOOKS_AND_MCP, Audience.SCRIPTS, Audience.TERMINAL]
    named = [audience for front_end, audience in _USERS_OF.items() if re.search(rf"\b{front_end}\b", probe.behaviour)]
    if any(kind_of(need) in ("config", "feature") for need in probe.about):
        named.append(Audience.CONFIG)
    return list(dict.fromkeys([*_AUDIENCES_OF_AREA.get(probe.area, [Audience.SCRIPTS]), *named]))
