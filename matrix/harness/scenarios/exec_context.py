"""The elements with which Codex describes its folder and sandbox to the model, which bridges to other models parse."""

import re

from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_ENVIRONMENT = re.compile(r"^<environment_context>\s(.*?)</environment_context>", re.DOTALL | re.MULTILINE)
_ELEMENT = re.compile(r"<([a-z][a-z_]+)[ />]")


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    request = scene.codex.exec(scene.codex.workspace_write, "Hello").requests[0]
    for element in _ELEMENT.findall(" ".join(_ENVIRONMENT.findall(request.text))):
        recording.add(f"context:<{element}> in <environment_context>")
