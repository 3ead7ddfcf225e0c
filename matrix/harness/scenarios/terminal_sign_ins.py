"""The terminal's start with an auth.json that another tool wrote, or that lacks something."""

import json
import re
from typing import Any

from matrix.harness.fakes.account import AUTH_FILE, claims_of, unsigned_jwt
from matrix.harness.recording import furniture
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.terminals import start_plainly
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_ASKS = "asks"
_ABOUT_A_SIGN_IN = re.compile(r"account|auth|token|log(ged)?.?in|sign(ed)?.?in", re.IGNORECASE)


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.stay_on_loopback(scene)
    signed_in = json.loads(codex.home.read(AUTH_FILE))
    shapes = {
        "a key": {"OPENAI_API_KEY": f"sk-{MADE_UP}"},
        "a null key and no tokens": {"OPENAI_API_KEY": None},
        "tokens that name no e-mail address": _without_the_claim("email", signed_in),
    }
    outcomes = {}
    for shape, content in shapes.items():
        codex.home.write(AUTH_FILE, json.dumps(content))
        outcomes[shape] = _start(scene)
    control(("loaded", "") in outcomes.values(), "the terminal takes a prompt with some auth.json")
    for shape, (outcome, said) in outcomes.items():
        asks, loads = outcome == _ASKS, f"loads:auth.json, as the terminal reads it, with {shape}"
        record_effect(recording, f"the terminal asks about sign-in at its start where auth.json has {shape}", asks)
        if asks:  # some releases have read the key, and ask only because they prefer an account
            recording.cannot_tell(loads)
        else:
            recording.outcome(loads, outcome, said)


def _without_the_claim(name: str, signed_in: dict[str, Any]) -> dict[str, Any]:
    claims = claims_of(signed_in["tokens"]["id_token"])
    del claims[name]
    return signed_in | {"tokens": signed_in["tokens"] | {"id_token": unsigned_jwt(claims)}}


def _start(scene: Scene) -> tuple[str, str]:
    """The outcome, and what Codex said of it."""
    terminal = start_plainly(scene.codex)
    is_ready = terminal.becomes_ready()
    if terminal.run.exit_code is not None:
        error = _error_on(terminal.text)
        control(terminal.run.exit_code and _ABOUT_A_SIGN_IN.search(error), f"the sign-in is why it exits: {error}")
        return "refused", error
    control(is_ready or "Sign in" in terminal.text, "the terminal takes a prompt, exits or asks for a sign-in")
    terminal.run.kill()
    return "loaded" if is_ready else _ASKS, ""


def _error_on(screen: str) -> str:
    """A long line is broken at the screen's edge, wherever in a word that falls."""
    return "".join(screen.partition("Error")[1:]).partition("\n\n")[0].replace("\n", "")
