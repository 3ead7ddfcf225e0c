"""The variables that Codex itself reads: for its provider's address and key, for a proxy, and for its home."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from matrix.harness.drivers.codex import PROVIDER, Codex
from matrix.harness.fakes import reply
from matrix.harness.fakes.account import AUTH_FILE
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.work import ends, if_offered, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.harness.wire.exchange import NOT_FOUND
from matrix.harness.wire.server import HttpServer
from matrix.results.model import Setup

_FOR_HEADERS = ("OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_INTERNAL_ORIGINATOR_OVERRIDE")
_KEYS = ("OPENAI_API_KEY", "CODEX_API_KEY")
# Each with the command that makes it, in the project, and the value of CODEX_HOME.
_HOMES = {
    "is a relative path": ("ln -s $CODEX_HOME relative", "relative"),
    "is in /tmp": ("mkdir /tmp/home; cp $CODEX_HOME/config.toml /tmp/home", "/tmp/home"),
    "cannot be written to": ("mkdir ~/shut; cp $CODEX_HOME/config.toml ~/shut; chmod 555 ~/shut", "/home/user/shut"),
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    furniture.stay_on_loopback(scene)
    _proxies(recording, scene)
    _homes(recording, scene)
    scene.codex.configure(model_provider=None, model_providers={PROVIDER: None})
    is_read = _reads_the_address(scene)
    record_effect(recording, "the variable `OPENAI_BASE_URL` sets the address of the built-in provider", is_read)
    if is_read or scene.codex.knows_key("openai_base_url"):
        _keys(recording, scene)


@contextmanager
def _with(codex: Codex, **variables: str) -> Iterator[None]:
    usual = codex.env
    codex.env = usual | variables
    try:
        yield
    finally:
        codex.env = usual


def _proxies(recording: Recording, scene: Scene) -> None:
    """The model is its own proxy: only a request that is meant for a proxy names the whole address."""
    proxy = scene.model.url.removesuffix("/v1")
    del scene.codex.env["HTTP_PROXY"]
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        with _with(scene.codex, NO_PROXY="", **{name: proxy}):
            run = scene.codex.exec("Hello")
        is_proxied = run.requests[0].exchange.path.startswith(proxy)
        record_effect(recording, f"the variable `{name}` applies to a provider on the same machine", is_proxied)


def _homes(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    for how, (command, home) in _HOMES.items():
        codex.shell(command)
        scene.model.script(if_offered(reply.run("touch made")))
        with _with(codex, CODEX_HOME=home):
            run = codex.start_exec(codex.workspace_write, "Hello")
        has_worked = ends(scene, run) and not run.exit_code and codex.project.exists("made")
        record_effect(recording, f"a turn with a sandboxed command can finish where CODEX_HOME {how}", has_worked)
        run.kill()
        codex.shell("rm -f made")
    scene.model.script()


def _reads_the_address(scene: Scene) -> bool:
    """Where the variable is ignored, Codex turns to OpenAI's own address, and so to a proxy that refuses it."""
    codex, proxy = scene.codex, HttpServer(scene.cell, "proxy", lambda _: NOT_FOUND)
    with _with(codex, OPENAI_BASE_URL=scene.model.url, HTTPS_PROXY=proxy.url, **dict.fromkeys(_KEYS, MADE_UP)):
        run = codex.start_exec("Hello")

    def went_elsewhere() -> bool:
        return any(exchange.path.startswith("api.openai.com") for exchange in proxy.exchanges)

    scene.cell.wait_while_occupied(lambda: run.requests or went_elsewhere(), "a request")
    control(run.requests or went_elsewhere(), f"it turns to some provider: {run.error}")
    run.kill()
    return bool(run.requests)


def _keys(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.configure(openai_base_url=scene.model.url)
    codex.env["OPENAI_BASE_URL"] = scene.model.url
    for name in _KEYS:
        sets_it = name in _headers(scene, name)
        record_effect(recording, f"the variable `{name}` sets the key of the built-in provider", sets_it)
    codex.home.write(AUTH_FILE, json.dumps({"OPENAI_API_KEY": f"{MADE_UP}-file"}))
    headers = _headers(scene, *_KEYS, *_FOR_HEADERS)
    control(MADE_UP in headers, "the model is sent some key")
    goes_first = any(name in headers for name in _KEYS)
    record_effect(recording, f"a variable sets the default key of the built-in provider over {AUTH_FILE}", goes_first)
    for name in _FOR_HEADERS:
        record_effect(recording, f"the variable `{name}` sets a header of the built-in provider", name in headers)


def _headers(scene: Scene, *variables: str) -> str:
    """Those of a turn in which each of the variables has its own name in its value."""
    with _with(scene.codex, **{name: f"{MADE_UP}-{name}" for name in variables}):
        run = scene.codex.start_exec("Hello")
    ends(scene, run)  # some releases hang without a key
    run.kill()
    return " ".join(value for request in run.requests for value in request.headers.values())
