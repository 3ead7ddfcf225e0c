import json

from matrix import Client, Codex, Model, control, probe, reply, unsupported

TWO_TURNS = """
    import { Codex } from "@openai/codex-sdk";

    const codex = new Codex({ codexPathOverride: process.argv[2] });
    const thread = codex.startThread({ skipGitRepoCheck: true, sandboxMode: "danger-full-access" });
    const first = await thread.run("first");
    const second = await thread.run("second");
    const commands = first.items.filter((item) => item.type === "command_execution");
    console.log(JSON.stringify({
        answers: [first.finalResponse, second.finalResponse],
        exitCodes: commands.map((command) => command.exit_code),
    }));
"""


def require_thread_events(codex: Codex) -> None:
    """End as `unsupported` only on a sign of the earlier events, so that a release which drops the flag fails."""
    run = codex.try_exec("--experimental-json", "hello")
    if run.usage_error and '"msg":{' in codex.exec("--json", "hello").stdout:
        unsupported("it has only the older `msg` events, and no `exec --experimental-json`")
    if '"item_type":' in run.stdout:
        unsupported("its items have `item_type`, where the SDK reads `type`")


def check_two_turns(codex: Codex, client: Client, model: Model) -> None:
    require_thread_events(codex)
    control(codex.exec("hello").requests, "Codex completes a turn without the SDK")
    model.script(reply.run("exit 3"), reply.say("The harbour is calm."), reply.say("The tide is out."))
    run = client.node(TWO_TURNS, codex.binary)
    assert run.exit_code == 0, f"the SDK threw {run.error}"
    result = json.loads(run.stdout)
    answers, exit_codes = result["answers"], result["exitCodes"]
    assert answers == ["The harbour is calm.", "The tide is out."], f"the SDK returned the answers {answers}"
    assert exit_codes == [3], f"the SDK reported commands with the exit codes {exit_codes}"
    assert "The harbour is calm." in model.last, "the second turn lost the history"


@probe(
    kind="contract",
    npm=["@openai/codex-sdk@0.169.0"],
    passes_on="0.158.0",
    faults={
        "The turn fails.": "given --experimental-json && ! given hello && exit_with 1",
        "An answer is altered.": "edit_output 's/harbour/sea/'",
        "A command's exit code is altered.": 'edit_output \'s/"exit_code":[03]/"exit_code":7/\'',
        "Codex resumes nothing.": "ignore resume 1",
    },
    explained={
        "0.42.0": "Here the events have an earlier form, so the SDK returns empty answers.",
    },
)
def test_client_typescript_sdk_0_169(codex: Codex, client: Client, model: Model) -> None:
    """With full access, the TypeScript SDK, `@openai/codex-sdk` 0.169.0, reports a command and an answer, and continues
    the thread.

    A command that the sandbox denies at once may get no item: see exec-json-reports-denied-command.
    """
    check_two_turns(codex, client, model)


@probe(
    kind="contract",
    npm=["@openai/codex-sdk@0.104.0"],
    passes_on="0.158.0",
    faults={
        "Codex resumes nothing.": "ignore resume 1",
    },
    explained={
        "0.42.0": "Here the events have an earlier form, so the SDK returns empty answers.",
    },
)
def test_client_typescript_sdk_0_104(codex: Codex, client: Client, model: Model) -> None:
    """With full access, the TypeScript SDK, `@openai/codex-sdk` 0.104.0, reports a command and an answer, and continues
    the thread.

    A command that the sandbox denies at once may get no item: see exec-json-reports-denied-command.
    """
    check_two_turns(codex, client, model)
