"""Read the JUnit report that a user's command wrote."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase, TestSuite

from matrix.harness.journal import normalise
from matrix.harness.tasks import TestReport, TestResult
from matrix.sandbox.cell import CellError
from matrix.sandbox.folder import Folder
from matrix.text import one_line

MAX_TESTS = 20_000


def read_report(folder: Folder, name: str) -> TestReport:
    if not folder.exists(name):
        return TestReport(problem=f"the command wrote no {name}")
    try:
        cases = list(_cases(JUnitXml.fromstring(folder.read_bytes(name).lstrip()), ""))
    except (ParseError, JUnitXmlError, CellError, OSError, ValueError, LookupError, RecursionError) as error:
        return TestReport(problem=one_line(f"{name} is not a JUnit report that can be read: {error}"))
    if not 0 < len(cases) <= MAX_TESTS:
        return TestReport(problem=f"{name} lists {len(cases):,} tests, and must list from 1 to {MAX_TESTS:,}")
    seen: Counter[str] = Counter()
    tests = {}
    for title, case in cases:
        seen[title] += 1
        tests[title if seen[title] == 1 else f"{title} #{seen[title]}"] = _result(case)
    return TestReport(tests)


def _cases(holder: JUnitXml | TestSuite, suite: str) -> Iterator[tuple[str, TestCase]]:
    """Node's own reporter puts cases at the top, nests suites, and gives every case the class `test`."""
    for case in holder.iterchildren(TestCase):  # type: ignore[no-untyped-call]
        owner = suite if case.classname in (None, "", "test") else case.classname
        yield one_line("::".join(dict.fromkeys(filter(None, [owner, case.name])))), case
    for inner in holder.iterchildren(TestSuite):  # type: ignore[no-untyped-call]
        yield from _cases(inner, inner.name or "")


def _result(case: TestCase) -> TestResult:
    for entry in case.result:
        if isinstance(entry, Failure | Error):
            return TestResult("fail", normalise(entry.message or entry.text or ""))
    return TestResult("skipped" if any(isinstance(entry, Skipped) for entry in case.result) else "pass")
