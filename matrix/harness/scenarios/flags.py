"""Each of Codex's own flags, in front of subcommands that end at once."""

from collections.abc import Iterator

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.help_text import Flag
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import ends
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_SUBCOMMANDS = ("login status", "mcp list", "features list")
_ENDS_EARLY = ("--help", "--version")
_PROFILE = "mine"


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    _add_a_profile(codex)
    working = [name for name in _SUBCOMMANDS if codex.help(*name.split()) and not codex.run(*name.split()).exit_code]
    for flag, *value in _flags(scene):
        for subcommand in working:
            name = " ".join([f"run:{flag}", *["VALUE"] * len(value), subcommand])
            run = codex.start(flag, *value, *subcommand.split())
            if ends(scene, run):
                recording.outcome(name, f"exit {run.exit_code}", run.error if run.exit_code else "")
            else:
                run.kill()
                recording.outcome(name, "keeps running")


def _add_a_profile(codex: Codex) -> None:
    """Newer releases keep it in a file of its own, and refuse the table that older ones need."""
    codex.home.write(f"{_PROFILE}.config.toml", "")
    if codex.has("exec --profile") and codex.try_exec("--profile", _PROFILE, "Hello").exit_code:
        codex.configure(profiles={_PROFILE: {}})


def _flags(scene: Scene) -> Iterator[list[str]]:
    """The long ones, each with a value if it takes one. One for which no real value is known is left out."""
    page = scene.codex.help()
    for name, flag in page.flags.items() if page else ():
        if name.startswith("--") and name not in _ENDS_EARLY:
            if not flag.takes_value:
                yield [name]
            elif value := _value_for(scene, name, flag):
                yield [name, value]


def _value_for(scene: Scene, name: str, flag: Flag) -> str | None:
    folder = scene.codex.project.path
    real = {"config": "hide_agent_reasoning=true", "model": "x", "profile": _PROFILE, "cd": folder, "dir": folder}
    return flag.values[-1] if flag.values else real.get(name.rpartition("-")[2])
