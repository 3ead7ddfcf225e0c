import argparse
from pathlib import Path
from typing import Any

from matrix import redaction
from matrix.analysis.changes.graded import is_about_starting
from matrix.analysis.changes.grading import Level
from matrix.analysis.impact.findings import Certainty
from matrix.analysis.impact.names import Names
from matrix.analysis.impact.person import impact_on_a_person
from matrix.analysis.impact.project import impact_on
from matrix.analysis.used_needs import UsedNeeds
from matrix.cli import _arguments
from matrix.cli._output import Output, check_writable
from matrix.errors import Exit, UsageError
from matrix.project.codex_config import default_config, read_config_file
from matrix.project.installed import installed_version
from matrix.project.needs_file import NEEDS_FILE, check_extendable, write_needs_file
from matrix.project.pins.find import pins_in
from matrix.project.usage.reading import Reading, read_home, read_project
from matrix.report.commands.impact_report import ImpactReport
from matrix.report.formats import annotations
from matrix.report.formats.answers import ImpactAnswer, UnreadFile
from matrix.report.formats.progress import note
from matrix.report.formats.rows import age
from matrix.results.excerpt import Excerpt
from matrix.results.source import results_to_read
from matrix.runs.impact import Way, lines_at, way_between
from matrix.text import counted

_NOT_SEEN_IN_A_PROJECT = (
    "This reads text and runs nothing. It cannot see a name that is put together at run time, what a dependency does, "
    "or a change that no probe or scenario recorded."
)
_NOT_SEEN_IN_A_HOME = (
    "This does not see your agents and rules, your projects' own settings, "
    "or a change that no probe or scenario recorded."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="a project (default: your own CODEX_HOME)")
    parser.add_argument(
        "--from", dest="old", metavar="VERSION", help="default: the project's pin, or else the Codex that is installed"
    )
    parser.add_argument("--to", dest="new", default="latest", metavar="VERSION", help="default: the newest measured")
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=[level.value for level in Level],
        help="exit 1 on a certain finding this grave, or if a need was not measured",
    )
    parser.add_argument("--all", action="store_true", help="list every place and every change")
    parser.add_argument(
        "--measure", action="store_true", help="also load your config.toml in both releases (needs Linux)"
    )
    parser.add_argument(
        "--save-needs", nargs="?", const=Path(NEEDS_FILE), type=Path, metavar="FILE", help=f"default: {NEEDS_FILE}"
    )
    parser.add_argument(
        "--sarif", nargs="?", const="-", metavar="FILE", help="write SARIF to FILE, or to standard output"
    )
    parser.add_argument("--annotate", action="store_true", help="also print annotations for GitHub Actions")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    folder = _project_folder(arguments)
    output = Output(arguments)
    if arguments.save_needs:
        check_writable(arguments.save_needs)
        check_extendable(arguments.save_needs)
    source = results_to_read(arguments.results)
    excerpt, names = Excerpt(source), Names(source.surfaces())
    top = folder or default_config().parent
    reading = read_project(top, names.vocabulary) if folder else _read_home(top, names)
    if folder and not any(mentions.is_about_codex or mentions.texts for mentions in reading.mentions):
        raise UsageError(
            f"No file of {folder} that can be read mentions Codex. Give the folder of a project that uses it."
        )
    old, new = arguments.old or _current(folder), arguments.new
    way = way_between(excerpt, names.surfaces, *(_arguments.version(side, folder) for side in (old, new)))
    answer = _for_a_project(arguments, reading, names, way) if folder else _for_a_person(arguments, reading, names, way)

    # A person's lines hold their own values, so only the keys are named.
    places = [place for finding in answer.findings for place in finding.places] if folder else []
    report = ImpactReport(answer, lines_at(places, top), everything=arguments.all)
    output.emit(report.show, lambda: answer, report.markdown, lambda: annotations.sarif(answer.findings, top))
    for command in annotations.workflow_commands(answer.findings, top) if arguments.annotate else ():
        print(command)
    note(age(excerpt.outline))
    return Exit.FAILED if arguments.fail_on and not _passes(answer, Level(arguments.fail_on)) else Exit.OK


