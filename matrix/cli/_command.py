"""The options of `bisect` that describe a user's own command."""

import argparse
import contextlib
import re
from contextlib import AbstractContextManager
from pathlib import Path

from matrix.errors import UsageError
from matrix.harness.tasks import ScriptTask
from matrix.project.model_script import read_model_script
from matrix.report.formats.progress import note
from matrix.results.model import Setup
from matrix.runs.command.project import in_project
from matrix.runs.command.reproducer import Reproducer, read_config, with_its_files
from matrix.runs.engine.staging import SCRIPT_FILES

_OPTIONS = ("project", "include", "fake_model", "model_script", "config", "match", "junit", "save_needs")


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument_group("for a command").add_argument
    option("--project", type=Path, metavar="DIR", help="run it in a throwaway view of this folder")
    option("--fake-model", action="store_true", help="configure Codex with a model that answers every turn")
    option("--model-script", type=Path, metavar="FILE", help="the fake model's replies, in TOML or JSON")
    option("--config", type=Path, metavar="FILE", help="put FILE into CODEX_HOME as config.toml")
    option("--match", metavar="REGEX", help="judge by whether the output matches, not by the exit status")
    option("--junit", metavar="FILE", help="follow each test of the JUnit report that the command writes to FILE")
    option("--save-needs", type=Path, metavar="FILE", help="write what the command used of Codex, for `check`")


def refuse_without_command(arguments: argparse.Namespace) -> None:
    for name in _OPTIONS:
        if getattr(arguments, name):
            raise UsageError(f"--{name.replace('_', '-')} is for a command. Put one after `--`.")


def reproducer(arguments: argparse.Namespace) -> AbstractContextManager[Reproducer]:
    if arguments.probe or arguments.probes:
        raise UsageError("Bisect either a probe or a command, not both.")
    try:
        re.compile(arguments.match or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"--match is not a regular expression: {error}. Escape what you mean literally.") from None
    if "*" in (arguments.junit or ""):
        raise UsageError("--junit takes one file, not a pattern. Have the command write a single report.")
    has_model = arguments.setup or arguments.fake_model or arguments.model_script
    task = ScriptTask(
        argv=arguments.command,
        files=str(SCRIPT_FILES),
        setup=Setup(arguments.setup or Setup.CUSTOM) if has_model else None,
        seconds=arguments.timeout,
        match=arguments.match,
        config=read_config(arguments.config, parse=bool(has_model)) if arguments.config else None,
        replies=read_model_script(arguments.model_script) if arguments.model_script else [],
        junit=arguments.junit,
        records_usage=bool(arguments.save_needs),
    )
    if arguments.project:
        return in_project(task, arguments.project, arguments.include, note)
    prepared = with_its_files(task, arguments.include)
    if "config.toml" in prepared.files and not arguments.config:
        note("Codex does not read a config.toml in the scratch folder. To put it into CODEX_HOME, pass --config.")
    return contextlib.nullcontext(prepared)
