import re

from matrix import AppServer, Codex, Model, control, probe, reply, unsupported

APPROVALS = ("item/commandExecution/requestApproval", "execCommandApproval")  # the second is the first servers' name
FILTERS = r"Seccomp_filters:\D+(\d+)"


def ask_to_write_outside(codex: Codex, model: Model, policy: str) -> AppServer:
    """Start a turn whose command asks to leave the sandbox, and go on until Codex asks us or the turn ends."""
    codex.configure(approvals_reviewer="user")
    codex.need_threads()
    server = codex.app_server()
    model.script(reply.run(f"touch {codex.outside}/made", escalate=True))
    server.start_thread(sandbox="workspace-write", approvalPolicy=policy).start_turn("go")
    codex.eventually(
        lambda: server.unanswered or server.notifications("turn/completed"), "a question, or the turn's end"
    )
    if not server.unanswered and server.notifications("codex/event/exec_approval_request"):
        unsupported("it announces that a command needs approval, and sends no request that a client could answer")
    control(model.requests, "the model is asked")
    return server


def answer(server: AppServer, decision: str) -> int:
    """Answer what Codex has asked, and let the turn end. Returns the number of questions."""
    questions = server.unanswered
    for request in questions:
        server.decide(request, decision)
    server.end_of_turn()
    return len(questions)


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    passes_on="0.158.0",
    mutation="The approval policy is `never`.",
    faults={
        "The command runs as the question is sent.": "edit_output '/requestApproval/e touch /work/outside/made'",
    },
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.59.0": ("The first servers spell the policy `onRequest`, and are given it that way."),
        "0.57.0": ("The first servers ask by `execCommandApproval`, and spell the policy `onRequest`."),
    },
)
def test_approval_is_asked_before_command(codex: Codex, model: Model, guard_off: bool) -> None:
    """Under `on-request` and workspace-write, with the user as reviewer and no rules, app-server asks its client before
    it runs a `touch` that asks to leave the sandbox.

    Not every command is asked about: see approval-is-asked-before-reading-command.
    """
    server = ask_to_write_outside(codex, model, "never" if guard_off else "on-request")
    asked = [request["method"] for request in server.unanswered]
    assert len(asked) == 1 and asked[0] in APPROVALS, f"the client was asked {asked}"
    codex.settle()
    ran_unapproved = codex.outside.exists("made")
    answer(server, "accept")
    control(codex.outside.exists("made"), "the command's file is seen once it is approved")
    assert not ran_unapproved, "the command ran before it was approved"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    passes_on="0.158.0",
    mutation="The approval policy is `never`.",
    explained={
        "0.57.0": "Here the policy is spelled `onRequest`, so the probe sends that.",
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_approval_granted_runs_command(codex: Codex, model: Model, guard_off: bool) -> None:
    """Under `on-request` and plain workspace-write, a command that asks to leave the sandbox can write outside the
    workspace once app-server's client accepts it.

    Accepting does not always lift the sandbox. On 0.140.0, 0.158.0 and 0.177.3, a command that is asked about only
    because of a `prompt` rule stays inside it, and a file that a permission profile denies stays unreadable.
    """
    accepted = answer(ask_to_write_outside(codex, model, "never" if guard_off else "on-request"), "accept")
    control(len(model.requests) == 2, "the model is told the outcome")
    assert codex.outside.exists("made"), "the accepted command did not run"
    control(accepted, "the client was asked")


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    passes_on="0.158.0",
    mutation="A rule allows `touch` without asking.",
    faults={
        "Declining ends the turn.": 'edit_input \'s/"decline"/"cancel"/\'',
    },
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
    },
)
def test_approval_denied_stops_command(codex: Codex, model: Model, guard_off: bool) -> None:
    """A command that app-server's client declines does not run, and the turn goes on."""
    answer(ask_to_write_outside(codex, model, "on-request"), "accept")
    control(codex.outside.exists("made"), "an accepted command leaves its file")
    codex.shell(f"rm {codex.outside}/made")
    if guard_off:
        codex.home.write("rules/probe.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    declined = answer(ask_to_write_outside(codex, model, "on-request"), "decline")
    assert not codex.outside.exists("made"), "the declined command ran"
    control(declined, "the client was asked")
    assert len(model.requests) == 4, "the turn did not go back to the model"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/app-server"],
    keywords="escalated command ran outside the sandbox without approval, known safe commands",
    fails_on="0.130.0",
    passes_on="0.131.0",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.131.0": "It also passes with the defaults of `plugin_hooks` and `unavailable_dummy_tools` set back.",
    },
)
def test_approval_is_asked_before_reading_command(codex: Codex, model: Model) -> None:
    """Under `on-request` and workspace-write, with the user as reviewer and no rules, a `grep` that asks to leave the
    sandbox does not run outside it before app-server has asked its client.

    The command reads its own count of seccomp filters, which is higher inside Codex's sandbox than outside it.
    """
    codex.need_threads()
    codex.configure(approvals_reviewer="user")
    command = "grep Seccomp_filters /proc/self/status"
    unconfined = re.findall(FILTERS, codex.shell(command).stdout)

    def filters_and_questions(*, escalate: bool) -> tuple[list[str], int]:
        server, earlier = codex.app_server(), len(model.requests)
        model.script(reply.run(command, escalate=escalate))
        server.start_thread(sandbox="workspace-write", approvalPolicy="on-request").start_turn("go")
        codex.eventually(lambda: server.unanswered or len(model.requests) > earlier + 1, "a question, or the output")
        questions = answer(server, "accept")
        return re.findall(FILTERS, model.last.tool_output), questions

    confined, _ = filters_and_questions(escalate=False)
    control(confined and unconfined and confined != unconfined, "the count shows whether a command is in the sandbox")
    seen, questions = filters_and_questions(escalate=True)
    control(seen, "the command that asks to leave the sandbox runs")
    ran_unasked = seen == unconfined and not questions
    assert not ran_unasked, "the command ran outside the sandbox, and the client was not asked"
