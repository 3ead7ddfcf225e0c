import json
from contextlib import suppress

from matrix import Codex, Model, RpcError, Thread, control, met_the_bug, observe, probe, unsupported

FULL_ACCESS = {"sandbox": "danger-full-access", "approvalPolicy": "never"}


def settings_of_turns(codex: Codex) -> list[tuple[str, str]]:
    """Each turn's sandbox and approval policy, from the only rollout file. The first servers report neither."""
    sessions = codex.home / "sessions"
    (rollout,) = (name for name in sessions.list() if name.endswith(".jsonl"))
    entries = map(json.loads, sessions.read(rollout).splitlines())
    turns = [entry["payload"] for entry in entries if entry["type"] == "turn_context"]
    return [
        (turn["sandbox_policy"].get("type") or turn["sandbox_policy"]["mode"], turn["approval_policy"])
        for turn in turns
    ]


def start_with_full_access(codex: Codex) -> Thread:
    """A thread that overrides config.toml, after its first turn."""
    codex.need_threads()
    codex.configure(sandbox_mode="workspace-write", approval_policy="on-request")
    thread = codex.app_server().start_thread(**FULL_ACCESS)
    thread.turn("first")
    thread.server.stop()
    control(set(settings_of_turns(codex)) == {("danger-full-access", "never")}, "it has full access, and never asks")
    return thread


def resumed_with(codex: Codex, model: Model, thread: Thread, **params: str) -> tuple[str, str]:
    """The sandbox and approval policy of the thread's next turn, in a new server."""
    earlier = settings_of_turns(codex)
    server = codex.app_server()
    server.resume_thread(thread.id, **params).turn("next")
    server.stop()
    control(model.requests[0].answer in model.last, "the history was resumed")
    turns = settings_of_turns(codex)
    control(len(turns) > len(earlier), "the rollout records the next turn's settings")
    return turns[-1]


@probe(
    kind="bug",
    upstream=["openai/codex#25590"],
    keywords="full access lost after a restart, reopened thread is sandboxed again, desktop app, read-only",
    workaround="Restart app-server, and pass `sandbox` again in the first `thread/resume`.",
    fails_on="0.162.1",
    passes_on="0.163.0",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.163.0": "The verdict is the same with `api_key_cyber_access_programs`, `cli_daybreak` and "
        "`code_mode_interrupt` off. `unified_exec_zsh_fork` stays off even when it is set.",
    },
)
def test_app_server_resume_keeps_sandbox(codex: Codex, model: Model, workaround: bool) -> None:
    """A thread resumed by id in a new app-server keeps the `danger-full-access` sandbox that it was started with, where
    config.toml names another.
    """
    thread = start_with_full_access(codex)
    sandbox, _ = resumed_with(codex, model, thread)
    if workaround:
        met_the_bug(sandbox != "danger-full-access")
        sandbox, _ = resumed_with(codex, model, thread, sandbox="danger-full-access")

    observe(sandbox=sandbox)
    assert sandbox == "danger-full-access", f"the sandbox came back as {sandbox}, expected danger-full-access"


