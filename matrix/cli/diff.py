import argparse
import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING

from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.phrases import listed
from matrix.analysis.comparison import Comparison
from matrix.analysis.needs import Needs
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit, FaultError, UsageError
from matrix.facts.audiences import Audience
from matrix.project.needs_file import read_needs_file
from matrix.report.commands.diff_report import DiffReport
from matrix.report.commands.explain_report import entries_named, explain
from matrix.report.formats.progress import note
from matrix.report.formats.rows import age
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix
from matrix.results.source import results_to_read
from matrix.results.surface import Surfaces
from matrix.versions import Version

if TYPE_CHECKING:
    from matrix.runs.sweep.measure import Measured

_LOOKS_LIKE_A_VERSION = re.compile(r"(.*[ @v])?\d+\.\d+(\.\d+(-[\w.]+)?)?|latest|pinned|installed|alpha")
_MOST_FAULTS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", nargs="?", metavar="A", help="the release that you are on, or the path of a local build")
    parser.add_argument("new", nargs="?", metavar="B", help="the one that you would move to")
    parser.add_argument(
        "--for",
        dest="audiences",
        action="append",
        default=[],
        type=_audience,
        metavar="AUDIENCE",
        help=f"only the changes for one of {', '.join(Audience)}; may repeat",
    )
    parser.add_argument("--needs", type=Path, metavar="FILE", help="only the changes that touch the needs in FILE")
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=[level.value for level in Level],
        help="exit 1 on a change this grave, or if anything was not compared",
    )
    parser.add_argument("--all", action="store_true", help="also list what is neither breaking nor risky")
    parser.add_argument("--explain", metavar="NAME", help="show the rule and the evidence for the changes about NAME")
    parser.add_argument("--measure", action="store_true", help="first measure what the results lack (needs Linux)")
    _arguments.includes(parser)
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    sides = _sides(arguments)
    output = Output(arguments)
    listed_needs = read_needs_file(arguments.needs) if arguments.needs else None
    is_local = any(map(_is_path, sides))
    if arguments.include and not is_local:
        raise UsageError("--include is for a local build. Give its path in place of a release.")
    source = results_to_read(arguments.results)
    excerpt, surfaces = Excerpt(source), source.surfaces()
    how_old = age(excerpt.outline)
    skipped: tuple[str, ...] = ()
    if is_local or arguments.measure:
        measured = _measure(arguments, excerpt, surfaces, sides)
        matrix, surfaces, (old, new), skipped = measured.matrix, measured.surfaces, measured.versions, measured.skipped
        how_old = "Measured just now." if is_local else how_old
    else:
        old, new = (_named_release(excerpt.outline, side) for side in sides)
        matrix = excerpt.with_the_way_between(old, new)
    for side in (old, new):
        _check_measured(matrix, side, just_now=is_local or arguments.measure)
    comparison = Comparison.of(matrix, surfaces, old, new, arguments.audiences, skipped)
    if listed_needs:
        every_probe = dataclasses.replace(matrix, probes=excerpt.outline.probes | matrix.probes)
        comparison = comparison.for_needs(Needs.resolve(every_probe, surfaces, *listed_needs))
    asked_about = entries_named(comparison, arguments.explain) if arguments.explain is not None else []
    report = DiffReport(dataclasses.replace(comparison, changes=asked_about) if asked_about else comparison)

    def show() -> None:
        for change in asked_about:
            explain(change, comparison, surfaces)
        if not asked_about:
            report.show(everything=arguments.all)

    output.emit(
        show,
        lambda: report.json(matrix.measured),
        lambda: report.markdown(how_old),
    )
    note(how_old)
    if arguments.fail_on and (missing := comparison.coverage.missing):
        note(f"--fail-on passes only on evidence, and this was not compared: {listed(missing)}.")
    return Exit.FAILED if arguments.fail_on and not comparison.passes(Level(arguments.fail_on)) else Exit.OK


