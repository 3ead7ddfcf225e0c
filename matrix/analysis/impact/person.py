"""What an upgrade does to someone who uses Codex in the terminal, with their own settings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.switches import SETTING_KEYS
from matrix.analysis.impact.findings import Certainty, Finding, Upgrade, in_order
from matrix.analysis.impact.mentions import Mentions, Setting
from matrix.analysis.impact.names import Names
from matrix.analysis.impact.project import is_a_behaviour
from matrix.analysis.impact.sent import ANY_ENTRY, config_item, sent_uses, without_profile
from matrix.analysis.impact.uses import Place
from matrix.facts.audiences import Audience
from matrix.facts.names import PROBE, kind_of, name_of
from matrix.results.model import Status
from matrix.versions import Version

# The key that chooses what each of these facts shows.
_CHOSEN_BY = SETTING_KEYS | {"request:service_tier": "service_tier"}
# Bugs in these areas concern only those who have such a key, or such a file.
_AREAS = {"mcp": "mcp_servers", "provider": "model_providers", "hooks": "hooks", "skills": "skills"}
_FOR_PROGRAMS = re.compile(r"`(codex )?exec\b|app-server|SDK")
_GOING_BACK = ("resume-after-downgrade", "resume-after-round-trip")


@dataclass(frozen=True)
class PersonalImpact:
    """`defaults` change and have not been set. `fixed` and `gained` are the bugs in what this person uses."""

    findings: list[Finding]
    defaults: list[GradedChange]
    fixed: list[GradedChange]
    gained: list[GradedChange]
    going_back: str
    last_clear: Version
    unknown: list[str]


def impact_on_a_person(files: Sequence[Mentions], names: Names, upgrade: Upgrade) -> PersonalImpact:
    uses = [use for mentions in files for use in sent_uses(mentions, names, set())]
    misplaced = [
        finding
        for mentions in files
        for one in mentions.settings
        for finding in _misplaced(one, mentions.file, names, upgrade)
    ]
    keys = _always_set(files)
    has = {without_profile(setting.key)[0] for mentions in files for setting in mentions.settings}
    has |= {re.split(r"[./]", mentions.file)[0] for mentions in files} | {use.need for use in uses}
    findings = in_order([*upgrade.findings(uses), *misplaced])
    told = {need.partition("=")[0] for finding in findings for need in finding.needs}
    theirs = [change for change in upgrade.changes if _concerns(change, has, upgrade) and told.isdisjoint(change.items)]
    return PersonalImpact(
        findings,
        defaults=[change for change in upgrade.changes if _is_an_unset_default(change, keys)],
        fixed=[change for change in theirs if change.is_fix],
        gained=[change for change in theirs if is_a_behaviour(change) or _is_felt(change)],
        going_back=_going_back(upgrade),
        last_clear=upgrade.last_without_a_certain_finding(uses),
        unknown=sorted({use.need for use in uses if upgrade.is_unknown(use, upgrade.new)}),
    )


def _always_set(files: Sequence[Mentions]) -> set[str]:
    """The keys that hold for a plain `codex`, and not only under a profile that has to be asked for."""
    settings = [setting for mentions in files if mentions.file == "config.toml" for setting in mentions.settings]
    chosen = [("profiles", setting.value) for setting in settings if setting.key == ("profile",)]
    own = (setting.key for setting in settings if setting.key[0] != "profiles" or setting.key[:2] in chosen)
    return {".".join(without_profile(key)) for key in own}


def _misplaced(setting: Setting, file: str, names: Names, upgrade: Upgrade) -> Iterator[Finding]:
    """A line that was added at the end of a file lands in whichever table came last."""
    key = without_profile(setting.key)
    item = config_item(key, names)
    in_an_entry = len(key) == 3 and any(
        name.startswith(f"config:{key[0]}.{ANY_ENTRY}.") for name in names.of_kind("config")
    )
    is_known = (
        names.has(f"feature:{key[-1]}") if key[0] == "features" else bool(item and item.count(".") == len(key) - 1)
    )
    if is_known or setting.value in ({}, [{}]) or not (len(key) < 3 or in_an_entry):
        return
    homes = [
        name_of(other)
        for other in names.of_kind("config")
        if re.split("[:.]", other)[-1] == key[-1] and ANY_ENTRY not in other and names.had(other, upgrade.new)
    ]
    homes += [f"features.{key[-1]}"] if names.had(f"feature:{key[-1]}", upgrade.new) else []
    if homes:
        table = min(homes, key=len).rpartition(".")[0]
        where = f"under `[{table}]`" if table else "to the top of the file, above every table"
        summary = f"No measured release reads `{key[-1]}` in this place."
        yield Finding(
            Certainty.POSSIBLE, Level.RISKY, summary, None, f"Move it {where}.", [Place(file, setting.line)], []
        )


def _is_an_unset_default(change: GradedChange, keys: set[str]) -> bool:
    """A feature counts only where an experiment has shown that it does something."""
    kind, name = kind_of(change.name), name_of(change.name)
    if change.level is Level.INFO or change.facts[0].change not in ("default", "values", "added"):
        return False
    if kind == "feature":
        return any(kind_of(fact.item) != kind for fact in change.facts) and f"features.{name}" not in keys
    if change.name in _CHOSEN_BY:
        return Audience.TERMINAL in change.audiences and _CHOSEN_BY[change.name] not in keys
    return change.rule == "default-changed" and kind == "config" and name not in keys


def _concerns(change: GradedChange, has: set[str], upgrade: Upgrade) -> bool:
    """`has` holds the person's needs, their tables, and the first words of their files' names."""
    if probe := upgrade.matrix.probes.get(change.name.removeprefix(PROBE)):
        if not has.isdisjoint(probe.about):
            return True
        if probe.area in _AREAS:
            return _AREAS[probe.area] in has and "app-server" not in probe.behaviour
        return Audience.TERMINAL in change.audiences and (
            probe.area != "containment" or not _FOR_PROGRAMS.search(probe.behaviour)
        )
    return Audience.TERMINAL in change.audiences


def _is_felt(change: GradedChange) -> bool:
    return change.level is not Level.INFO and kind_of(change.name) in ("slash", "cost")


def _going_back(upgrade: Upgrade) -> str:
    """The probes hand a session between a release and one fixed partner, so they speak only of that partner."""
    old, new = upgrade.old, upgrade.new
    probes = [upgrade.matrix.probes.get(name) for name in _GOING_BACK]
    resumes, returns = (
        upgrade.matrix.verdict(old, probe.id) if probe and probe.partner == new.name else None for probe in probes
    )
    if resumes is Status.FAIL:
        return f"{old} cannot resume a session that {new} has saved."
    if resumes is Status.PASS and returns is Status.FAIL:
        return f"{old} resumes a plain session that {new} has saved, but after that {new} no longer does."
    if resumes is Status.PASS:
        return f"{old} resumes a plain session that {new} has saved."
    return f"It was not measured whether {old} resumes a session that {new} has saved."
