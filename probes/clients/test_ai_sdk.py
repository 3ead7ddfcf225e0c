import json

from matrix import Client, Codex, Model, control, probe, reply, unsupported

STREAM_THEN_GENERATE = """
    import { generateText, streamText } from "ai";
    import { codexExec } from "ai-sdk-provider-codex-cli";

    const fail = (error) => {
        console.error(`Error: ${error.message}`);
        process.exit(1);
    };
    process.on("uncaughtException", fail);
    const settings = { codexPath: process.argv[2], skipGitRepoCheck: true, sandboxMode: "danger-full-access" };
    const model = codexExec("gpt-5.5", settings);
    const stream = streamText({ model, prompt: "first", onError: ({ error }) => fail(error) });
    const streamed = await stream.text;
    const exitCodes = (await stream.toolResults).map((result) => result.output.exitCode);
    const generated = (await generateText({ model, prompt: "second" })).text;
    console.log(JSON.stringify({ answers: [streamed, generated], exitCodes }));
"""


@probe(
    kind="contract",
    npm=["ai-sdk-provider-codex-cli@2.2.1", "ai@7.1.5"],
    passes_on="0.158.0",
    faults={
        "The turn fails.": "given --experimental-json && ! given hello && exit_with 1",
        "An answer is altered.": "edit_output 's/harbour/sea/'",
        "A command's exit code is altered.": 'edit_output \'s/"exit_code":[03]/"exit_code":7/\'',
    },
    explained={
        "0.40.0": ("Up to here Codex lacks the flag that the provider passes, so the provider throws."),
    },
)
def test_client_ai_sdk_2_2(codex: Codex, client: Client, model: Model) -> None:
    """`ai-sdk-provider-codex-cli` 2.2.1, in exec mode with full access and `gpt-5.5`, streams a command that succeeds
    and an answer, and generates a text.

    The provider asks for Codex 0.153 or later. Its app-server mode is not tested. On 0.42.0, 0.140.0 and 0.177.3 it may
    give no result for a command that the sandbox denies at once.
    """
    # Only a sign of the earlier events is `unsupported`, so that a release which drops the flag fails.
    if codex.try_exec("--experimental-json", "hello").usage_error and '"msg":{' in codex.exec("--json", "hello").stdout:
        unsupported("it has only the older `msg` events, and no `exec --experimental-json`")
    control(codex.exec("hello").requests, "Codex completes a turn without the provider")
    model.script(reply.run("true"), reply.say("The harbour is calm."), reply.say("The tide is out."))
    run = client.node(STREAM_THEN_GENERATE, codex.binary)
    assert run.exit_code == 0, f"the provider threw {run.error}"
    result = json.loads(run.stdout)
    answers, exit_codes = result["answers"], result["exitCodes"]
    assert answers == ["The harbour is calm.", "The tide is out."], f"the provider returned the answers {answers}"
    assert exit_codes == [0], f"the provider reported commands with the exit codes {exit_codes}"
