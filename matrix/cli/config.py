import argparse
from pathlib import Path

import msgspec

from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.project.codex_config import default_config, read_config_file
from matrix.report.answers import ConfigOnRelease
from matrix.report.config_report import config_answer, show_config
from matrix.report.progress import note
from matrix.runs.config import ConfigSearch
from matrix.versions import Spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: config.toml in your CODEX_HOME")
    _arguments.versions(parser, "0.36..latest")
    parser.add_argument("--all", action="store_true", help="run every release in the range, and list every setting")
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    # `--json config.toml` must never write over the file that was meant to be read.
    taken = _arguments.take_back(arguments, lambda word: word.endswith(".toml"))
    path = arguments.file or (Path(taken[0]) if taken else default_config())
    output = Output(arguments)
    content = read_config_file(path)
    with _running.runner(arguments) as (runner, _):
        typed = arguments.version or ["0.36..latest"]
        releases = runner.supply.resolve(typed)
        named = [spec for text in typed for spec in Spec.parse(text) if spec.form == "single"]
        always = [runner.supply.resolve([spec.text])[0].version for spec in named]
        search = ConfigSearch(runner, content, lambda version, status: note(f"{version}: {status}"))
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
    answer = config_answer(str(path), [release.version for release in releases], results, search.unjudged)
    output.emit(lambda: show_config(answer, listed, everything=arguments.all), lambda: answer)
    return Exit.FAULT if search.faults or not results else Exit.OK
