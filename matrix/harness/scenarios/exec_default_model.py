"""The turn of the scenario `exec`, with a custom provider and the default model."""

from matrix.harness.recording.facts import Recording
from matrix.harness.recording.turns import working_turn
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.DEFAULT_MODEL)
def record(recording: Recording, scene: Scene) -> None:
    working_turn(recording, scene, resume=False)
