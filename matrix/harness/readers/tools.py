"""The tools that Codex offers to a model that it does not know."""

from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import control
from matrix.results.items import Facts


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    scene.codex.exec("hello")
    tools = scene.model.last.tools
    control(tools, "the model is offered some tool")
    names = [f"{tool.namespace}.{tool.name}" if tool.namespace else tool.name for tool in tools]
    return ReadingResult({f"tool:{name}": Facts() for name in names})


READER = Reader(kinds=("tool",), revision=1, read=read)
