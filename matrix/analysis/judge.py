"""Whether a release meets a need. Every command and page that answers this question asks `judge`."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

import msgspec

from matrix.analysis.history import worded
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import RECORDED_KINDS
from matrix.facts.names import (
    HIDDEN_ALIASES,
    PROBE,
    front_end_of,
    kind_of,
    provider_that_speaks,
    scope_of,
    split_scenario,
)
from matrix.facts.outcomes import is_final, went_well
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

# How serde words a refusal that is about the value that was tried, and not about its key.
_ABOUT_THE_VALUE = re.compile(r"invalid (type|length|value)|unknown variant|any variant|missing field|wanted ")


class Judgement(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNMEASURED = "unmeasured"


class Reason(msgspec.Struct, frozen=True):
    """Whether one release meets one need, and why."""

    need: str
    answer: Judgement
    why: str


Finding = tuple[Judgement, str]


def judge(matrix: Matrix, surfaces: Surfaces, need: str, version: Version) -> Reason:
    """A need is an item, perhaps with `=VALUE`, or `probe:ID`."""
    if finding := release_obstacle(matrix, version):
        return Reason(need, *finding)
    if need.startswith(PROBE):
        return Reason(need, *_of_probe(matrix, need.removeprefix(PROBE), version))
    name, value = name_and_value(surfaces, need)
    if finding := _of_front_end(surfaces, name, version):
        return Reason(need, *finding)
    if kind_of(need) in RECORDED_KINDS:
        return Reason(need, *_of_recorded(surfaces, name, value, version))
    return Reason(need, *_of_declared(surfaces, need, version))


def release_obstacle(matrix: Matrix, version: Version) -> Finding | None:
    """What decides every need at once."""
    if why := matrix.unavailable(version):
        return Judgement.UNMEASURED, f"unavailable: {why}"
    if why := matrix.start_failure(version):
        return Judgement.UNMET, f"it does not start: {why}"
    return None


def evidence_for(surfaces: Surfaces, need: str) -> Iterator[str]:
    """Every item whose facts can decide a need that is not a probe's."""
    yield from (front_end.item for front_end in FrontEnd)
    name, _ = name_and_value(surfaces, need)
    yield from surfaces.recorded.get(name) or [name]
    yield from surfaces.tried.get(name, ())
    yield from surfaces.items.keys() & {as_setting(need)}


def as_setting(need: str) -> str:
    """The line of config.toml that a need such as `config:KEY=VALUE` stands for, or nothing."""
    key, _, value = need.removeprefix("config:").partition("=")
    if key == "model_providers.NAME.wire_api" and value:
        return f"setting:{provider_that_speaks(value)}"
    return f'setting:{key} = "{value}"' if kind_of(need) == "config" and value else ""


def name_and_value(surfaces: Surfaces, need: str) -> tuple[str, str]:
    """Either may hold an equals sign of its own."""
    if "=" not in need:
        return need, ""
    cuts = [len(need), *(found.start() for found in re.finditer("=", need))]
    end = next((cut for cut in cuts if need[:cut] in surfaces.items or need[:cut] in surfaces.recorded), len(need))
    return need[:end], need[end + 1 :]


def _of_probe(matrix: Matrix, name: str, version: Version) -> Finding:
    if not (cell := matrix.cell(version, name)):
        return Judgement.UNMEASURED, matrix.state(version, name)
    state = str(cell.status)
    if not cell.status.is_verdict:
        return Judgement.UNMEASURED, f"{state}: {cell.message}" if cell.status is Status.NOT_MEASURED else state
    if matrix.is_stale(version, name):
        return Judgement.UNMEASURED, f"its result ({state}) is stale"
    if cell.status is Status.PASS:
        return Judgement.MET, state
    return Judgement.UNMET, f"{worded(state, matrix.probes[name].kind)}: {cell.message}"


def _of_front_end(surfaces: Surfaces, name: str, version: Version) -> Finding | None:
    """A release can go on listing what belongs to a front end that does not start."""
    if not (front_end := front_end_of(name)):
        return None
    if why := surfaces.stopped_front_ends(version).get(front_end):
        return Judgement.UNMET, f"{front_end.title_in_prose} does not start: {why}"
    if "start" in surfaces.kinds_read(version) and not surfaces.facts(front_end.item, version):
        return Judgement.UNMEASURED, f"it is not known whether {front_end.title_in_prose} starts"
    return None


