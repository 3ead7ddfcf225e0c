import json

from matrix import Codex, Model, Run, Session, control, met_the_bug, observe, probe

MADE_UP_ID = "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee"


@probe(
    kind="bug",
    audience="scripts",
    upstream=["openai/codex#20084"],
    keywords="temporary turn is still written to history, persisted, modifies the original session",
    fails_on="0.113.0",
    passes_on="0.111.0",
    explained={
        "0.113.0": "The turn is saved whether the flag comes before or after `resume`. Without `resume`, the "
        "flag still leaves no rollout file.",
    },
)
def test_resume_ephemeral_leaves_no_trace(codex: Codex, model: Model) -> None:
    """A turn of `exec --ephemeral resume ID` is neither saved in the session's rollout file nor sent again by the
    next `exec resume`.
    """
    codex.require("exec --ephemeral")
    session = codex.session("first")
    session.resume("off-the-record", flags=["--ephemeral"])
    control("off-the-record" in model.last, "the ephemeral turn reached the model")
    session.resume("on-the-record")

    rollout = codex.home.read(session.rollout)
    control("on-the-record" in rollout, "an ordinary turn is saved in the rollout")
    saved_copies = rollout.count("off-the-record")
    cause = "saved in the rollout" if saved_copies else "sent again in a later request"
    assert saved_copies == 0 and "off-the-record" not in model.last, f"the ephemeral turn was {cause}"


@probe(
    kind="bug",
    audience="scripts",
    upstream=["openai/codex#7357"],
    keywords="wrong or mistyped session id silently starts a new blank conversation, no error",
    fails_on="0.116.0",
    passes_on="0.117.0",
    explained={
        "0.117.0": "The refusal comes from `thread/resume`: no rollout found for the id. The verdict is the same "
        "with `apps`, `plugins`, `tool_call_mcp_elicitation`, `tool_suggest` and `tui_app_server` "
        "off.",
    },
    faults={
        "It exits 0.": "exit_with 0",
    },
)
def test_resume_unknown_id_fails(codex: Codex) -> None:
    """`exec resume` with an unknown id that is a well-formed UUID exits non-zero without asking the model.

    Other text, such as an id that has lost its last character, still starts a blank session and exits 0 on 0.117.0,
    0.150.0 and 0.177.3.
    """
    codex.session("first").resume("second")

    run = codex.try_exec("resume", MADE_UP_ID, "third")

    assert not run.requests, f"an unknown id started a blank session, exit {run.exit_code}"
    assert run.exit_code != 0, "an unknown id exited 0"
    control(MADE_UP_ID in run.output, "the refusal names the id")


@probe(
    kind="bug",
    upstream=["openai/codex#36802"],
    symptoms=["stream did not contain valid UTF-8"],
    keywords="corrupt or truncated session file after a crash, kill or full disk, cannot be loaded, Unicode",
    workaround="Delete the unfinished last line of the session's rollout file.",
    fails_on="0.147.0",
    passes_on="0.148.0",
)
def test_resume_survives_torn_utf8(codex: Codex, workaround: bool) -> None:
    """`exec resume ID` still continues a session whose last rollout line was cut inside a multi-byte character."""

    def session_cut_after(text: bytes) -> Session:
        session = codex.session("first")
        codex.home.write(session.rollout, b'{"type":"event_msg","payload":{"message":"' + text, append=True)
        return session

    session_cut_after(b"cafe").resume("second")
    torn = session_cut_after("café".encode()[:-1])
    if workaround:
        met_the_bug(not torn.continued_by(torn.try_resume("second")))
        codex.home.write(torn.rollout, codex.home.read_bytes(torn.rollout).rpartition(b"\n")[0] + b"\n")

    run = torn.try_resume("second")

    assert torn.continued_by(run), "a rollout cut inside a character could not be resumed"
    assert run.exit_code == 0, f"the resumed turn exited {run.exit_code}"


def check_resumed(session: Session, run: Run) -> None:
    assert run.exit_code == 0, f"the session did not resume: {run.error}"
    history_sent = session.continued_by(run)
    assert history_sent, "resume exited 0, but the session's history did not reach the model"


def check_handover(writer: Codex, reader: Codex) -> None:
    reader.require("exec resume")
    session = writer.session("first")

    run = reader.try_exec("resume", session.id, "second")

    check_resumed(session, run)


