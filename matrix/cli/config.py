import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.harness.tasks import ConfigTask
from matrix.project.codex_config import default_config, named_files, read_config_file
from matrix.releases.registry import Release
from matrix.report.commands.config_report import config_answer, show_config
from matrix.report.formats.answers import ConfigOnRelease
from matrix.report.formats.progress import note
from matrix.runs.config import ConfigSearch
from matrix.versions import Version


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: config.toml in your CODEX_HOME")
    _arguments.versions(parser, "0.36..latest")
    parser.add_argument("--all", action="store_true", help="run every release in the range, and list every setting")
    parser.add_argument(
        "--strict", action="store_true", help="exit 1 if a setting is refused, or something could not be judged"
    )
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    # `--json config.toml` must never write over the file that was meant to be read.
    taken = _arguments.take_back(arguments, lambda word: word.endswith(".toml"))
    path = arguments.file or (Path(taken[0]) if taken else default_config())
    output = Output(arguments)
    task = ConfigTask(read_config_file(path), named_files(path))
    with _running.runner(arguments) as (runner, _):
        typed = arguments.version or ["0.36..latest"]
        releases = runner.supply.resolve(typed)
        always = _running.named_alone(runner, typed)
        search = ConfigSearch(runner, task, lambda version, status: note(f"{version}: {status}"))
        search.run(releases, always=always, everything=arguments.all)
        listed = [
            version
            for version in runner.supply.listed()
            if not runner.supply.registry.listing.releases[version].unavailable
        ]
    results = [
        msgspec.convert({"version": version.name, **msgspec.to_builtins(search.results[version])}, ConfigOnRelease)
        for version in sorted(search.results)
    ]
    answer = config_answer(
        str(path), [release.version for release in releases], results, search.unjudged, search.unavailable
    )
    output.emit(lambda: show_config(answer, listed, everything=arguments.all), lambda: answer)
    if search.faults or not results:
        return Exit.FAULT
    obstacles = list(_obstacles(search, releases, always)) if arguments.strict else []
    for obstacle in obstacles:
        note(f"--strict: {obstacle}.")
    return Exit.FAILED if obstacles else Exit.OK


def _obstacles(search: ConfigSearch, releases: Sequence[Release], named: Sequence[Version]) -> Iterator[str]:
    """A release that merely lies in a range, and that nobody can install on Linux, is none."""
    unavailable = {release.version for release in releases if release.unavailable}.difference(named)
    yield from (
        f"{version} was not judged: {why}" for version, why in search.unjudged.items() if version not in unavailable
    )
    for version, result in sorted(search.results.items()):
        settings = [f"{one.key} is {one.status}" for one in result.settings if one.status in ("refused", "not judged")]
        if settings or result.status == "rejected":
            yield f"on {version}, {', '.join(settings) or 'the file is rejected'}"
