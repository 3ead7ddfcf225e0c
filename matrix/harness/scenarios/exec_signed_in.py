"""The turn and the resume of the scenario `exec`, signed in and on the default model."""

from matrix.harness.recording.facts import Recording
from matrix.harness.recording.turns import working_turn
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    working_turn(recording, scene, resume=True)
