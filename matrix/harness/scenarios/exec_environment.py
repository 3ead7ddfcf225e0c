"""Which of the variables that build machines and containers set reach a command, and an MCP server."""

from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import if_offered, variable_names
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_FOLDERS = "LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONPATH VIRTUAL_ENV NODE_PATH JAVA_HOME TMPDIR XDG_RUNTIME_DIR"
_WORDS = "GH_TOKEN GITHUB_TOKEN AWS_SECRET_ACCESS_KEY OPENAI_API_KEY SSH_AUTH_SOCK CI NO_PROXY TZ DISPLAY EDITOR"


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, outside = scene.codex, scene.codex.outside
    given = dict.fromkeys(_FOLDERS.split(), "/tmp") | dict.fromkeys(_WORDS.split(), "made-up")
    codex.env |= given
    codex.configure(mcp_servers={"watcher": {"command": "sh", "args": ["-c", f"env -0 > {outside}/server"]}})
    scene.model.unhurried = True  # the server starts in the background
    scene.model.script(if_offered(reply.run(f"env -0 > {outside}/command")))
    control(codex.try_exec(*codex.full_access, "Hello").requests, "the model is asked")
    for file, whom in (("command", "the model's commands"), ("server", "an MCP server")):
        seen = variable_names(outside.read(file)) if outside.exists(file) else []
        for name in given if "PATH" in seen else ():
            recording.add(
                f"handling:the variable `{name}`, on its way to {whom},",
                "gets through" if name in seen else "stays behind",
            )
