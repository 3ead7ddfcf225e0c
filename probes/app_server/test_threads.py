from typing import Any

from matrix import Codex, Model, RpcError, Thread, control, met_the_bug, probe, reply


@probe(
    kind="change",
    about=["field:thread/start approvalPolicy=on-failure"],
    upstream=["openclaw/openclaw#102444"],
    symptoms=["unknown variant `on-failure`"],
    workaround="Ask for `on-request` instead.",
    fails_on="0.143.0",
    passes_on="0.142.5",
    faults={
        "Another policy applies.": "edit_input s/on-failure/never/",
    },
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.143.0": "It still fails with `remote_plugin`, which becomes a default here, turned off.",
        "0.72.0": "Earlier servers spell the policy `onFailure`, and refuse it with a hyphen.",
    },
)
def test_app_server_accepts_on_failure(codex: Codex, workaround: bool) -> None:
    """In app-server, `thread/start` takes the approval policy `on-failure`, spelled that way, and the thread's turn
    runs under it.
    """
    codex.need_threads()
    server = codex.app_server()
    server.start_thread(approvalPolicy="never")

    def start(policy: str) -> dict[str, Any]:
        """`call` sends the value as it is written. The first servers want it in camelCase."""
        answer = server.call("thread/start", params={"approvalPolicy": policy}) or {}
        control(answer, "the call is answered")
        return answer

    policy = "on-failure"
    answer = start(policy)
    refused = answer.get("error", {}).get("message", "")
    control(not refused or "on-failure" in refused or refused == "Invalid request", "any refusal is about the policy")
    if workaround:
        met_the_bug(refused)
        policy = "on-request"
        answer = start(policy)
    assert "result" in answer, f"`thread/start` refused the policy `{policy}`"

    thread = Thread(server, answer["result"])
    thread.turn("hello")
    codex.settle()
    applied = {turn["approval_policy"] for turn in server.saved(thread, "turn_context")}
    control(applied, "the rollout records the turn's policy")
    assert applied == {policy}, f"the turn ran under {', '.join(sorted(applied))}"


@probe(
    kind="change",
    about=["call:thread/resume (a thread that another server has open)"],
    upstream=["iOfficeAI/AionCore#906"],
    symptoms=["already has an active writer"],
    keywords="two clients at once, chat is locked, open in another window, writer lock",
    fails_on="0.147.0",
    passes_on="0.146.1",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.147.0": "It still fails with `view_image`, which becomes a default here, turned off.",
    },
)
def test_app_server_shares_open_thread(codex: Codex) -> None:
    """With `thread/resume`, a second app-server can resume a thread that has completed a turn and that the first still
    has open.
    """
    codex.need_threads()
    first = codex.app_server()
    thread = first.start_thread()
    thread.turn("first")
    codex.settle()
    second = codex.app_server()
    resumed = second.try_resume_thread(thread.id)
    first.stop()
    control(second.resume_thread(thread.id).id == thread.id, "it resumes once the first server has exited")
    assert not isinstance(resumed, RpcError), f"the thread was held: {resumed}"


@probe(
    kind="bug",
    upstream=["openai/codex#18626"],
    keywords="untrusted mark is overwritten, config rewritten",
    fails_on="0.124.0",
    passes_on="0.125.0",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_app_server_keeps_project_untrusted(codex: Codex) -> None:
    """In app-server, `thread/start` with workspace-write at a git project's root leaves its `trust_level = "untrusted"`
    in config.toml as it is.

    A project that config.toml does not list is not tried, and may become trusted.
    """
    codex.need_threads()
    codex.shell("git init -q")
    codex.configure(projects={codex.project.path: {"trust_level": "untrusted"}})
    thread = codex.app_server().start_thread(sandbox="workspace-write")
    control(thread.id, "the thread starts")
    codex.settle()
    level = codex.config["projects"][codex.project.path]["trust_level"]
    assert level == "untrusted", f"config.toml now calls the project {level}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    passes_on="0.158.0",
    slow=True,
    faults={
        "Codex never hears of the interrupt.": "edit_input '/turn.interrupt/d'",
        "The next prompt is lost.": "edit_input 's/next-prompt/other/'",
    },
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_app_server_interrupt_ends_turn(codex: Codex, model: Model) -> None:
    """In app-server, `turn/interrupt` ends a turn that is waiting on the model's stalled HTTP stream, as `interrupted`,
    and the thread takes another.
    """
    codex.need_threads()
    model.websocket = False  # a stalled socket would hold up the next turn too
    server = codex.app_server()
    thread = server.start_thread()
    thread.turn("first")

    def ends() -> list[str]:
        """How each turn after the first has ended. The first servers end a turn with the older events alone."""
        if completed := server.notifications("turn/completed"):
            return [ended["turn"]["status"] for ended in completed[1:]]
        return [ended["msg"]["reason"] for ended in server.notifications("codex/event/turn_aborted")]

    model.script(reply.stall())
    turn = thread.start_turn("go")
    model.wait_for_request(2)
    codex.settle()
    control(not ends(), "the turn is still waiting")
    server.answers("turn/interrupt", threadId=thread.id, turnId=turn)
    codex.eventually(ends, "the turn to end")
    statuses = ends()
    assert statuses == ["interrupted"], f"the turn's ends were reported as {statuses}"
    thread.turn("next-prompt")
    assert "next-prompt" in model.last, "the thread took no further turn"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    passes_on="0.158.0",
    faults={
        "A fork is a new thread.": "edit_input 's|thread/fork|thread/start|'",
        "A fork is the original itself.": "edit_input 's|thread/fork|thread/resume|'",
    },
)
def test_app_server_fork_branches_history(codex: Codex, model: Model) -> None:
    """`thread/fork` gives a thread with the same history, whose later turns the original does not see."""
    server = codex.app_server()
    original = server.start_thread()
    original.turn("opening-prompt")
    original.turn("shared-prompt")
    codex.settle()
    fork = Thread(server, server.request("thread/fork", threadId=original.id))
    fork.turn("fork-prompt")
    control("fork-prompt" in model.last, "the fork's turn reaches the model")
    assert "opening-prompt" in model.last and "shared-prompt" in model.last, "the fork lost history"
    original.turn("later-prompt")
    control("later-prompt" in model.last, "the original's next turn reaches the model")
    assert "fork-prompt" not in model.last, "the fork's turn shows in the original"
