"""The answer of `config`."""

import itertools
from collections.abc import Callable, Mapping, Sequence, Set

from rich.text import Text

from matrix.report.formats import terminal
from matrix.report.formats.answers import ConfigAnswer, ConfigOnRelease, problems
from matrix.text import counted, one_line
from matrix.versions import Version
from matrix.versions.ranges import span

_STYLES = {"accepted": "green", "rejected": "bold red", "refused": "bold red"}


def config_answer(
    file: str,
    selected: Sequence[Version],
    results: Sequence[ConfigOnRelease],
    unjudged: Mapping[Version, str],
    unavailable: Set[Version],
) -> ConfigAnswer:
    ran = {Version.parse(result.version): _statuses(result) for result in results}
    tried = sorted({*ran, *unjudged} - unavailable)
    inferred = [
        version
        for older, newer in itertools.pairwise(tried)
        if older in ran and ran[older] == ran.get(newer)
        for version in selected
        if older < version < newer and version not in unjudged
    ]
    passed_over = set(selected) - {*ran, *inferred, *unjudged}
    reasons = {**dict.fromkeys(passed_over, "not run, and next to a release that cannot be judged"), **unjudged}
    return ConfigAnswer(file, list(results), list(map(str, inferred)), problems(dict(sorted(reasons.items()))))


def show_config(answer: ConfigAnswer, listed: Sequence[Version], *, everything: bool) -> None:
    """The file as a whole, then each setting that some release does not simply accept. The newest come first."""
    results = answer.results
    covered = {*(result.version for result in results), *answer.inferred}
    left_out = [version for version in listed if version.stable and version.name not in covered] if listed else None
    terminal.say(answer.file, "bold")
    _show_runs(results, left_out, lambda result: (result.status, result.message))
    plain = 0
    for index, setting in enumerate(results[0].settings if results else ()):
        if not everything and all(result.settings[index].status == "accepted" for result in results):
            plain += 1
            continue
        terminal.say(f"\n{setting.key}", "bold")
        _show_runs(results, left_out, _of_setting(index))
    terminal.say()
    if plain:
        terminal.say(f"Accepted by every release that was run: {counted(plain, 'setting')}.")
    if answer.inferred:
        inferred = counted(len(answer.inferred), "release")
        terminal.say(
            f"Run: {counted(len(results), 'release')}. Inferred from both sides: {inferred}. --all runs them all."
        )
    for problem in answer.unjudged:
        terminal.wrapped(Text(one_line(f"Not judged: {problem.version}: {problem.reason}")))


def _of_setting(index: int) -> Callable[[ConfigOnRelease], tuple[str, str]]:
    return lambda result: (result.settings[index].status, result.settings[index].message)


def _show_runs(
    results: Sequence[ConfigOnRelease],
    left_out: Sequence[Version] | None,
    read: Callable[[ConfigOnRelease], tuple[str, str]],
) -> None:
    """Each stretch of one status, newest first, with the message of its newest release."""
    stretches = [list(group) for _, group in itertools.groupby(results, lambda result: read(result)[0])]
    for stretch in reversed(stretches):
        status, message = read(stretch[-1])
        releases = _named([Version.parse(result.version) for result in stretch], left_out)
        terminal.wrapped(Text.assemble((f"{status:<10}", _STYLES.get(status, "yellow")), f" {releases}"), indent=2)
        if message:
            terminal.wrapped(Text(one_line(message, 500)), indent=6)


def _named(versions: list[Version], left_out: Sequence[Version] | None) -> str:
    """A range speaks for all that lies within it, so it breaks at a release with no answer. With no list, always."""
    runs = [[versions[0]]]
    for older, newer in itertools.pairwise(versions):
        if left_out is None or any(older < version < newer for version in left_out):
            runs.append([])
        runs[-1].append(newer)
    return ", ".join(map(span, runs))


def _statuses(result: ConfigOnRelease) -> list[str]:
    return [result.status, *(setting.status for setting in result.settings)]
