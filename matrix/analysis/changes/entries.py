"""One entry of a release's notes, as programs and people get it."""

from dataclasses import dataclass

from matrix.analysis.changes.deltas import What
from matrix.analysis.changes.grading import Level
from matrix.facts.audiences import Audience
from matrix.results.items import Facts


@dataclass(frozen=True)
class ChangedFact:
    """What happened to one item, for programs. `old` or `new` is null where the release lacks it.

    `when_tried` is what the newer release did with a name that it lacks, if that was tried.
    """

    item: str
    change: What
    old: Facts | None
    new: Facts | None
    when_tried: str | None
    scenarios: tuple[str, ...]
    rule: str


@dataclass(frozen=True)
class GradedChange:
    """One cause. `name` is the first of the `items` that it touches, and `rule` the gravest of its facts' rules.

    `audience` is the first of the `audiences`. `brief` is the `summary` with its long lists folded. `release` is the
    one in which it happened, and `remedy` what to do; each is null where the results do not say.
    """

    name: str
    level: Level
    audience: Audience
    audiences: list[Audience]
    summary: str
    brief: str
    remedy: str | None
    release: str | None
    is_fix: bool
    is_headline: bool
    weight: float
    items: list[str]
    rule: str
    facts: list[ChangedFact]
