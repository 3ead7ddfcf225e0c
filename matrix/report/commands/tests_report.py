"""The table of a project's tests by release, which `bisect --junit` gives."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from matrix.analysis.bisection import INTERMITTENT, Bisection, Boundary
from matrix.report.formats import markdown, terminal
from matrix.report.formats.markdown import MOST_ENTRIES, code
from matrix.report.formats.terminal import say
from matrix.text import counted, one_line
from matrix.versions import Version
from matrix.versions.ranges import span

_MARKS = {"pass": "✓ pass", "fail": "✗ fail", INTERMITTENT: "~ intermittent", None: "no outcome"}
_FEW_TESTS = 12


@dataclass(frozen=True)
class TestTable:
    """`shown` are the tests worth a row. Neighbouring releases that no row tells apart share a column."""

    shown: list[Bisection]
    others: int
    columns: list[list[Version]]

    @staticmethod
    def of(found: Bisection) -> "TestTable":
        tests = found.by_test()
        notable = [test for test in tests if test.boundaries() or not test.holds_throughout()]
        notable.sort(key=lambda test: not test.boundaries())
        shown = tests if len(tests) <= _FEW_TESTS else notable[:MOST_ENTRIES]
        runs = itertools.groupby(
            (trial.version for trial in found.trials), lambda version: [test.outcome_on(version) for test in shown]
        )
        return TestTable(shown, len(tests) - len(shown), [list(versions) for _, versions in runs])

    @property
    def headers(self) -> list[str]:
        return ["test", *map(span, self.columns)]

    @property
    def rest(self) -> str:
        if not self.others:
            return ""
        why = "which --json lists" if len(self.shown) == MOST_ENTRIES else "which neither change nor fail"
        return f"Not shown: {counted(self.others, 'test')}, {why}."

    def marks(self, test: Bisection) -> list[str]:
        outcomes = (test.outcome_on(column[0]) for column in self.columns)
        return [_MARKS.get(outcome, str(outcome)) for outcome in outcomes]

    def changes(self) -> Iterator[tuple[str, Boundary]]:
        return ((test.subject, boundary) for test in self.shown for boundary in test.boundaries())


def show_tests(found: Bisection) -> None:
    table = TestTable.of(found)
    say()
    if table.shown:
        terminal.table(table.headers, ([test.subject, *table.marks(test)] for test in table.shown))
    if table.rest:
        say(table.rest)
    for name, boundary in table.changes():
        say(f"\n{name}", "bold")
        say(f"  {_turn(boundary)}")
        if cause := _cause(boundary):
            say(f"  {cause}")


def tests_markdown(found: Bisection) -> str:
    table = TestTable.of(found)
    rows = [[code(test.subject), *table.marks(test)] for test in table.shown]
    changes = [f"- {code(name)}: {_turn(boundary)} {code(_cause(boundary))}" for name, boundary in table.changes()]
    return markdown.document(
        markdown.table(table.headers, rows) if rows else "", table.rest, "\n".join(changes)
    ).strip()


def _turn(boundary: Boundary) -> str:
    return f"{boundary.before.outcome} → {boundary.after.outcome} {boundary.when}."


def _cause(boundary: Boundary) -> str:
    return one_line(boundary.after.summary or boundary.before.summary)
