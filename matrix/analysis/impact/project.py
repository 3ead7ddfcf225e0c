"""What an upgrade does to a project."""

from collections.abc import Sequence
from dataclasses import dataclass

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.impact.findings import Finding, Upgrade, in_order, joined
from matrix.analysis.impact.mentions import Mentions
from matrix.analysis.impact.names import Names
from matrix.analysis.impact.read import Readers
from matrix.analysis.impact.sent import sent_uses
from matrix.analysis.impact.uses import Use
from matrix.analysis.judge import Judgement, judge
from matrix.facts.audiences import Audience
from matrix.facts.kinds import KINDS
from matrix.facts.names import kind_of, name_of
from matrix.versions import Version

# Changes in what Codex does, which no name in a project's source stands for.
_BEHAVIOURS = ("probe", "start", "release", "effect", "exit", "permission", "call", "stream", "logged")
_DEFAULT_RULES = ("default-model-changed", "default-policy-changed")


@dataclass(frozen=True)
class Impact:
    """`unseen` are the grave changes that no text can show, for the `channels` that are in use.

    `needs` are those that were surely seen and that the older release meets. `unknown` are those of them that the
    newer one was not measured on.
    """

    findings: list[Finding]
    channels: list[Audience]
    unseen: list[GradedChange]
    last_clear: Version
    needs: list[str]
    unknown: list[str]


def impact_on(files: Sequence[Mentions], names: Names, upgrade: Upgrade) -> Impact:
    readers = Readers(names, upgrade.deltas, upgrade.old, upgrade.new)
    looked_for = {text for mentions in files for text in mentions.looked_for}
    sent = [use for mentions in files for use in sent_uses(mentions, names, looked_for)]
    kept = [use for mentions in files for use in readers.kept(mentions)]
    lost = list(readers.lost(files))
    enums = [upgrade.of_an_enum(delta, place) for mentions in files for delta, place in readers.outgrown(mentions)]
    findings = in_order([*upgrade.findings([*sent, *lost]), *joined(enums)])

    sure = {use.need: use for use in (*sent, *kept) if use.is_sure and not use.others and names.has(_item(use))}
    needs = sorted(
        need for need in sure if judge(upgrade.matrix, upgrade.surfaces, need, upgrade.old).answer is Judgement.MET
    )
    channels = [audience for audience in Audience if audience in {_channel(sure[need]) for need in needs}]
    told = {need.partition("=")[0] for finding in findings for need in finding.needs}
    unseen = [
        change
        for change in upgrade.changes
        if (is_a_behaviour(change) and change.audience in channels)
        or (change.facts[0].rule in _DEFAULT_RULES and {*change.audiences} & {*channels})
        if not _is_about_a_name(change) and told.isdisjoint(change.items)
    ]
    unknown = [need for need in needs if upgrade.is_unknown(sure[need], upgrade.new)]
    return Impact(findings, channels, unseen, upgrade.last_without_a_certain_finding([*sent, *lost]), needs, unknown)


def is_a_behaviour(change: GradedChange) -> bool:
    return change.level is not Level.INFO and kind_of(change.name) in _BEHAVIOURS


def _is_about_a_name(change: GradedChange) -> bool:
    """Such as a probe of a flag that has gone. Had the project used the flag, that would be a finding."""
    return any(kind_of(fact.item) in ("flag", "command", "method", "setting") for fact in change.facts)


def _item(use: Use) -> str:
    return use.need if kind_of(use.need) == "setting" else use.need.partition("=")[0]


def _channel(use: Use) -> Audience:
    kind, name = kind_of(use.need), name_of(use.need)
    if kind in ("flag", "command") and name.startswith(Audience.APP_SERVER):
        return Audience.APP_SERVER
    if kind in ("flag", "command") and name.startswith(("-", "resume", "fork")):
        return Audience.TERMINAL
    return Audience.HOOKS_AND_MCP if "hook" in name or "mcp_servers" in name else KINDS[kind].audience