def _project_folder(arguments: argparse.Namespace) -> Path | None:
    """`impact --json .` names the project, and no file to write."""
    taken = [] if arguments.folder else _arguments.take_back(arguments, lambda word: Path(word).is_dir())
    if not arguments.folder and arguments.save_needs and arguments.save_needs.is_dir():
        taken, arguments.save_needs = [arguments.save_needs], Path(NEEDS_FILE)
    folder: Path | None = arguments.folder or next(map(Path, taken), None)
    if folder and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give a project's folder, or none for your own CODEX_HOME.")
    if folder and arguments.measure:
        raise UsageError("--measure loads your own config.toml. To run a project's tests, see `bisect --project`.")
    if arguments.save_needs and not folder:
        raise UsageError("--save-needs is for a project. Give its folder, as in `codex-matrix impact . --save-needs`.")
    arguments.folder = folder
    return folder


def _current(folder: Path | None) -> str:
    if folder and (pins := pins_in(folder)):
        return min(pins).name
    try:
        return installed_version().name
    except UsageError as error:
        unpinned = f"Nothing in {folder} pins Codex. " if folder else ""
        raise UsageError(f"{unpinned}{error} Pass it as --from.") from None


def _read_home(home: Path, names: Names) -> Reading:
    for path in (*home.glob("config.toml"), *home.glob("*.config.toml")):
        read_config_file(path)  # this checks it, and learns its secrets
    redaction.forget(names.of_the_command_line)
    return read_home(home)


def _for_a_project(arguments: argparse.Namespace, reading: Reading, names: Names, way: Way) -> ImpactAnswer:
    impact = impact_on(reading.mentions, names, way.upgrade)
    if arguments.save_needs and impact.needs:
        write_needs_file(arguments.save_needs, UsedNeeds(way.upgrade.old, impact.needs, []))
        note(f"Saved {counted(len(impact.needs), 'need')} in {arguments.save_needs}.")
    elif arguments.save_needs:
        note("No need was surely seen, so none was saved.")
    return ImpactAnswer(
        **_common(arguments.folder, reading, way),
        findings=impact.findings,
        behaviours=impact.unseen,
        last_clear=impact.last_clear.name,
        unknown=impact.unknown,
        not_seen=_NOT_SEEN_IN_A_PROJECT,
    )


def _for_a_person(arguments: argparse.Namespace, reading: Reading, names: Names, way: Way) -> ImpactAnswer:
    impact = impact_on_a_person(reading.mentions, names, way.upgrade)
    findings, last_clear = impact.findings, impact.last_clear
    if arguments.measure:
        from matrix.cli._loading import with_loaded_config  # it needs Linux, and the rest of `impact` does not

        findings = with_loaded_config(arguments, findings, reading, way.upgrade)
        if last_clear == way.upgrade.new and any(finding.certainty is Certainty.CERTAIN for finding in findings):
            last_clear = way.upgrade.old
    return ImpactAnswer(
        **_common(default_config().parent, reading, way),
        findings=findings,
        behaviours=impact.gained,
        defaults=impact.defaults,
        fixed=impact.fixed,
        going_back=impact.going_back,
        last_clear=last_clear.name,
        unknown=impact.unknown,
        not_seen=_NOT_SEEN_IN_A_HOME,
    )


def _common(folder: Path, reading: Reading, way: Way) -> dict[str, Any]:
    return {
        "old": way.upgrade.old.name,
        "new": way.upgrade.new.name,
        "folder": str(folder),
        "files": reading.files,
        "unread": [UnreadFile(file, why) for file, why in reading.unread.items()],
        "notes": way.notes,
    }


def _passes(answer: ImpactAnswer, gate: Level) -> bool:
    """A release or a front end that does not start is as certain as a finding."""
    certain = [finding.level for finding in answer.findings if finding.certainty is Certainty.CERTAIN]
    stopped = [change.level for change in answer.behaviours if is_about_starting(change)]
    return not answer.unknown and all(level.rank > gate.rank for level in (*certain, *stopped))
