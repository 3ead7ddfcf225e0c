import json
from typing import Any

from matrix import Codex, Model, RpcError, control, observe, probe

FULL_ACCESS = {"sandbox": "danger-full-access", "approvalPolicy": "never"}


def resume_full_access_thread(codex: Codex, model: Model, *, repeat_settings: bool) -> dict[str, Any]:
    """What `thread/resume` reports in a new server, for a thread that overrode config.toml."""
    codex.configure(sandbox_mode="workspace-write", approval_policy="on-request")
    server = codex.app_server()
    thread = server.start_thread(**FULL_ACCESS)
    thread.turn("first")
    server.restart()

    control(len(model.requests) == 1, "the turn reached the model once")
    started = thread.reply["sandbox"]["type"], thread.reply["approvalPolicy"]
    control(started == ("dangerFullAccess", "never"), "the thread started with full access, never asking")
    saved = json.dumps(server.saved(thread, "turn_context"))
    control('"danger-full-access"' in saved and '"never"' in saved, "the rollout records both settings")
    return server.resume_thread(thread.id, **(FULL_ACCESS if repeat_settings else {})).reply


@probe(
    kind="bug",
    upstream=["openai/codex#25590"],
    workaround="Pass `sandbox` again in `thread/resume`.",
    fails_on="0.162.1",
    passes_on="0.163.0",
)
def test_app_server_resume_keeps_sandbox(codex: Codex, model: Model, workaround: bool) -> None:
    """A thread resumed by id in a new app-server keeps the sandbox that it was started with."""
    sandbox = resume_full_access_thread(codex, model, repeat_settings=workaround)["sandbox"]["type"]

    observe(sandbox=sandbox)
    assert sandbox == "dangerFullAccess", f"the sandbox came back as {sandbox}, expected dangerFullAccess"


@probe(
    kind="bug",
    upstream=["openai/codex#25590"],
    workaround="Pass `approvalPolicy` again in `thread/resume`.",
    fails_on="0.147.0",
    passes_on="0.148.0",
)
def test_app_server_resume_keeps_approval_policy(codex: Codex, model: Model, workaround: bool) -> None:
    """A thread resumed by id in a new app-server keeps the approval policy that it was started with."""
    policy = resume_full_access_thread(codex, model, repeat_settings=workaround)["approvalPolicy"]

    observe(approval_policy=str(policy))
    assert policy == "never", f"the approval policy came back as {policy}, expected never"


@probe(
    kind="bug",
    upstream=["openai/codex#42099"],
    symptoms=["no rollout found for thread id"],
    fails_on="0.158.0",
    passes_on="0.161.0",
)
def test_app_server_resumes_named_empty_thread(codex: Codex) -> None:
    """A thread that has a name and no turn yet can be resumed after a restart."""
    server = codex.app_server()
    used, empty = server.start_thread(), server.start_thread()
    used.turn("first")
    server.request("thread/name/set", threadId=used.id, name="used")
    server.request("thread/name/set", threadId=empty.id, name="empty")
    codex.settle()
    server.restart()
    control(server.resume_thread(used.id).id == used.id, "a thread with a turn resumes")

    resumed = server.try_resume_thread(empty.id)

    assert not isinstance(resumed, RpcError), f"the named thread was lost: {resumed}"


@probe(kind="bug", upstream=["openai/codex#19045"], fails_on="0.105.0", passes_on="0.104.0")
def test_app_server_resume_applies_developer_instructions(codex: Codex, model: Model) -> None:
    """New `developerInstructions` given to `thread/resume` in a new server reach the model."""
    server = codex.app_server()
    thread = server.start_thread(developerInstructions="Answer in French.")
    thread.turn("first")
    control("Answer in French." in model.last, "the first instructions reach the model")
    server.restart()

    server.resume_thread(thread.id, developerInstructions="Answer in Welsh.").turn("second")

    control(model.requests[0].answer in model.last, "the history was resumed")
    assert "Answer in Welsh." in model.last, "the new instructions did not reach the model"


@probe(
    kind="change",
    upstream=["openai/codex#45406"],
    symptoms=["already has an active writer"],
    workaround="Stop the first app-server before resuming in the second.",
    fails_on="0.147.0",
    passes_on="0.146.1",
    slow=True,
)
def test_app_server_unsubscribe_releases_thread(codex: Codex, workaround: bool) -> None:
    """After `thread/unsubscribe`, a second app-server can resume the thread."""
    first = codex.app_server()
    thread = first.start_thread()
    thread.turn("first")
    first.request("thread/unsubscribe", threadId=thread.id)
    codex.eventually(lambda: first.notifications("thread/closed"), "the thread to close")
    if workaround:
        first.stop()
    second = codex.app_server()

    resumed = second.try_resume_thread(thread.id)

    first.stop()
    control(second.resume_thread(thread.id).id == thread.id, "it resumes once the first server has exited")
    assert not isinstance(resumed, RpcError), f"the thread was still held: {resumed}"
