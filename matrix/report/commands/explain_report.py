"""The evidence for one entry of `diff`: its rules, its facts on both sides, and how to see it again."""

import shlex

from rich.text import Text

from matrix.analysis.changes.entries import ChangedFact, GradedChange
from matrix.analysis.changes.rules import RULES, Rule
from matrix.analysis.comparison import Comparison
from matrix.analysis.diff import Diff
from matrix.errors import UsageError, did_you_mean
from matrix.facts.kinds import KINDS
from matrix.facts.names import kind_of, name_of
from matrix.report.formats import terminal
from matrix.report.formats.terminal import say
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.text import one_line

_SCRATCH = "codex-matrix-repeat"


def entries_named(comparison: Comparison, name: str) -> list[GradedChange]:
    """Those with that item, or else with an item or a sentence that has these words."""
    wanted = name.strip().lower()
    exact = [change for change in comparison.changes if wanted in map(str.lower, change.items)]
    loose = [change for change in comparison.changes if wanted in " ".join([*change.items, change.summary]).lower()]
    if not wanted or not loose:
        names = [name_of(item) for change in comparison.changes for item in change.items]
        raise UsageError(f"No change is about {name!r}.{did_you_mean(name, names)} --all lists every change.")
    return exact or loose


def explain(change: GradedChange, comparison: Comparison, surfaces: Surfaces) -> None:
    old, new = comparison.compared.old.name, comparison.compared.new.name
    terminal.wrapped(Text(one_line(" ".join(filter(None, (change.summary, change.remedy))), 1_000_000), "bold"))
    say(f"It is {change.level}, for: {', '.join(change.audiences)}.")
    for rule in rules_of(change):
        terminal.wrapped(Text(f"Rule {rule.id} ({rule.level}): {rule.why}"))
    for fact in change.facts:
        say(one_line(f"\n{fact.item}" + (f", in {', '.join(fact.scenarios)}" if fact.scenarios else ""), 1000))
        for side, facts in ((old, fact.old), (new, fact.new)):
            terminal.wrapped(Text(one_line(state(facts), 2000)), indent=2, bullet=f"{side}: ")
        if fact.when_tried:
            terminal.wrapped(Text(one_line(fact.when_tried, 2000)), indent=2, bullet=f"When tried on {new}: ")
    say("\nTo see it again, on Linux:")
    for command in commands_that_repeat(change, comparison.compared, surfaces):
        say(f"  {command}")
    say()


def rules_of(change: GradedChange) -> list[Rule]:
    ids = {fact.rule for fact in change.facts}
    return [rule for rule in RULES if rule.id in ids]


def commands_that_repeat(change: GradedChange, step: Diff, surfaces: Surfaces) -> list[str]:
    versions = [f"--version={step.old}", f"--version={step.new}"]
    probes = (name_of(fact.item) for fact in change.facts if kind_of(fact.item) == "probe")
    commands = [["probe", f"--probe={probe}", *versions, "--all"] for probe in probes]
    if readings := {_reading(fact, surfaces) for fact in change.facts if kind_of(fact.item) in KINDS}:
        commands.append(["sweep", f"--reading={','.join(sorted(readings))}", *versions, f"--results={_SCRATCH}"])
        commands.append(["diff", step.old.name, step.new.name, "--all", f"--results={_SCRATCH}"])
    return [shlex.join(["codex-matrix", *command]) for command in commands]


def state(facts: Facts | None) -> str:
    if not facts:
        return "absent"
    words = f"{facts.size:,} bytes" if facts.size else str(facts).removeprefix("values: ") or "there"
    return f"{words} ({facts.note})" if facts.note else words


def _reading(fact: ChangedFact, surfaces: Surfaces) -> str:
    """A scenario that showed it, or the reader of its kind."""
    readers = (name for read in surfaces.readings.values() for name in read if kind_of(fact.item) in read[name].kinds)
    return fact.scenarios[0] if fact.scenarios else next(readers, "*")
