"""Read the JUnit report that a user's command wrote."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase, TestSuite

from matrix.harness.journal import normalise
from matrix.harness.tasks import TestReport, TestResult
from matrix.sandbox.cell import CellError
from matrix.sandbox.folder import Folder
from matrix.text import one_line

MAX_TESTS = 20_000
OUTSIDE_ITS_TESTS = "(outside its tests)"
# XML forbids these, and Node writes them all the same when an assertion quotes coloured output.
_COLOURS_AND_CONTROLS = re.compile(rb"(?i)(?:\x1b|&#27;|&#x1b;)(?:\[[0-9;?]*[a-z])?|[\x00-\x08\x0b\x0c\x0e-\x1f]")
_GO_PROGRESS = re.compile(r"^\s*(?:=== |--- FAIL).*", re.MULTILINE)
_WORST_FIRST = ("fail", "skipped", "pass")


@dataclass(frozen=True)
class _Case:
    """`suites` are those that it lies within, outermost first, and that its `title` does not name."""

    title: str
    suites: tuple[str, ...]
    result: TestResult


def read_report(folder: Folder, name: str) -> TestReport:
    if not folder.exists(name):
        return TestReport(problem=f"the command wrote no {name}", is_missing=True)
    try:
        return parse_report(folder.read_bytes(name), name)
    except (CellError, OSError) as error:
        return TestReport(problem=one_line(f"{name} cannot be read: {error}"))


def parse_report(content: bytes, name: str) -> TestReport:
    """A test's name never depends on its place in the report, which can follow the order in which tests ended."""
    if not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = _COLOURS_AND_CONTROLS.sub(b"", content).lstrip()
    try:
        cases = list(_cases(JUnitXml.fromstring(content), ()))
    except (ParseError, JUnitXmlError, ValueError, LookupError, RecursionError) as error:
        return TestReport(problem=one_line(f"{name} is not a JUnit report that can be read: {error}"))
    if not 0 < len(cases) <= MAX_TESTS:
        return TestReport(problem=f"{name} lists {len(cases):,} tests, and must list from 1 to {MAX_TESTS:,}")
    places: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for case in cases:
        places[case.title].add(case.suites)
    by_name: dict[str, list[TestResult]] = defaultdict(list)
    for case in cases:
        by_name[_joined(*(case.suites if len(places[case.title]) > 1 else ()), case.title)].append(case.result)
    return TestReport({title: _worst(results) for title, results in by_name.items()})


def _cases(holder: JUnitXml | TestSuite, suites: tuple[str, ...]) -> Iterator[_Case]:
    """Node's own reporter puts cases at the top, nests suites, and gives every case the class `test`."""
    for case in holder.iterchildren(TestCase):  # type: ignore[no-untyped-call]
        if case.classname in (None, "", "test"):
            yield _Case(_joined(*suites, case.name), (), _result(case))
        else:
            yield _Case(_joined(case.classname, case.name), suites, _result(case))
    for kind in (Error, Failure):  # such as a file that could not be loaded
        for entry in holder.iterchildren(kind):  # type: ignore[no-untyped-call]
            yield _Case(_joined(*suites or [holder.name], OUTSIDE_ITS_TESTS), (), TestResult("fail", _cause(entry)))
    for inner in holder.iterchildren(TestSuite):  # type: ignore[no-untyped-call]
        yield from _cases(inner, (*suites, inner.name or ""))


def _joined(*names: str | None) -> str:
    return one_line("::".join(dict.fromkeys(filter(None, names))))


def _result(case: TestCase) -> TestResult:
    skips = [entry for entry in case.result if isinstance(entry, Skipped)]
    failures = [entry for entry in case.result if isinstance(entry, Failure | Error)]
    if failures and not any(skip.type == "todo" for skip in skips):  # Node expects such a test to fail
        return TestResult("fail", _cause(failures[0]))
    return TestResult("skipped" if skips else "pass")


def _cause(entry: Failure | Error) -> str:
    """Go's reporters say only "Failed", and leave the cause to the body."""
    body = _GO_PROGRESS.sub("", entry.text or "").strip()
    return normalise(body if body and entry.message in (None, "", "Failed") else entry.message or "")


def _worst(results: list[TestResult]) -> TestResult:
    """Tests of one name count as one. pytest also lists a test twice, if its teardown fails as well."""
    return min(results, key=lambda result: (_WORST_FIRST.index(result.outcome), result.message))
