"""A turn with each model in the release's own list, for those who name one in place of the default."""

import re
from collections.abc import Iterator

from matrix.harness.drivers.app_server import Message
from matrix.harness.fakes.request import Request
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.terminals import start_plainly
from matrix.harness.recording.threads import server_with_threads, try_a_turn
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.items import Facts
from matrix.results.model import Setup

_SHELL_TOOLS = ("exec_command", "shell_command", "shell", "local_shell")


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    scene.model.unhurried = True  # some releases never report the end of a turn that is over at once
    if "shell_snapshot" in codex.features():  # each thread would take one, and none runs a command
        codex.configure(features={"shell_snapshot": False})
    server = server_with_threads(codex)
    models = server.request("model/list", includeHidden=True)["data"]
    control(models, "`model/list` has some model")
    for model in models:
        name, earlier, start = model["model"], len(scene.model.requests), len(server.messages)
        recording.put(f"model:{name}", Facts(hidden=bool(model.get("hidden"))))
        try_a_turn(server, model=name, cwd=codex.project.path, ephemeral=True)
        control(scene.model.requests[earlier:], f"a turn with {name} asks the model")
        window = _of_its_window(server.messages[start:])
        for subject, how in (*_of_its_request(scene.model.last), *window, *_of_its_upgrade(model)):
            recording.add(f"handling:{subject} `{name}`", how)
    server.stop()
    if outdated := next((model for model in models if model.get("upgrade")), None):
        _start_the_terminal_with(recording, scene, outdated["model"], outdated["upgrade"])


def _of_its_request(request: Request) -> Iterator[tuple[str, str]]:
    """What a provider of this model, or a reader of its sessions, has to know."""
    shell = next((f"as the tool `{name}`" for name in _SHELL_TOOLS if request.tool(name)), None)
    if shell or request.script_runner:
        yield "the shell of the model", f"comes {shell or 'only within a script'}"
    control(request.tools, "the model is offered some tool")
    place = "`tools`" if request.body.get("tools") else "an item of `input`"
    effort = (request.body.get("reasoning") or {}).get("effort")
    yield "a request for the model", f"has its tools in {place}"
    yield "a turn with the model", f"has the effort `{effort}` by default" if effort else "has no effort by default"


def _of_its_window(messages: list[Message]) -> Iterator[tuple[str, str]]:
    for message in messages:
        usage = message["params"]["tokenUsage"] if message.get("method") == "thread/tokenUsage/updated" else {}
        if tokens := usage.get("modelContextWindow"):
            yield "the context window of the model", f"holds {tokens:,} tokens"


def _of_its_upgrade(model: Message) -> Iterator[tuple[str, str]]:
    if "upgrade" in model:
        yield "the model", "has an upgrade on offer" if model["upgrade"] else "has no upgrade on offer"


def _start_the_terminal_with(recording: Recording, scene: Scene, model: str, upgrade: str) -> None:
    """One start shows what an upgrade on offer means for whoever names its model."""
    codex = scene.codex
    codex.configure(model=model)
    terminal = start_plainly(codex)
    asks = codex.eventually(lambda: terminal.dialog, "a dialog")
    if asks:
        control(_bare(upgrade) in _bare(terminal.text), f"the terminal's question names {upgrade}")
    else:
        control(terminal.becomes_ready(), "the terminal asks something or takes a prompt")
    record_effect(recording, f"the terminal asks about an upgrade of `{model}` before it takes a prompt", asks)


def _bare(text: str) -> str:
    """A screen can spell gpt-6-sol as GPT-6 Sol."""
    return re.sub(r"\W", "", text).lower()
