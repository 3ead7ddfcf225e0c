"""`impact --measure`: load a person's config.toml in both releases, as `config` does."""

import argparse
from collections.abc import Sequence

from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.phrases import codex_says
from matrix.analysis.impact.findings import Certainty, Finding, Upgrade, in_order
from matrix.analysis.impact.uses import Place
from matrix.cli import _running
from matrix.errors import FaultError
from matrix.harness.tasks import ConfigResult, ConfigTask, SettingVerdict
from matrix.project.codex_config import default_config, named_files, read_config_file
from matrix.project.usage.reading import Reading
from matrix.report.formats.progress import note
from matrix.runs.config import ConfigSearch

_FILE = "config.toml"
_WORDS = {"refused": "is refused, so Codex does not start", "ignored": "is ignored", "warned": "draws a warning"}


def with_loaded_config(
    arguments: argparse.Namespace, findings: Sequence[Finding], reading: Reading, upgrade: Upgrade
) -> list[Finding]:
    """The findings, and whatever else the newer release makes of a setting that the older one did not."""
    path = default_config()
    task = ConfigTask(read_config_file(path), named_files(path))
    with _running.runner(arguments) as (runner, _):
        search = ConfigSearch(runner, task, lambda version, status: note(f"{version}: {status}"))
        releases = runner.supply.resolve([upgrade.old.name, upgrade.new.name])
        search.run(releases, always=[], everything=True)
    for version, why in search.unjudged.items():
        raise FaultError(f"{path} could not be loaded in {version}: {why}. Leave out --measure.")
    lines = {".".join(one.key): one.line for file in reading.mentions if file.file == _FILE for one in file.settings}
    told = {place for finding in findings if finding.certainty is Certainty.CERTAIN for place in finding.places}
    measured = [
        _finding(verdict, lines) for verdict in _worse(search.results[upgrade.old], search.results[upgrade.new])
    ]
    return in_order([*findings, *(finding for finding in measured if told.isdisjoint(finding.places))])


def _worse(old: ConfigResult, new: ConfigResult) -> list[SettingVerdict]:
    before = {verdict.key: verdict.status for verdict in old.settings}
    worse = [
        verdict for verdict in new.settings if verdict.status in _WORDS and verdict.status != before.get(verdict.key)
    ]
    if new.status == "rejected" != old.status and not any(verdict.status == "refused" for verdict in worse):
        worse.append(SettingVerdict(_FILE, "refused", new.message))
    return worse


def _finding(verdict: SettingVerdict, lines: dict[str, int]) -> Finding:
    key = verdict.key.replace('"', "")
    line = next((line for name, line in lines.items() if f"{name}.".startswith(f"{key}.")), 1)
    summary = f"`{verdict.key}` {_WORDS[verdict.status]}.{codex_says(verdict.message)}"
    level = Level.BREAKING if verdict.status == "refused" else Level.RISKY
    return Finding(Certainty.CERTAIN, level, summary, None, None, [Place(_FILE, line)], [])
