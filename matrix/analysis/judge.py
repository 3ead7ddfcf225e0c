"""Whether a release meets a need. Every command and page that answers this question asks `judge`."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

import msgspec

from matrix.analysis.history import worded
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS, RECORDED_KINDS, Use
from matrix.facts.names import (
    HIDDEN_ALIASES,
    PROBE,
    front_end_of,
    kind_of,
    name_of,
    provider_that_speaks,
    scope_of,
    split_scenario,
)
from matrix.facts.outcomes import NOT_IMPLEMENTED, is_final, went_well
from matrix.facts.scenarios import WALKS
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

# How serde words a refusal that is about the value that was tried, and not about its key.
_ABOUT_THE_VALUE = re.compile(r"invalid (type|length|value)|unknown variant|any variant|missing field|wanted ")
PROFILES = "config:profiles"
# A profile's table still loads where no profile can be chosen any more.
_OF_USE_ONLY_WITH = {PROFILES: "config:profile"}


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
        finding = _of_recorded(surfaces, name, value, version)
    else:
        finding = _of_declared(surfaces, need, version)
    if finding[0] is not Judgement.UNMET and (whole := _whole_of(surfaces, name)):
        answer, why = _of_declared(surfaces, whole, version)
        is_seen_at_work = finding[0] is Judgement.MET and kind_of(need) in RECORDED_KINDS
        if answer is Judgement.UNMET and not is_seen_at_work:
            finding = answer, f"it needs {whole}: {why}"
    return Reason(need, *finding)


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
    yield from _sightings(surfaces, name)
    if whole := _whole_of(surfaces, name):
        yield from evidence_for(surfaces, whole)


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


def _whole_of(surfaces: Surfaces, name: str) -> str:
    """The declared item without which this one is of no use, or nothing."""
    first_word = name_of(name).partition(" ")[0]
    wholes = {"field": f"method:{first_word}", "call": f"method:{first_word}", "run": f"command:{first_word}"}
    whole = wholes.get(kind_of(name)) or _OF_USE_ONLY_WITH.get(name, "")
    return whole if whole in surfaces.items else ""


def _sightings(surfaces: Surfaces, name: str) -> Sequence[str]:
    """For a notification, the items that say in which scenarios it was sent."""
    return surfaces.recorded.get(f"message:{name_of(name)}", ()) if kind_of(name) == "notification" else ()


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
    if finding := _against_the_list(surfaces, item, facts, version):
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


def _against_the_list(surfaces: Surfaces, item: str, listed: Facts, version: Version) -> Finding | None:
    """What the release did with an item that it lists, where that tells against the list."""
    match kind_of(item):
        case "method" if not listed.hidden:  # the walk calls only what the schema has
            return _of_calls(surfaces, item, version)
        case "notification":
            return _of_sightings(surfaces, item, version)
        case "config":
            return _of_tries(surfaces, item, version)
    return None


def _of_sightings(surfaces: Surfaces, notification: str, version: Version) -> Finding | None:
    sightings = _sightings(surfaces, notification)
    was_sent = any(_shown_before(surfaces, item, version, "") for item in sightings)
    if was_sent and not any((facts := surfaces.facts(item, version)) and facts.usable for item in sightings):
        return Judgement.UNMEASURED, "listed, but no longer sent in any scenario that showed it"
    return None


def _of_tries(surfaces: Surfaces, key: str, version: Version) -> Finding | None:
    """A key is unmet if it is refused with a value that an earlier release took, and taken with none."""
    tries = surfaces.tried.get(key, ())
    seen = [facts for tried in tries if (facts := surfaces.facts(tried, version))]
    if any(facts.usable and facts.values != ("refused",) for facts in seen):
        return None
    once_taken = (
        surfaces.facts(tried, version) for tried in tries if _shown_before(surfaces, tried, version, "accepted")
    )
    refusals = [one for one in once_taken if one and one.usable and not _ABOUT_THE_VALUE.search(one.note or "")]
    return _of_setting(refusals[-1]) if refusals else None


def _of_calls(surfaces: Surfaces, method: str, version: Version) -> Finding | None:
    """Calls that never worked on any release may be our fault, unless Codex says that it lacks the method."""
    tries = surfaces.tried.get(method, ())
    calls = [facts for tried in tries if (facts := surfaces.facts(tried, version))]
    answered = [facts for facts in calls if facts.usable and facts.values]
    if answered and all(facts.values[0] in (NOT_IMPLEMENTED, "refused") for facts in answered):
        return _no_call_worked(answered[0])
    if not any(_shown_before(surfaces, tried, version, "ok") for tried in tries):
        return None
    if not calls and all(scope_of(tried) in surfaces.kinds_read(version) for tried in tries):
        return Judgement.UNMEASURED, "listed, but the scenarios that call it did not run"
    if calls and not answered:
        return Judgement.UNMEASURED, "listed, but no scenario got to call it"
    final = next((facts for facts in answered if is_final(facts.values[0], facts.note)), None)
    return _no_call_worked(final) if final and all(facts.values != ("ok",) for facts in answered) else None


def _no_call_worked(call: Facts) -> Finding:
    return Judgement.UNMET, f"listed, but no call to it worked: {call.note or call.values[0]}"


def _of_recorded(surfaces: Surfaces, fact: str, value: str, version: Version) -> Finding:
    """Met if a scenario shows it, and none that showed it on an earlier release has stopped."""
    stopped = surfaces.stopped_front_ends(version)
    shown, lost, doubts = [], [], []
    for item in surfaces.recorded.get(fact) or [fact]:
        facts, scenario = surfaces.facts(item, version), split_scenario(item)[1]
        if facts and _shows(item, facts, value):
            shown.append(scenario)
        elif not facts and front_end_of(item) not in stopped:
            doubts.append("not recorded")
        elif facts and (doubt := _doubt(surfaces, item, facts, value)):
            doubts.append(doubt)
        elif _shown_before(surfaces, item, version, value):
            lost.append(scenario)
    if lost and kind_of(fact) == "slash":
        return Judgement.UNMEASURED, "no longer in the menu, and not typed in full"
    if lost:
        elsewhere = f" (but still in: {', '.join(shown)}; add ` @{shown[0]}` to ask about that alone)" if shown else ""
        return Judgement.UNMET, f"no longer seen in: {', '.join(lost)}{elsewhere}"
    if shown:
        return Judgement.MET, f"seen in: {', '.join(shown)}"
    return (Judgement.UNMEASURED, doubts[0]) if doubts else (Judgement.UNMET, "not seen in this release")


def _doubt(surfaces: Surfaces, item: str, facts: Facts, value: str) -> str:
    """Why a recording that does not show it is no evidence against it, or nothing."""
    every_value = {one for span in surfaces.items[item] for one in span.facts.values}
    if KINDS[kind_of(item)].use is not Use.OUTCOME:
        is_unprovoked = facts.usable and value not in every_value
        return "no scenario has brought about that value on any release" if is_unprovoked else ""
    if not facts.usable:
        return "not tried on this release" if every_value else ""
    is_made_up = split_scenario(item)[1] in WALKS and kind_of(item) in ("call", "run", "use")
    if is_made_up and not value and not is_final(facts.values[0], facts.note):
        return f"it did not succeed with the walk's own arguments and files: {facts.values[0]}"
    return ""


def _shown_before(surfaces: Surfaces, item: str, version: Version, value: str) -> bool:
    return any(_shows(item, span.facts, value) and surfaces.first_of(span) < version for span in surfaces.items[item])


def _shows(item: str, facts: Facts, value: str) -> bool:
    """What was tried counts only if it went well, unless another outcome is asked for."""
    return facts.usable and (
        value in facts.values if value else all(went_well(item, outcome) for outcome in facts.values)
    )
