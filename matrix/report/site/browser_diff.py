"""What a browser needs to compare two releases: the facts, the tables that grade them, and site/diff/ as a script."""

from collections import defaultdict
from collections.abc import Hashable
from types import FunctionType

import msgspec

from matrix import paths
from matrix.analysis.changes import (
    consequences,
    grading,
    new_values,
    phrases,
    ranking,
    side_requests,
    switches,
    wording,
)
from matrix.analysis.changes.conditions import Composed
from matrix.analysis.changes.deltas import owners_of
from matrix.analysis.changes.rules import RULES
from matrix.facts.audiences import Share
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import DECLARED_KINDS, KINDS, Kind, Trait, kinds_with
from matrix.facts.names import kind_of, name_of, split_scenario
from matrix.facts.outcomes import REFUSED_AS_A_FLAG
from matrix.facts.scenarios import (
    CIRCUMSTANCES,
    CUSTOM_MODEL,
    DEFAULTS,
    TUNED,
    WALKS,
    WITH_THE_DEFAULT_MODEL,
    front_end_in,
)
from matrix.report.site.view import View, grouped
from matrix.results.items import Facts
from matrix.results.timeline import Timelines


def script() -> str:
    """In one function, so that its names stay its own. A page opened from file:// may not import a module."""
    paths_in_order = sorted((paths.SITE / "diff").glob("*.js"))
    body = "\n".join(path.read_text(encoding="utf-8") for path in paths_in_order)
    shown = "{ gradedChanges, notRecorded }"
    return f'const {shown} = (() => {{\n"use strict";\n{body}\nreturn {shown};\n}})();\n'


def data(view: View) -> dict[str, object]:
    """A position is an index into `releases`. A timeline is a list of positions, each with what holds from there."""
    timelines = view.whole.timelines
    return {
        "releases": [version.name for version in timelines.line],
        **_items(timelines),
        **_across_releases(timelines),
        "scopes": _scopes(timelines),
        "frontEnds": {name: front_end_in(name) for name in timelines.surfaces.scenarios},
        **_tables(),
    }


def _items(timelines: Timelines) -> dict[str, object]:
    """Each is its fact, its scenario, its timeline and its owners. The last two are numbers, as the facts are."""
    surfaces, ours = timelines.surfaces, kinds_with(Trait.NO_CHANGE)
    names = sorted(item for item in surfaces.items if kind_of(item) not in ours)
    numbers = {name: number for number, name in enumerate(names)}
    facts: dict[Facts, int] = {}
    lines: dict[Hashable, int] = {}
    items = []
    for name in names:
        line = tuple((start, one and facts.setdefault(one, len(facts))) for start, one in timelines.facts(name))
        owners = [numbers[owner] for owner in owners_of(name, surfaces)]
        items.append((*split_scenario(name), lines.setdefault(line, len(lines)), owners))
    return {"items": items, "timelines": list(lines), "facts": msgspec.to_builtins(list(facts))}


def _across_releases(timelines: Timelines) -> dict[str, object]:
    positions = {version.name: position for position, version in enumerate(timelines.line)}
    last_accepted, experiments = {}, defaultdict(list)
    for item, spans in timelines.surfaces.items.items():
        for span in spans if kind_of(item) in ("setting", switches.UNDO) else ():
            if kind_of(item) == switches.UNDO:
                experiments[name_of(item)].append({"position": positions[span.first], "undone": span.facts.values})
            elif span.facts.values == ("accepted",):
                last_accepted[item] = positions[span.first]
    return {"lastAccepted": last_accepted, "experiments": experiments}


def _scopes(timelines: Timelines) -> dict[str, object]:
    surfaces, line = timelines.surfaces, timelines.line

    def timeline(scope: str) -> list[object]:
        readings = [{"revision": surfaces.revision(scope, at), "isKnown": surfaces.knows(scope, at)} for at in line]
        return [run[0] for run in grouped(enumerate(readings), lambda pair: tuple(pair[1].values()))]

    return {scope: timeline(scope) for scope in (*DECLARED_KINDS, *(f"@{name}" for name in surfaces.scenarios))}


def _tables() -> dict[str, object]:
    rules = [
        {"id": rule.id, "level": rule.level, "kinds": sorted(rule.kinds), "when": _spelled(rule.when), "why": rule.why}
        | {"share": rule.share, "isAFix": rule.is_a_fix}
        for rule in RULES
    ]
    return {
        "kinds": {name: _kind(kind) for name, kind in KINDS.items()},
        "rules": rules,
        "harm": ranking.HARM,
        "everyone": Share.EVERYONE,
        "mostHeadlines": ranking.MOST_HEADLINES,
        "leastForAHeadline": ranking.LEAST_FOR_A_HEADLINE,
        "refusedAsAFlag": REFUSED_AS_A_FLAG,
        "walks": sorted(WALKS),
        "circumstances": CIRCUMSTANCES,
        "defaultsScenario": DEFAULTS,
        "withTheDefaultModel": WITH_THE_DEFAULT_MODEL,
        "customModelScenario": CUSTOM_MODEL,
        "tunedScenario": TUNED,
        "newValues": {"lead": new_values.LEAD, "remedy": new_values.REMEDY},
        "chosenForEachRequest": side_requests.CHOSEN_FOR_EACH_REQUEST,
        "onTheOlder": switches.ON_THE_OLDER,
        "settingKeys": switches.SETTING_KEYS,
        "kindsAboutAnything": grading.KINDS_ABOUT_ANYTHING,
        "audiencesByWord": grading.AUDIENCES_BY_WORD,
        "ourValues": phrases.OUR_VALUES,
        "consequences": consequences.CONSEQUENCES,
        "programs": consequences.PROGRAMS,
        "places": wording.PLACES,
        "whatWeSee": wording.WHAT_WE_SEE,
        "frontEndSubjects": {front_end: front_end.subject for front_end in FrontEnd},
    }


def _kind(kind: Kind) -> dict[str, object]:
    plain = {key: getattr(kind, key) for key in ("use", "audience", "share", "subject", "verb")}
    return plain | {"traits": [trait.name for trait in kind.traits], "frontEnd": kind.front_end}


def _spelled(part: object) -> object:
    """A condition as a list: its name in JavaScript, and then what it was made from."""
    if not isinstance(part, Composed | FunctionType):
        return part
    name, parts = (part.maker, part.parts) if isinstance(part, Composed) else (part.__name__, ())
    first, *rest = name.lstrip("_").split("_")
    return [first + "".join(map(str.capitalize, rest)), *map(_spelled, parts)]
