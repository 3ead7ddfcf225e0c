"""Feature flags, from `codex features list` and from trying those that it no longer lists."""

from matrix.facts.names import name_of
from matrix.facts.outcomes import IGNORED, REFUSED_AS_A_FLAG
from matrix.harness.drivers.help_text import parse_features
from matrix.harness.readers import Reader
from matrix.harness.recording.facts import sentence
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import control
from matrix.results.items import Facts


def read(scene: Scene, task: ReadingTask) -> ReadingResult:
    scene.codex.require("features list")
    features = scene.codex.features()
    control(features, "`features list` lists something")
    live = {name: one.default for name, one in features.items() if one.stage != "removed"}
    moves = (_flipped(scene, {name: default}).get(name) == (not default) for name, default in live.items())
    control(any(moves), "`features list` shows a feature as it was set")
    stuck = _stuck(scene, {name: one.default for name, one in features.items() if one.stage == "removed"})
    # Turning one feature off can turn another on, so those that stay on are tried alone as well.
    stays_on = _stuck(scene, {name: True for name, default in live.items() if default})
    stuck |= {name for name in stays_on if _stuck(scene, {name: True})}
    items = {
        f"feature:{name}": Facts(stage=one.stage, default=one.default, note=IGNORED if name in stuck else None)
        for name, one in features.items()
    }
    has_flags = not any(_flags_refusals(scene, next(iter(live))))
    unlisted = (item for item in task.former if item not in items)
    return ReadingResult(items | {item: _tried(scene, name_of(item), has_flags) for item in unlisted})


def _stuck(scene: Scene, defaults: dict[str, bool]) -> set[str]:
    """Those that keep their default when set the other way. Some that are listed as removed can still be set."""
    listed = _flipped(scene, defaults) if defaults else {}
    return {name for name, default in defaults.items() if listed.get(name) == default}


def _flipped(scene: Scene, defaults: dict[str, bool]) -> dict[str, bool]:
    """What the list says of each feature once these are set the other way."""
    flags = [f"--config=features.{name}={str(not default).lower()}" for name, default in defaults.items()]
    listed = parse_features(scene.codex.run(*flags, "features", "list").stdout)
    return {name: one.default for name, one in listed.items()}


def _tried(scene: Scene, name: str, has_flags: bool) -> Facts:
    """An old name can live on as another feature's alias, which the list then shows."""
    runs = [scene.codex.run("-c", f"features.{name}={state}", "features", "list") for state in ("true", "false")]
    if refusal := next((run.error for run in runs if run.exit_code), None):
        return Facts(rejected=True, note=sentence(refusal))
    on, off = (parse_features(run.stdout) for run in runs)
    moved = [other for other in on if on[other] != off.get(other)]
    if moved:
        return Facts(hidden=True, note=f"it sets `{moved[0]}`")
    return Facts(rejected=True, note=REFUSED_AS_A_FLAG if has_flags and all(_flags_refusals(scene, name)) else IGNORED)


def _flags_refusals(scene: Scene, name: str) -> list[bool]:
    """Whether `--enable` and `--disable` each stop Codex with an error that names the feature, or the flag."""
    runs = {flag: scene.codex.run(flag, name, "features", "list") for flag in ("--enable", "--disable")}
    return [bool(run.exit_code) and (name in run.stderr or flag in run.stderr) for flag, run in runs.items()]


READER = Reader(kinds=("feature",), revision=5, read=read)
