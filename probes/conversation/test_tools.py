from matrix import Codex, Model, control, met_the_bug, probe


@probe(
    kind="change",
    upstream=["openai/codex#42365", "iOfficeAI/AionCore#961"],
    keywords="plan, to-do list or checklist is gone, no todo_list item, planning tool is opt-in",
    workaround="Set `tools.update_plan.enabled = true`.",
    fails_on="0.152.0",
    passes_on="0.151.0",
    explained={
        "0.8.0": "The tool does not exist yet.",
        "0.152.0": "The default of `tools.update_plan.enabled` becomes false.",
        "0.49.0": "The probe asks whether the tool is offered, so its arrival is the change itself.",
        "0.47.0": ("Up to here the tool is not yet a default, and the workaround's setting does not exist."),
    },
)
def test_plan_tool_is_offered_by_default(codex: Codex, model: Model, workaround: bool) -> None:
    """In `exec`, with no setting for it, the model is offered the tool `update_plan`."""
    codex.require("string:update_plan")

    def is_offered() -> bool:
        codex.exec("hello")
        control(model.last.tools, "the request has tools")
        return model.last.can_call("update_plan")

    if workaround:
        met_the_bug(not is_offered())
        codex.configure(tools={"update_plan": {"enabled": True}})
    assert is_offered(), "the model is offered no `update_plan`"
