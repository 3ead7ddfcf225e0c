import json

from matrix import Client, Codex, Model, Request, Run, control, probe, reply, unsupported


def run_a_command(request: Request) -> reply.Response:
    """A tool call that costs 1,000 tokens on every release."""
    call = reply.run("true")(request).output
    return reply.items(*call, input_tokens=990, output_tokens=10)(request)


def require_token_counts(codex: Codex) -> None:
    """End as `unsupported` only for the earlier form of a session, so that a release which drops the counts fails."""
    saved = "".join(codex.home.read(rollout) for rollout in codex.rollouts.values())
    if saved and '"payload"' not in saved and "token_count" not in saved:
        unsupported("it saves sessions in the older form, as bare items with no token counts")


def check_total(report: Run, used: int) -> None:
    totals = {} if report.exit_code else json.loads(report.stdout)["totals"] or {}
    counted = totals.get("totalTokens", 0)
    miscount = f"ccusage counts {counted:,} tokens, where the model reported {used:,}"
    assert counted == used, f"ccusage failed: {report.error}" if report.exit_code else miscount


@probe(
    kind="contract",
    audience="session-files",
    npm=["ccusage@20.0.24"],
    passes_on="0.158.0",
    faults={
        "Codex saves other counts.": (
            "afterwards 'sed -i -E s/3960/1/g\\;s/7000/1/g\\;s/4000/1/g $CODEX_HOME/sessions/*/*/*/*.jsonl'"
        ),
    },
)
def test_client_ccusage_20_0(codex: Codex, client: Client, model: Model) -> None:
    """`ccusage` 20.0.24 counts as many tokens as the model reported, over a turn of `exec` with a command and one of
    `exec resume`, whose requests all differ in their counts.
    """
    # The counts differ, as real ones do: ccusage can take a turn with the very same counts for a repeat.
    model.script(
        run_a_command,
        reply.say("The harbour is calm.", input_tokens=1980, output_tokens=20),
        reply.say("The tide is out.", input_tokens=3960, output_tokens=40),
    )
    session = codex.session(*codex.full_access, "first")
    session.resume("second")
    control(len(model.requests) == 3, "the model reports 1,000, 2,000 and 4,000 tokens")
    require_token_counts(codex)
    check_total(client.run("ccusage", "codex", "daily", "--json", "--offline"), used=7000)


@probe(
    kind="bug",
    audience="session-files",
    upstream=["ccusage/ccusage#884"],
    npm=["@ccusage/codex@17.0.3"],
    fails_on="0.130.0",
    passes_on="0.131.0",
    explained={
        "0.42.0": (
            "After a tool call, the saved session now repeats the last `token_count` event. This ccusage "
            "adds up every event, so it counts that request twice."
        ),
        "0.131.0": "The saved session has one `token_count` event for each request again.",
        "0.29.0": "Up to here sessions hold no token counts, so ccusage counts none.",
    },
)
def test_client_ccusage_17_0(codex: Codex, client: Client, model: Model) -> None:
    """`@ccusage/codex` 17.0.3 counts as many tokens as the model reported, over a turn of `exec` in which `gpt-5` runs
    a command.
    """
    model.script(run_a_command, reply.say("The harbour is calm.", input_tokens=1980, output_tokens=20))
    codex.exec(*codex.full_access, "--model=gpt-5", "first")  # It refuses a model whose price it does not know.
    control(len(model.requests) == 2, "the model reports 1,000 and 2,000 tokens")
    require_token_counts(codex)
    check_total(client.run("ccusage-codex", "daily", "--json", "--offline"), used=3000)
