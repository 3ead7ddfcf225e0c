import argparse
import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING

from matrix.analysis.changes import graded_changes, touches
from matrix.analysis.diff import diff
from matrix.analysis.grading import Audience, Level
from matrix.analysis.needs import Needs
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit, UsageError
from matrix.project.needs_file import read_needs_file
from matrix.report.diff_report import DiffReport
from matrix.report.progress import note
from matrix.report.rows import age
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix
from matrix.results.source import results_to_read
from matrix.results.surface import Surfaces
from matrix.versions import Version

if TYPE_CHECKING:
    from matrix.runs.local_builds import Comparison

_LOOKS_LIKE_A_VERSION = re.compile(r"(.*[ @v])?\d+\.\d+(\.\d+(-[\w.]+)?)?|latest|pinned|alpha")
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
        "--fail-on", type=str.lower, choices=[level.value for level in Level], help="exit 1 on a change this grave"
    )
    parser.add_argument("--all", action="store_true", help="also list what is neither breaking nor risky")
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
    if is_local:
        local = _compare_builds(arguments, excerpt, surfaces, sides)
        surfaces, old, new = local.surfaces, local.old, local.new
        matrix = dataclasses.replace(local.matrix, probes=excerpt.outline.probes | local.matrix.probes)
        (compared, everything), unrecorded, how_old = local.diff(), local.unrecorded(), "Measured just now."
    else:
        if arguments.measure:
            matrix, surfaces, sides = _measure(arguments, excerpt, surfaces, sides)
        else:
            matrix = excerpt.with_cells([_measured_release(excerpt.outline, side) for side in sides])
        old, new = (_measured_release(matrix, side) for side in sides)
        compared = diff(matrix, surfaces, old, new)
        everything = graded_changes(matrix, surfaces, compared)
        unrecorded = list(dict.fromkeys([*surfaces.unrecorded(old), *surfaces.unrecorded(new)]))
    changes = everything
    if arguments.audiences:
        changes = [change for change in changes if change.audience in arguments.audiences or not change.items]
    unmeasured = []
    if listed_needs:
        needs = Needs.resolve(matrix, surfaces, *listed_needs)
        at_stake, unmeasured = needs.open_to_change(old, new), needs.unmeasured(old, new)
        changes = [change for change in changes if touches(change, at_stake)]
    report = DiffReport(compared, changes, unrecorded, unmeasured, left_out=len(everything) - len(changes))
    output.emit(
        lambda: report.show(everything=arguments.all),
        lambda: report.json(matrix.measured),
        lambda: report.markdown(how_old),
    )
    note(how_old)
    if not arguments.fail_on:
        return Exit.OK
    too_grave = any(change.level.rank <= Level(arguments.fail_on).rank for change in changes)
    return Exit.FAILED if too_grave or unmeasured else Exit.OK


def _measure(
    arguments: argparse.Namespace, excerpt: Excerpt, surfaces: Surfaces, sides: list[str]
) -> tuple[Matrix, Surfaces, list[str]]:
    # Imported here, because measuring needs Linux and the rest of `diff` does not.
    from matrix.cli import _running
    from matrix.runs.measure import fill_gaps

    with _running.runner(arguments) as (runner, _):
        releases = [_running.only_release(runner, side) for side in sides]
        stored = excerpt.with_cells(release.version for release in releases)
        patterns = [] if all(stored.has_verdicts(release.version) for release in releases) else ["*"]
        matrix, surfaces = fill_gaps(runner, stored, surfaces, releases, patterns, read=True, tolerant=True)
    return matrix, surfaces, [release.version.name for release in releases]


def _compare_builds(
    arguments: argparse.Namespace, excerpt: Excerpt, surfaces: Surfaces, sides: list[str]
) -> "Comparison":
    from matrix.catalogue import load_catalogue
    from matrix.cli import _running
    from matrix.releases.local import local_build
    from matrix.runs.local_builds import compare

    probes = [probe for probe in load_catalogue() if not probe.info.has_client]
    with _running.runner(arguments) as (runner, _):
        platform = runner.supply.store.platform
        resolved = [
            local_build(side, platform, arguments.include) if _is_path(side) else _running.only_release(runner, side)
            for side in sides
        ]
        found = compare(runner, resolved, probes, excerpt, surfaces)
    for fault in found.tally.faults[:_MOST_FAULTS]:
        note(f"Not measured: {found.readable(fault)}")
    return found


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


def _measured_release(matrix: Matrix, typed: str) -> Version:
    try:
        version = _only(typed, matrix.select_versions([typed]))
    except UsageError as error:
        raise UsageError(f"{error} For a release that has no results yet, pass --measure.") from None
    if version not in matrix.releases or matrix.unavailable(version):
        raise UsageError(f"{version} has no results ({matrix.unavailable(version) or 'not run'}). Pass --measure.")
    return version