@probe(
    kind="bug",
    upstream=["openai/codex#25590"],
    keywords="asks for approval again after a restart, reopened thread prompts for permission, desktop app",
    workaround="Restart app-server, and pass `approvalPolicy` again in the first `thread/resume`.",
    fails_on="0.147.0",
    passes_on="0.148.0",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_app_server_resume_keeps_approval_policy(codex: Codex, model: Model, workaround: bool) -> None:
    """A thread resumed by id in a new app-server keeps the `never` approval policy that it was started with, where
    config.toml names another.
    """
    thread = start_with_full_access(codex)
    _, policy = resumed_with(codex, model, thread)
    if workaround:
        met_the_bug(policy != "never")
        _, policy = resumed_with(codex, model, thread, approvalPolicy="never")

    observe(approval_policy=policy)
    assert policy == "never", f"the approval policy came back as {policy}, expected never"


@probe(
    kind="bug",
    upstream=["openai/codex#42099"],
    symptoms=["no rollout found for thread id"],
    keywords="new thread is not saved until its first message, lazy rollout, not materialized, rename",
    workaround='Start such a thread with `historyMode: "legacy"`, which is part of the experimental API.',
    fails_on="0.158.0",
    passes_on="0.161.0",
    explained={
        "0.99.0": "The verdict is the same with `shell_snapshot` off.",
        "0.151.0": "The verdict is the same with `content_item_kinds` off.",
        "0.161.0": "The verdict is the same with `api_key_model_discovery` off.",
    },
)
def test_app_server_resumes_named_empty_thread(codex: Codex, workaround: bool) -> None:
    """In app-server, a thread that has a name and no turn yet can be resumed after a restart."""
    server = codex.app_server()
    used, empty = server.start_thread(), server.start_thread()
    used.turn("first")
    server.request("thread/name/set", threadId=used.id, name="used")
    server.request("thread/name/set", threadId=empty.id, name="empty")
    codex.settle()
    server.restart()
    control(server.resume_thread(used.id).id == used.id, "a thread with a turn resumes")

    resumed = server.try_resume_thread(empty.id)
    if workaround:
        met_the_bug(isinstance(resumed, RpcError))
        server.stop()
        server = codex.app_server(experimental=True)
        empty = server.start_thread(historyMode="legacy")
        server.request("thread/name/set", threadId=empty.id, name="legacy")
        codex.settle()
        resumed = server.restart().try_resume_thread(empty.id)

    assert not isinstance(resumed, RpcError), f"the named thread was lost: {resumed}"


@probe(
    kind="bug",
    upstream=["openai/codex#19045"],
    keywords="updated system prompt is ignored on resume, old instructions stay, override",
    fails_on="0.105.0",
    passes_on="0.104.0",
    explained={
        "0.87.0": (
            "The new instructions arrive only because every resume sends the instructions again, changed "
            "or not, as it does AGENTS.md. The old ones are sent too."
        ),
        "0.105.0": (
            "Resume no longer sends the instructions again, so the model has only the old ones. The "
            "verdict is the same with `sqlite` off."
        ),
        "0.57.0": "`thread/resume` has no such field yet, and ignores it.",
    },
)
def test_app_server_resume_applies_developer_instructions(codex: Codex, model: Model) -> None:
    """New `developerInstructions` given to `thread/resume` in a new app-server reach the model in the next turn."""
    codex.need_threads()
    server = codex.app_server()
    thread = server.start_thread(developerInstructions="Answer in French.")
    thread.turn("first")
    control("Answer in French." in model.last, "the first instructions reach the model")
    server.restart()
    # The first servers have no schema to ask, but a server that knows the field objects to a number in it.
    with suppress(RpcError):
        server.resume_thread(thread.id, developerInstructions=0)
        unsupported("`thread/resume` treats `developerInstructions` as it treats a made-up field")

    server.resume_thread(thread.id, developerInstructions="Answer in Welsh.").turn("second")

    control(model.requests[0].answer in model.last, "the history was resumed")
    assert "Answer in Welsh." in model.last, "the new instructions did not reach the model"


@probe(
    kind="change",
    upstream=["openai/codex#45406"],
    symptoms=["already has an active writer"],
    keywords="closed chat is still locked, open in another client or window, VS Code, desktop app, writer lock",
    fails_on="0.147.0",
    passes_on="0.146.1",
    slow=True,
    explained={
        "0.106.0": "Up to 0.146.1 there is no lock: a second server can resume the thread without "
        "`thread/unsubscribe` too. The call closes the thread at once only up to 0.120.0.",
        "0.147.0": "A loaded thread is now locked, and it stays loaded after `thread/unsubscribe`. From 0.154.0, "
        "`thread_unload_delay_secs = 0` in config.toml makes the call release it.",
    },
)
def test_app_server_unsubscribe_releases_thread(codex: Codex) -> None:
    """By default, a running app-server does not lock a second one out of an idle thread for which its client has just
    called `thread/unsubscribe`.
    """
    first = codex.app_server()
    thread = first.start_thread()
    thread.turn("first")
    status = first.request("thread/unsubscribe", threadId=thread.id)["status"]
    control(status == "unsubscribed", "the first server has unsubscribed")
    closed = codex.eventually(lambda: first.notifications("thread/closed"), "the thread to close")
    observe(closed_by_unsubscribe=closed)
    second = codex.app_server()

    resumed = second.try_resume_thread(thread.id)

    first.stop()
    control(second.resume_thread(thread.id).id == thread.id, "it resumes once the first server has exited")
    assert not isinstance(resumed, RpcError), f"the thread was still held: {resumed}"
