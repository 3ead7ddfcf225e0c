import json

from matrix import Codex, Model, Request, control, probe, reply

TASK = "Count the lighthouses."


@probe(
    kind="contract",
    setup="signed-in",
    upstream=["https://developers.openai.com/codex/config-reference"],
    passes_on="0.158.0",
    mutation="The limit is left at its default.",
    explained={
        "0.34.0": (
            "Up to here the limit is ignored, and Codex does not compact by itself. The keys that go as "
            "it comes are about resuming and signing in."
        ),
    },
)
def test_compaction_shortens_history(codex: Codex, model: Model, guard_off: bool) -> None:
    """Past `model_auto_compact_token_limit`, a turn of `exec` goes on without its earlier tool output.

    Whether the prompt survives is not judged: in many releases the service decides that, and here the service is a
    fake.
    """
    codex.require("config:model_auto_compact_token_limit")
    codex.configure(model_auto_compact_token_limit=None if guard_off else 50_000)

    def run_and_report_much(request: Request) -> reply.Response:
        return reply.items(*reply.run("echo bulky-$((1+1))")(request).output, input_tokens=60_000)(request)

    model.script(run_and_report_much)
    run = codex.exec(*codex.full_access, "opening-prompt")
    control(any("bulky-2" in request for request in run.requests), "the command's output reaches the model")
    assert "bulky-2" not in model.last, "the history was not compacted"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/multi-agent"],
    passes_on="0.158.0",
    mutation="`features.multi_agent` is off.",
    explained={
        "0.80.0": "Neither feature is listed yet, and the model is offered no `spawn_agent`.",
    },
)
def test_subagent_receives_its_task(codex: Codex, model: Model, guard_off: bool) -> None:
    """In app-server, with the feature for sub-agents on, a model that Codex does not know can spawn an agent, which
    asks the model with its task.

    The feature is `multi_agent`, and was `collab` at first.
    """
    feature = "collab" if codex.has("feature:collab") else "multi_agent"
    codex.require(f"feature:{feature}")
    codex.configure(features={feature: not guard_off})
    thread = codex.app_server().start_thread()
    model.script(reply.look_for("spawn_agent"))
    thread.turn("hello")
    offered = model.last.can_call("spawn_agent")

    def is_the_agents(request: Request) -> bool:
        return any(TASK in json.dumps(item) for item in request.input if not item.get("type", "").endswith("_call"))

    control(not any(map(is_the_agents, model.requests)), "no request has the task beforehand")
    named = {"task_name": "counter"} if "task_name" in json.dumps([tool.spec for tool in model.last.tools]) else {}
    if offered:
        model.script(reply.call("spawn_agent", {"message": TASK, **named}))
        thread.turn("delegate")
    received = codex.eventually(lambda: any(map(is_the_agents, model.requests)), "the agent to ask the model")
    assert received, "the spawned agent never asked the model" if offered else "the model is offered no `spawn_agent`"
