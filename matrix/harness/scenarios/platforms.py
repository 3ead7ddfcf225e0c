"""The platforms that have a package of their own, by the registry's list."""

from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported
from matrix.results.model import Setup


@scenario(Setup.CUSTOM, runs=1)
def record(recording: Recording, scene: Scene) -> None:
    if not scene.platforms:
        raise Unsupported("one package holds every platform's build, and the registry does not say which")
    for name, is_listed in scene.platforms.items():
        if is_listed:
            recording.add(f"platform:{name}")
        else:  # a mirror lists only what has been asked of it
            recording.cannot_tell(f"platform:{name}")
