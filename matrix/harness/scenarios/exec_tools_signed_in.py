"""Every tool that the default model is offered, called once well and once so that it fails."""

from matrix.harness.recording.facts import Recording
from matrix.harness.recording.tool_turns import walk_tools_in_exec
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    walk_tools_in_exec(recording, scene)