@probe(
    kind="contract",
    keywords="old sessions do not open after an update",
    partner="0.36.0",
    passes_on="0.158.0",
    faults={
        "The saved answer is lost.": "sed -i '/Reply number/d' $CODEX_HOME/sessions/*/*/*/*.jsonl",
    },
    explained={
        "0.34.0": "Up to here `exec` has no `resume`, and refuses the command line.",
    },
)
def test_resume_after_upgrade(codex: Codex, partner: Codex) -> None:
    """`exec resume ID` on this release continues a text-only session that `exec` saved on 0.36.0.

    0.34.0 has no `exec resume`, but can continue such a session with `-c experimental_resume=FILE`, which this probe
    does not try.
    """
    check_handover(partner, codex)


@probe(
    kind="contract",
    symptoms=["thread/resume failed: paginated_threads is not supported yet"],
    keywords="older version cannot open a session from a newer one, rolled back, mixed versions, desktop app and CLI",
    partner="0.177.3",
    fails_on="0.143.0",
    passes_on="0.158.0",
    explained={
        "0.143.0": (
            "It refuses the session and leaves its rollout file unchanged, so 0.177.3 can still resume "
            "it. The verdict is the same with `remote_plugin` off."
        ),
        "0.145.0": "It resumes the session, and 0.177.3 can resume it again afterwards.",
        "0.34.0": "Up to here `exec` has no `resume`, and refuses the command line.",
    },
)
def test_resume_after_downgrade(codex: Codex, partner: Codex) -> None:
    """`exec resume ID` on this release continues a text-only session that `exec` saved on 0.177.3, in the same
    CODEX_HOME.

    A pass does not mean that you can go back: after a turn on a release from 0.36.0 to 0.142.5, 0.177.3 can no longer
    resume the session. See resume-after-round-trip.

    Tool calls are not tried. 0.36.0 and 0.98.0 resume a session in which 0.177.3's default model ran a command, but
    do not send the model that command's output.
    """
    check_handover(partner, codex)


@probe(
    kind="contract",
    symptoms=["final paginated rollout record", "is missing an ordinal"],
    keywords="session corrupted after switching versions back and forth",
    workaround="Delete the lines that have no `ordinal` from the end of the session's rollout file. "
    "The older release's turns are lost.",
    partner="0.177.3",
    fails_on="0.142.5",
    passes_on="0.145.0",
    explained={
        "0.143.0": "Up to 0.144.6 it passes by refusing the session, which it leaves unchanged. From 0.145.0 it "
        "resumes it. The verdict is the same with `remote_plugin` off.",
    },
)
def test_resume_after_round_trip(codex: Codex, partner: Codex, workaround: bool) -> None:
    """A text-only `exec` session saved by 0.177.3 still resumes there after this release's `exec resume` has
    continued it, or refused to.
    """
    codex.require("exec resume")
    session = partner.session("first")
    session.resume("second")

    visit = codex.try_exec("resume", session.id, "third")
    refused = visit.exit_code != 0 and "thread/resume failed" in visit.stderr
    control(session.continued_by(visit) or refused, "this release resumes the session, or refuses to")
    if workaround:
        met_the_bug(session.try_resume("fourth").exit_code)
        lines = partner.home.read_bytes(session.rollout).splitlines(keepends=True)
        while "ordinal" not in json.loads(lines[-1]):
            lines.pop()
        partner.home.write(session.rollout, b"".join(lines))

    run = session.try_resume("fourth")

    observe(refused=refused)
    damaged = "missing an ordinal" in run.stderr and run.exit_code != 0
    assert not damaged, "0.177.3 can no longer resume the session: its last record is missing an ordinal"
    check_resumed(session, run)


@probe(
    kind="change",
    upstream=["iOfficeAI/AionCore#906"],
    symptoms=["already has an active writer"],
    keywords="cannot resume a chat that is open in the editor or the desktop app, writer lock",
    fails_on="0.147.0",
    passes_on="0.146.1",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.147.0": "A loaded thread is now locked against every other process.",
    },
)
def test_resume_while_open_elsewhere(codex: Codex) -> None:
    """`exec resume ID` continues an idle session that a running app-server, such as an editor's, has open."""
    codex.need_threads()
    server = codex.app_server()
    thread = server.start_thread()
    thread.turn("Remember the lighthouse.")
    codex.settle()

    resumed = codex.try_exec("resume", thread.id, "Go on.")

    server.stop()
    later = codex.exec("resume", thread.id, "Go on.")
    control("Remember the lighthouse." in later.requests[-1], "it resumes once app-server has exited")
    continued = any("Remember the lighthouse." in request for request in resumed.requests)
    assert continued, f"the session did not resume: {resumed.error}"
