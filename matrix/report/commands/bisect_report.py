"""The answer of `bisect`, in each format."""

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from matrix.analysis.bisection import Bisection, Trial
from matrix.analysis.history import compare_url
from matrix.report.commands.tests_report import show_tests, tests_markdown
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import (
    BisectAnswer,
    BisectBoundary,
    BisectGap,
    BisectRange,
    BisectTest,
    BisectTrial,
    problems,
)
from matrix.report.formats.markdown import code
from matrix.report.formats.terminal import say
from matrix.results.usage import CodexCall
from matrix.text import counted
from matrix.versions import Version
from matrix.versions.ranges import span


def show_bisections(searches: list[Bisection]) -> None:
    for index, found in enumerate(searches):
        if index:
            say()
        _show_bisection(found)


def _show_bisection(found: Bisection) -> None:
    ranges = found.ranges()
    say(found.subject, "bold")
    lines = []
    for stretch in ranges:
        summaries = stretch.summaries()
        basis = f"{len(stretch.ran)} run, {len(stretch.inferred)} inferred"
        if len(summaries) == 1:
            lines.append([span(stretch.ends), stretch.outcome, basis, summaries[0][1]])
        else:
            lines.append([span(stretch.ends), stretch.outcome, basis, ""])
            lines += [["", "", f"on {span(versions)}:", text] for versions, text in summaries]
    if lines:
        terminal.table(["releases", "outcome", "basis", "what it said"], lines)

    for boundary in found.boundaries():
        before, after = boundary.before, boundary.after
        turn = (boundary.turn or "changed").capitalize()
        say(f"\n{turn} {boundary.when}: {before.outcome} → {after.outcome}", "bold")
        say(f"  {compare_url(before.version, after.version)}")
    if found.tests:
        show_tests(found)
    for versions, calls in _calls_by_release(found):
        say(f"\nHow Codex was started on {span(versions)}, and its last error:", "bold")
        for call in calls:
            say(f"  $ {call.command}\n    {call.error or '(it gave no error)'}")
    say()
    if _never_changes(found):
        say(_no_change(found))
    say(f"Run: {', '.join(str(trial.version) for trial in found.trials)} ({counted(found.downloads, 'download')})")
    if inferred := [version.name for stretch in ranges for version in stretch.inferred]:
        say(f"Inferred from the runs on either side: {', '.join(inferred)}")
    if found.gaps():
        say(_gaps(found))
    for version, reason in found.unjudged().items():
        say(f"Not judged: {version}: {reason}")


def _calls_by_release(found: Bisection) -> list[tuple[list[Version], Sequence[CodexCall]]]:
    """Neighbouring failures that read alike are shown once."""
    alike = itertools.groupby(found.trials, lambda trial: trial.calls)
    return [([trial.version for trial in trials], calls) for calls, trials in alike if calls]


def _calls_markdown(versions: list[Version], calls: Sequence[CodexCall]) -> str:
    lines = "\n".join(f"$ {call.command}\n{call.error or '(it gave no error)'}" for call in calls)
    return f"How Codex was started on {span(versions)}, and its last error:\n\n{markdown.fenced(lines)}"


def _gaps(found: Bisection) -> str:
    pairs = ", ".join(f"{older} and {newer}" for older, newer in found.gaps())
    return f"The registry lists nothing between {pairs}. A release that it lacks may differ." if pairs else ""


def _never_changes(found: Bisection) -> bool:
    outcomes = ({trial.outcome for trial in trials} for trials in found.tests.values())
    return len(found.ranges()) == 1 and all(len(distinct) == 1 for distinct in outcomes)


def _no_change(found: Bisection) -> str:
    if any(stretch.inferred for stretch in found.ranges()):
        return "Every release that was run gave the same outcome. One that was not run may differ: --all runs them all."
    return "Every listed release that could be judged gave the same outcome."


def bisection_markdown(found: Bisection) -> str:
    ranges = found.ranges()
    lines = [
        [
            span(stretch.ends),
            stretch.outcome,
            ", ".join(str(trial.version) for trial in stretch.ran),
            ", ".join(map(str, stretch.inferred)) or "none",
            " then ".join(filter(None, (code(text) for _, text in stretch.summaries()))),
        ]
        for stretch in ranges
    ]
    return markdown.document(
        f"### Bisect of {code(found.subject)}",
        markdown.table(["releases", "outcome", "run", "inferred", "what it said"], lines),
        tests_markdown(found) if found.tests else "",
        *(_calls_markdown(*pair) for pair in _calls_by_release(found)),
        _no_change(found) if _never_changes(found) else "",
        _gaps(found),
        "\n".join(f"- Not judged: {version}: {code(reason)}" for version, reason in found.unjudged().items()),
        *(markdown.boundary_section(boundary, found.dates) for boundary in found.boundaries()),
        markdown.method(found.environment, found.command),
    )


def bisection_json(found: Bisection) -> BisectAnswer:
    return BisectAnswer(
        subject=found.subject,
        setup=found.setup,
        ranges=_ranges_json(found),
        boundaries=_boundaries_json(found),
        results=[_trial_json(trial, found.subject) for trial in found.trials],
        unjudged=problems(found.unjudged()),
        gaps=[BisectGap(older.name, newer.name) for older, newer in found.gaps()],
        downloads=found.downloads,
        environment=found.environment,
        tests=[
            BisectTest(
                test.subject,
                _ranges_json(test),
                _boundaries_json(test),
                {trial.version.name: trial.outcome for trial in test.trials},
            )
            for test in found.by_test()
        ],
    )


def _ranges_json(found: Bisection) -> list[BisectRange]:
    return [
        BisectRange(
            first=stretch.ends[0].name,
            last=stretch.ends[1].name,
            outcome=stretch.outcome,
            summary=stretch.summaries()[-1][1],
            run=[trial.version.name for trial in stretch.ran],
            inferred=[version.name for version in stretch.inferred],
        )
        for stretch in found.ranges()
    ]


def _boundaries_json(found: Bisection) -> list[BisectBoundary]:
    return [
        BisectBoundary(boundary.before.version.name, boundary.after.version.name, boundary.exact, boundary.turn)
        for boundary in found.boundaries()
    ]


def _trial_json(trial: Trial, subject: str) -> BisectTrial:
    common = BisectTrial(
        trial.version.name, trial.outcome, trial.summary, trial.seconds, trial.runs, dict(trial.counts)
    )
    if trial.output is None:
        return replace(common, probe=subject, status=trial.status, evidence=trial.evidence)
    return replace(common, exit_code=trial.exit_code, output=trial.output, codex_calls=list(trial.calls))
