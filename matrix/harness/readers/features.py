"""Feature flags, from `codex features list`."""

from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import control
from matrix.results.items import Facts


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    scene.codex.require("features list")
    features = scene.codex.features()
    control(features, "`features list` lists something")
    return ReadingResult(
        {f"feature:{name}": Facts(stage=feature.stage, default=feature.default) for name, feature in features.items()}
    )


READER = Reader(kinds=("feature",), revision=1, read=read)
