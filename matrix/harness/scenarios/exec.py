"""A turn of `codex exec` with a command, a patch and an MCP call, and then a resume."""

from matrix.harness.recording.facts import Recording
from matrix.harness.recording.turns import working_turn
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    working_turn(recording, scene, resume=True)
