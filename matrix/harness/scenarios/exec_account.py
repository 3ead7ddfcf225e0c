"""A turn for an account that has an app, a plugin and a list of models of its own."""

from matrix.harness.fakes import reply
from matrix.harness.recording import furniture
from matrix.harness.recording.accounts import fill_the_account
from matrix.harness.recording.catalogue import LISTED, LISTED_MODEL, LISTED_WORDS
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex, model = scene.codex, scene.model
    furniture.stay_on_loopback(scene)
    fill_the_account(scene)
    # Some releases mix the list with their own, whose first model has the priority 0.
    model.listed, model.unhurried = [LISTED | {"supports_search_tool": False, "priority": -1}], True
    # What the first turn fetches in the background is there for the second.
    for _ in range(2):
        model.script(reply.look_for("apps_tool"))
        run = finish(recording, scene, "a turn", codex.start_exec(*json_flag(scene), "Hello"))
    control(run.requests, "the model is asked")
    request = run.requests[-1]
    record_effect(recording, "the account's list of models sets the default", request.body["model"] == LISTED_MODEL)
    if request.body["model"] == LISTED_MODEL:
        record_effect(recording, "the text of a listed model's instructions reaches the model", LISTED_WORDS in request)
    record_effect(recording, "the tool of an account's app reaches the model", "apps_tool" in request)
    for exchange in scene.account.exchanges if scene.account else ():
        if "analytics" not in exchange.route and ".well-known" not in exchange.route:
            recording.add(f"endpoint:account, {exchange.method} {exchange.route}")
