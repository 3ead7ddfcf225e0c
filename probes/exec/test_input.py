import base64
import json

from matrix import Codex, Model, control, met_the_bug, probe, reply, unsupported

RED_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    keywords="structured output",
    passes_on="0.158.0",
    faults={
        "Codex ignores the flag.": "ignore --output-schema 1",
    },
)
def test_exec_sends_output_schema(codex: Codex, model: Model) -> None:
    """`exec --output-schema FILE PROMPT` asks a Responses API provider for strict JSON in that schema.

    `exec review` is not tried. It ignores the flag on 0.117.0 and 0.150.0, and refuses it on 0.177.3.
    """
    codex.require("exec --output-schema")
    schema = {
        "type": "object",
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
        "additionalProperties": False,
    }
    flag = ["--output-schema", codex.outside.write("schema.json", json.dumps(schema))]
    codex.exec(*flag, "hello")
    asked = (model.last.body.get("text") or {}).get("format") or {}
    assert (asked.get("schema"), asked.get("strict")) == (schema, True), "the schema was not the strict format"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/cli/features", "openai/codex#2795"],
    fails_on="0.50.0",
    passes_on="0.53.0",
    explained={
        "0.53.0": "Earlier releases send the picture in a turn of its own. Most runs then hang before they send the "
        "prompt, so the probe judges the first request."
    },
    faults={
        "Codex ignores the flag.": "ignore --image 1",
    },
)
def test_exec_attaches_image(codex: Codex, model: Model) -> None:
    """`exec PROMPT --image FILE` sends a PNG picture and the prompt to the model in one request.

    The order matters: on 0.117.0, 0.150.0 and 0.177.3, `exec --image FILE PROMPT` takes the prompt for a second file,
    and exits 1 for want of a prompt.
    """
    codex.require("exec --image")
    picture = codex.outside.write("red.png", base64.b64decode(RED_PIXEL))
    run = codex.start_exec("What colour?", "--image", picture)
    first = model.wait_for_request(1)
    assert "data:image/png;base64," in first, "the picture did not reach the model"
    assert "What colour?" in first, "the picture was sent without the prompt"
    run.check()


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "Codex reads nothing.": "edit_input d",
        "Codex reads something else.": "edit_input s/pipe/well/",
    },
    explained={
        "0.1.2505291658": "Up to here the dash itself is sent as the prompt.",
    },
)
def test_exec_reads_prompt_from_dash(codex: Codex, model: Model) -> None:
    """`codex exec -` reads its prompt from standard input."""
    codex.exec("hello")
    if "stdin" not in codex.run("exec", "--help").check().stdout:
        unsupported("`codex exec --help` does not mention stdin")
    run = codex.start_exec("-", open_stdin=True).write("From the pipe.").close_stdin().wait()
    assert run.requests, f"the model was not asked: {run.error}"
    prompt = [item for item in model.last.input if item.get("role") == "user"][-1]["content"][-1]["text"]
    assert prompt == "From the pipe.", "the text on stdin was not the prompt"


@probe(
    kind="change",
    upstream=["gabrielkoerich/orch#3070"],
    symptoms=["unexpected argument '--full-auto' found"],
    workaround="Pass `--sandbox workspace-write` after `exec` instead.",
    fails_on="0.128.0",
    passes_on="0.125.0",
    explained={
        "0.128.0": "The flag is gone from the top-level command. `exec` still takes it here, but no longer on 0.150.0.",
        "0.79.0": "Before this, the flag is parsed and not passed on to `exec`.",
    },
)
def test_exec_accepts_leading_full_auto(codex: Codex, model: Model, workaround: bool) -> None:
    """In a folder that is not listed under `projects`, `codex --full-auto exec` runs, and lets a command write in the
    workspace.
    """

    def problem(*flags: str) -> str:
        model.script(reply.run("touch made"))
        run = codex.try_exec("hello", before=flags)
        control(run.requests or "--full-auto" in run.error, "any refusal names the flag")
        if not run.requests:
            return f"the flag was refused: {run.error}"
        return "" if codex.project.exists("made") else "the flag was ignored: the command could not write"

    # In a home of its own, because some releases trust a folder from then on, which lets commands write.
    codex.with_homes(home="/home/control").ask_to_run("touch control", *codex.full_access)
    control(codex.project.exists("control"), "a command can write with full access")
    found = problem("--full-auto")
    if workaround:
        met_the_bug(found)
        model.script(reply.run("touch made"))
        codex.exec("--sandbox=workspace-write", "hello")
        found = "" if codex.project.exists("made") else found
    assert not found, found


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    symptoms=["Not inside a trusted directory and --skip-git-repo-check was not specified."],
    passes_on="0.158.0",
    faults={
        "Codex does not look for a repository.": "given --skip-git || args+=(--skip-git-repo-check)",
        "It refuses, and exits 0.": "exit_with 0",
    },
)
def test_exec_refuses_outside_git(codex: Codex) -> None:
    """Outside a git repository, `codex exec PROMPT` with no flags exits non-zero without a turn, and names
    `--skip-git-repo-check`.

    On 0.117.0, 0.150.0 and 0.177.3, `--dangerously-bypass-approvals-and-sandbox` skips the check too, and marking the
    folder as trusted does not.
    """
    codex.exec("hello")
    run = codex.run("exec", "hello")
    assert not run.requests, "the turn ran outside a repository"
    assert run.exit_code != 0 and "--skip-git-repo-check" in run.output, f"the refusal was unclear: {run.error}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    faults={
        "Codex ignores the flag.": "ignore --ephemeral",
    },
)
def test_exec_ephemeral_saves_no_session(codex: Codex) -> None:
    """A new session that `exec --ephemeral` starts saves no rollout file.

    A resumed one can be saved all the same: see resume-ephemeral-leaves-no-trace.
    """
    codex.require("exec --ephemeral")
    codex.exec("kept")
    control(len(codex.rollouts) == 1, "an ordinary turn saves one")
    codex.exec("--ephemeral", "off-the-record")
    saved = len(codex.rollouts) - 1
    assert saved == 0, "the ephemeral turn was saved"