def _of_declared(surfaces: Surfaces, need: str, version: Version) -> Finding:
    item, value = name_and_value(surfaces, need)
    facts = surfaces.facts(item, version)
    if facts is None:
        return Judgement.UNMEASURED, "never listed, so not known" if item in HIDDEN_ALIASES else "not measured"
    if kind_of(item) == "setting":
        return _of_setting(facts)
    if not facts.usable:
        return Judgement.UNMET, "not in this release" if facts.rejected else "listed as removed"
    if finding := _against_the_list(surfaces, item, version):
        return finding
    if not value:
        return Judgement.MET, str(facts)
    if (setting := as_setting(need)) in surfaces.items:
        tried = surfaces.facts(setting, version)
        if not facts.values or (tried and tried.values == ("refused",)):
            return _of_declared(surfaces, setting, version)
    if facts.values:
        return (
            (Judgement.MET, str(facts))
            if value in facts.values
            else (Judgement.UNMET, f"{value} is not among its values")
        )
    if kind_of(item) == "field":
        return Judgement.MET, "its schema does not limit its values"
    return Judgement.UNMEASURED, "its values are not listed"


def _of_setting(facts: Facts) -> Finding:
    if not facts.usable:
        return Judgement.UNMEASURED, "not tried"
    outcome = ": ".join(filter(None, (*facts.values, facts.note)))
    return Judgement.MET if facts.values == ("accepted",) else Judgement.UNMET, outcome


def _against_the_list(surfaces: Surfaces, item: str, version: Version) -> Finding | None:
    """What trying a listed key or method showed, if an earlier release took it and this one did not."""
    tries = surfaces.tried.get(item, ())
    if not any(_shown_before(surfaces, tried, version, word) for tried in tries for word in ("accepted", "ok")):
        return None
    seen = [facts for tried in tries if (facts := surfaces.facts(tried, version))]
    if kind_of(item) == "method":
        if not seen and all(scope_of(tried) in surfaces.kinds_read(version) for tried in tries):
            return Judgement.UNMEASURED, "listed, but the scenarios that call it did not run"
        return _of_calls(seen)
    if any(facts.usable and facts.values != ("refused",) for facts in seen):
        return None
    once_taken = (
        surfaces.facts(tried, version) for tried in tries if _shown_before(surfaces, tried, version, "accepted")
    )
    refusals = [one for one in once_taken if one and one.usable and not _ABOUT_THE_VALUE.search(one.note or "")]
    return _of_setting(refusals[-1]) if refusals else None


def _of_calls(calls: Sequence[Facts]) -> Finding | None:
    """A method that is listed, by how its recorded calls ended."""
    answered = [facts for facts in calls if facts.usable and facts.values]
    if calls and not answered:
        return Judgement.UNMET, "listed, but app-server does not know it"
    final = next((facts for facts in answered if is_final(facts.values[0], facts.note)), None)
    if final and all(facts.values != ("ok",) for facts in answered):
        return Judgement.UNMET, f"listed, but no call to it worked: {final.note or final.values[0]}"
    return None


def _of_recorded(surfaces: Surfaces, fact: str, value: str, version: Version) -> Finding:
    """Met if a scenario shows it, and none that showed it on an earlier release has stopped."""
    stopped = surfaces.stopped_front_ends(version)
    shown, lost, unknown = [], [], []
    for item in surfaces.recorded.get(fact) or [fact]:
        facts, scenario = surfaces.facts(item, version), split_scenario(item)[1]
        if facts and _shows(item, facts, value):
            shown.append(scenario)
        elif not facts and front_end_of(item) not in stopped:
            unknown.append(scenario)
        elif _shown_before(surfaces, item, version, value):
            lost.append(scenario)
    if lost and kind_of(fact) == "slash":
        return Judgement.UNMEASURED, "no longer in the menu, and not typed in full"
    if lost:
        return Judgement.UNMET, f"no longer seen in: {', '.join(lost)}"
    if shown:
        return Judgement.MET, f"seen in: {', '.join(shown)}"
    return (Judgement.UNMEASURED, "not recorded") if unknown else (Judgement.UNMET, "not seen in this release")


def _shown_before(surfaces: Surfaces, item: str, version: Version, value: str) -> bool:
    return any(_shows(item, span.facts, value) and surfaces.first_of(span) < version for span in surfaces.items[item])


def _shows(item: str, facts: Facts, value: str) -> bool:
    """What was tried counts only if it went well, unless another outcome is asked for."""
    return facts.usable and (
        value in facts.values if value else all(went_well(item, outcome) for outcome in facts.values)
    )
