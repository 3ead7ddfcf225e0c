"""What one run of a user's command comes to."""

import re
from collections.abc import Sequence

from matrix.analysis.bisection import Trial
from matrix.harness.journal import normalise
from matrix.harness.tasks import ScriptResult, ScriptTask
from matrix.results.model import Status
from matrix.results.usage import CodexCall
from matrix.sandbox.cell import signal_name
from matrix.sandbox.process import fatal_signal
from matrix.text import last_line, one_line, printable
from matrix.versions import Version

CANNOT_TELL = 125
NEVER_STARTED = "it never started the release under test"
_EVIDENCE_LINES = 15
_MOST_CALLS = 5
_IS_BROKEN = re.compile(
    r"^(?:E +)?(?:SyntaxError|IndentationError|NameError|ReferenceError|ModuleNotFoundError|ImportError)\b"
    r"|Cannot find (?:module|package)",
    re.MULTILINE,
)
_ERROR_LINE = re.compile(
    r"^(?:[E#] )?[ \t]*((?:[\w.]*(?:Error|Exception)\b|error\b|fatal\b|thread .* panicked).*)", re.MULTILINE
)


def script_trial(task: ScriptTask, version: Version, result: ScriptResult, seconds: float) -> Trial:
    output = printable(result.output)
    label, summary = _outcome(task, result), normalise(result.matching_line or _telling_line(result))
    if result.exit_code == CANNOT_TELL:
        label, summary = None, f"exit 125, cannot tell: {summary}"
    elif not result.used_codex:
        label, summary = None, f"{NEVER_STARTED} ({label}): {summary}"
    elif result.report and result.report.problem:
        label, summary = None if result.exit_code == 0 else label, f"{result.report.problem}: {summary}"
    elif result.report:
        failed = sum(test.outcome == "fail" for test in result.report.tests.values())
        summary = f"{failed} of {len(result.report.tests)} tests failed"
    evidence = [one_line(line) for line in output.strip().splitlines()[-_EVIDENCE_LINES:]]
    return Trial(version, label, summary, evidence, seconds, None, result.exit_code, output)


def trial_of_test(name: str, run: Trial, result: ScriptResult | None) -> Trial:
    """A test has no outcome where its run has none, or left no report."""
    report = result.report if result else None
    if not run.outcome or not report or report.problem:
        return Trial(run.version, None, run.summary)
    test = report.tests.get(name)
    if not test:
        return Trial(run.version, "absent", "the report does not list it")
    return Trial(
        run.version, test.outcome, test.message, status=None if test.outcome == "skipped" else Status(test.outcome)
    )


def telling_calls(calls: Sequence[CodexCall]) -> list[CodexCall]:
    """The last few that gave different errors or, if none gave any, the last of all."""
    by_error = {call.error: call for call in calls if call.error}
    return list(by_error.values())[-_MOST_CALLS:] or list(calls[-1:])


def seems_broken(result: ScriptResult) -> bool:
    """Whether it ended in a way that need not be about Codex."""
    if result.exit_code == CANNOT_TELL:
        return False
    has_no_report = result.report and result.report.problem
    return bool(not result.used_codex or result.cut_off or has_no_report or _cannot_load(result))


def remedy(task: ScriptTask, result: ScriptResult) -> str:
    """For a command that seems broken at both ends of the range."""
    if result.cut_off:
        advice = "If it is slow, raise --timeout."
    elif _cannot_load(result) and task.project:
        advice = "Install the project's dependencies first, as there is no network; --include what lies outside it."
    elif _cannot_load(result):
        advice = "Mend it, or bring missing files with --include."
    elif not result.used_codex and task.project:
        advice = (
            "It must run `codex`, {codex}, or a Codex that its packages bundle. "
            "Tests that mock Codex cannot tell releases apart."
        )
    elif not result.used_codex:
        advice = "It must run `codex` or {codex}; an SDK runs its own copy, unless --project is given."
    elif result.report and result.report.is_missing:
        advice = (
            f"The command itself must write {task.junit}, as pytest does with --junitxml={task.junit}, "
            "and not into an --include folder, which is read-only."
        )
    else:
        advice = f"Check what the command writes to {task.junit}, or run fewer tests."
    return f"{advice} --all runs every release anyway."


def _cannot_load(result: ScriptResult) -> bool:
    return bool(result.exit_code and (result.exit_code in (126, 127) or _IS_BROKEN.search(printable(result.output))))


def _outcome(task: ScriptTask, result: ScriptResult) -> str | None:
    if result.exit_code is None:
        return result.cut_off
    if not task.match:
        return f"exit {result.exit_code}"
    if result.matching_line is not None:
        return "match"
    number = fatal_signal(result.exit_code)
    return f"died of {signal_name(number)}" if number else "no match"


def _telling_line(result: ScriptResult) -> str:
    """After a failure, the last line that names an error: Node and clap end with boilerplate."""
    errors = _ERROR_LINE.findall(result.output) if result.exit_code else []
    return errors[-1] if errors else last_line(result.output)
