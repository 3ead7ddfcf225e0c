"""Signing in to an MCP server, with a plain issuer, one that names itself, and one whose page has another origin."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from matrix.harness.drivers.extensions import Mcp
from matrix.harness.fakes import reply
from matrix.harness.fakes.oauth import Issuer
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import if_offered, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, mcp = scene.codex, Mcp(scene.cell, scene.codex)
    codex.require("mcp login")
    furniture.stay_on_loopback(scene)
    codex.configure(features=dict.fromkeys(codex.features().keys() & {"rmcp_client"}, True))
    plain, named = mcp.oauth_server("plain", "look_up"), mcp.oauth_server("named", "other")
    named.names_itself = True
    split = mcp.oauth_server("split", "third")
    split.page_origin = split.url.replace("127.0.0.1", "localhost")
    cases = {
        "an issuer": plain,
        "an issuer that names itself": named,
        "an issuer whose sign-in page has another origin": split,
    }
    for case, issuer in cases.items():
        run = mcp.login(issuer)
        recording.outcome(f"run:mcp login, with {case}", f"exit {run.exit_code}", run.error if run.exit_code else "")
    _record_requests(recording, plain)
    if plain.granted and codex.home.exists(".credentials.json"):
        for entry in json.loads(codex.home.read(".credentials.json")).values():
            recording.shape("home:.credentials.json", dict.fromkeys(entry, ""))
        codex.configure(mcp_servers={"named": None, "split": None, "plain": {"required": True}})
        scene.model.script(if_offered(reply.call("look_up")))
        codex.try_exec(*codex.full_access, "Hello")
        record_effect(recording, "an MCP tool is called after signing in", plain.server.calls)


def _record_requests(recording: Recording, issuer: Issuer) -> None:
    """The names of their parameters. Most values are random."""
    for exchange in issuer.exchanges:
        name = f"oauth:({exchange.method} {exchange.route})"
        recording.add(name)
        if exchange.route == "/register":
            recording.shape(name, json.loads(exchange.body))
        elif exchange.route != "/mcp":
            for key, value in parse_qsl(urlsplit(exchange.path).query or exchange.body.decode()):
                is_matched = (exchange.route, key) == ("/authorize", "redirect_uri")
                recording.add(f"{name} {key}", *([_form_of(value)] if is_matched else []))


def _form_of(address: str) -> str:
    """An issuer with a fixed list of callbacks matches all of it but the port."""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.hostname}:PORT{re.sub(r'(?<=.)/[^/]+', '/ID', parts.path)}"