def _measure(arguments: argparse.Namespace, excerpt: Excerpt, surfaces: Surfaces, sides: list[str]) -> "Measured":
    # Imported here, because measuring needs Linux and the rest of `diff` does not.
    from matrix.catalogue import load_catalogue
    from matrix.cli import _running
    from matrix.releases.local import local_build
    from matrix.releases.registry import Release
    from matrix.runs.sweep.measure import Measured, measure
    from matrix.runs.sweep.run import Tally

    with _running.runner(arguments) as (runner, _):
        platform = runner.supply.store.platform
        resolved = [
            local_build(side, platform, arguments.include) if _is_path(side) else _running.only_release(runner, side)
            for side in sides
        ]
        versions = [side.version for side in resolved if isinstance(side, Release)]
        stored, probes = excerpt.with_cells(versions), load_catalogue()
        if (
            len(versions) == len(sides)
            and stored.platforms == {platform.name}
            and _lacks_nothing(stored, surfaces, versions)
        ):
            return Measured(stored, surfaces, versions, (), Tally())
        if len(versions) < len(sides):  # clients have to be installed first, so a local build is spared them
            probes = [probe for probe in probes if not probe.info.has_client]
        elif all(map(stored.has_verdicts, versions)):
            probes = [probe for probe in probes if probe.id in stored.probes]
        measured = measure(runner, stored, surfaces, resolved, probes)
    for fault in measured.tally.faults[:_MOST_FAULTS]:
        note(f"Not measured: {fault}")
    return measured


def _lacks_nothing(stored: Matrix, surfaces: Surfaces, versions: list[Version]) -> bool:
    """Results from older code than this still answer the question, if they have both sides."""
    from matrix.harness.scenarios import all_scenarios

    old, new = versions
    if not {old, new} <= stored.releases.keys():
        return False
    tried = (surfaces.readings.get(side, {}).keys() for side in versions)
    has_every_scenario = all(names >= all_scenarios().keys() for names in tried)
    return has_every_scenario and not Comparison.of(stored, surfaces, old, new).coverage.missing


def _is_path(side: str) -> bool:
    """`@openai/codex@0.158.0` has a slash too."""
    if _LOOKS_LIKE_A_VERSION.fullmatch(side) and not side.startswith((".", "/", "~")):
        return False
    return ("/" in side and not side.startswith("@")) or Path(side).is_file()


def _audience(text: str) -> Audience:
    """Any word of an audience's name will do, as `hooks` does for `hooks-mcp`."""
    word = text.strip().lower().replace("_", "-").replace(" ", "-")
    for audience in Audience:
        if word == audience or (len(word) > 2 and word.removesuffix("s") in audience):
            return audience
    raise argparse.ArgumentTypeError(f"{text!r} is none of {', '.join(Audience)}")


def _only(typed: str, versions: list[Version]) -> Version:
    if len(versions) > 1:
        raise UsageError(f"{typed!r} names several releases. Give one on each side.")
    return versions[0]


def _sides(arguments: argparse.Namespace) -> list[str]:
    """Both are optional to argparse only so that `--json A B` can give A back."""
    sides = [side for side in (arguments.old, arguments.new) if side]
    if len(sides) == 1:
        taken = _arguments.take_back(arguments, _LOOKS_LIKE_A_VERSION.fullmatch)
        sides = sorted([*taken, *sides], key=lambda side: _place(side, arguments.invocation))
    if len(sides) != 2:
        raise UsageError("Give two releases, as in `codex-matrix diff 0.146 0.147`.")
    return [side if _is_path(side) else _arguments.version(side) for side in sides]


def _place(word: str, invocation: list[str]) -> int:
    return next(index for index, typed in enumerate(invocation) if typed.endswith(word))


def _named_release(matrix: Matrix, typed: str) -> Version:
    try:
        return _only(typed, matrix.select_versions([typed]))
    except UsageError as error:
        raise UsageError(f"{error} For a release that has no results yet, pass --measure.") from None


def _check_measured(matrix: Matrix, version: Version, *, just_now: bool) -> None:
    if why := matrix.unavailable(version):
        raise UsageError(f"{version} cannot be run, so it has no results: {why}. Choose another release.")
    if version not in matrix.releases and just_now:
        raise FaultError(f"{version} could not be measured, so nothing was compared.")
    if version not in matrix.releases:
        raise UsageError(f"{version} has no results (not run). Pass --measure.")
