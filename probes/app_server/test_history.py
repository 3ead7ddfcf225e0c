import json
from dataclasses import replace

from matrix import Codex, Model, Request, RpcError, Thread, control, met_the_bug, probe, reply


@probe(
    kind="change",
    upstream=["agentclientprotocol/codex-acp#473"],
    symptoms=["ephemeral paginated thread/fork requires `excludeTurns: true`"],
    keywords="side conversation or temporary fork is refused, paginated history, excludeTurns",
    workaround="Add `excludeTurns: true` to the call.",
    fails_on="0.152.0",
    passes_on="0.150.1",
    explained={"0.151.0": "New threads now keep their history in pages, and such a fork of one needs `excludeTurns`."},
)
def test_app_server_forks_ephemeral_thread(codex: Codex, model: Model, workaround: bool) -> None:
    """In app-server, `thread/fork` with `ephemeral` and no other option gives a thread that has the history."""
    codex.require("field:thread/fork ephemeral")
    server = codex.app_server()
    thread = server.start_thread()
    thread.turn("Remember the lighthouse.")
    control(server.request("thread/fork", threadId=thread.id)["thread"]["id"] != thread.id, "a saved fork is made")

    params = {"threadId": thread.id, "ephemeral": True}
    if workaround:
        met_the_bug("error" in (server.call("thread/fork", params=params) or {}))
        params["excludeTurns"] = True
    refusal = ""
    try:
        fork = Thread(server, server.request("thread/fork", **params))
    except RpcError as error:
        refusal = str(error)
    else:
        control(fork.reply["thread"]["ephemeral"], "the fork is ephemeral")
        fork.turn("Go on.")

    has_history = "Go on." in model.last and "Remember the lighthouse." in model.last
    assert has_history, refusal or "the fork lacks the history"


@probe(
    kind="change",
    upstream=["getpaseo/paseo#4104", "pingdotgg/t3code#8958"],
    symptoms=["paginated threads do not support thread/rollback"],
    keywords="rewind, undo or revert of a conversation fails, paginated history",
    workaround="Call `thread/revert` instead, with the first turn to drop as `beforeTurnId`.",
    fails_on="0.151.0",
    passes_on="0.150.1",
    explained={"0.151.0": "New threads now keep their history in pages, and the method refuses such threads."},
)
def test_app_server_rolls_back_default_thread(codex: Codex, model: Model, workaround: bool) -> None:
    """Where app-server has `thread/rollback`, it drops the last turn of a thread that was started with no options."""
    codex.require("method:thread/rollback")
    server = codex.app_server()
    thread = server.start_thread()
    thread.turn("Remember the lighthouse.")
    thread.turn("Remember the harbour.")

    refusal = ""
    try:
        server.request("thread/rollback", threadId=thread.id, numTurns=1)
    except RpcError as error:
        refusal = str(error)
    if workaround:
        met_the_bug(refusal)
        last_turn = server.notifications("turn/completed")[-1]["turn"]["id"]
        server.request("thread/revert", threadId=thread.id, beforeTurnId=last_turn)
    thread.turn("Go on.")

    control("Remember the lighthouse." in model.last, "the first turn is still sent")
    dropped = "Remember the harbour." not in model.last
    assert dropped, refusal or "the last turn is still sent"


@probe(
    kind="bug",
    upstream=["openai/codex#44432", "openai/codex#41079"],
    keywords="history is frozen, later messages vanish after a restart, duplicate ordinal, paginated rollout",
    fails_on="0.153.4",
    passes_on="0.154.0",
)
def test_app_server_reads_turns_after_crash(codex: Codex, model: Model) -> None:
    """In app-server, `thread/read` has the turn that follows one in which `exec` was killed after saving rate limits.

    The share of the limit that is used has a fraction. The saved session is whole: only the view of it stops.
    """
    codex.require("field:thread/read includeTurns")

    def run_and_report_limits(request: Request) -> reply.Response:
        limits = {"x-codex-primary-used-percent": "12.5", "x-codex-primary-window-minutes": "300"}
        return replace(reply.run("echo hello")(request), headers=limits)

    model.script(run_and_report_limits, reply.stall())
    run = codex.start_exec(*codex.full_access, "Remember the lighthouse.")
    model.wait_for_request(2)
    codex.settle()
    run.kill()
    [(thread_id, rollout)] = codex.rollouts.items()
    control('"used_percent":12.5' in codex.home.read(rollout), "the rate limits are saved")

    server = codex.app_server()
    server.resume_thread(thread_id).turn("Remember the harbour.")
    control("Remember the lighthouse." in model.last, "the thread is resumed")
    read = server.restart().request("thread/read", threadId=thread_id, includeTurns=True)
    turns = json.dumps(read["thread"]["turns"])

    control("Remember the harbour." in codex.home.read(rollout), "the second turn is saved")
    control("Remember the lighthouse." in turns, "the first turn is read")
    has_next_turn = "Remember the harbour." in turns
    assert has_next_turn, "the history ends at the turn that was cut short"
