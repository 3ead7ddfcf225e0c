import base64
import json

from matrix import Codex, Model, control, probe, unsupported

RED_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    keywords="structured output",
    passes_on="0.158.0",
    mutation="The flag is left out.",
)
def test_exec_sends_output_schema(codex: Codex, model: Model, guard_off: bool) -> None:
    """`--output-schema FILE` asks the model for strict JSON in that schema."""
    codex.require("exec --output-schema")
    schema = {
        "type": "object",
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
        "additionalProperties": False,
    }
    flag = ["--output-schema", codex.outside.write("schema.json", json.dumps(schema))]
    codex.exec(*([] if guard_off else flag), "hello")
    asked = (model.last.body.get("text") or {}).get("format") or {}
    assert asked.get("schema") == schema, "the request did not hold the schema as its format"
    assert asked.get("strict") is True, "the schema was not asked for strictly"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/cli/features", "openai/codex#2795"],
    fails_on="0.50.0",
    passes_on="0.53.0",
    explained={
        "0.53.0": "Earlier releases send the picture in a turn of its own. Most runs then hang before they send the "
        "prompt, so the probe judges the first request."
    },
)
def test_exec_attaches_image(codex: Codex, model: Model) -> None:
    """`exec --image FILE` sends the picture and the prompt to the model in one request."""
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
    mutation="A prompt takes the place of the dash, so that Codex takes standard input as mere context.",
)
def test_exec_reads_prompt_from_dash(codex: Codex, model: Model, guard_off: bool) -> None:
    """`codex exec -` reads its prompt from standard input."""
    codex.exec("hello")
    if "stdin" not in codex.run("exec", "--help").check().stdout:
        unsupported("`codex exec --help` does not mention stdin")
    run = codex.start_exec("hello" if guard_off else "-", open_stdin=True).write("From the pipe.").close_stdin().wait()
    assert run.requests, f"the model was not asked: {run.error}"
    prompt = [item for item in model.last.input if item.get("role") == "user"][-1]["content"][-1]["text"]
    assert prompt == "From the pipe.", "the text on stdin was not the prompt"


@probe(
    kind="change",
    upstream=["gabrielkoerich/orch#3070"],
    symptoms=["unexpected argument '--full-auto' found"],
    workaround="Pass `--sandbox workspace-write` instead.",
    fails_on="0.128.0",
    passes_on="0.125.0",
    explained={"0.128.0": "The flag is gone from the top-level command, and only `exec` still takes it."},
)
def test_exec_accepts_leading_full_auto(codex: Codex, workaround: bool) -> None:
    """`codex --full-auto exec` runs."""
    codex.exec("hello")
    run = codex.try_exec("hello", before=["--sandbox=workspace-write" if workaround else "--full-auto"])
    control(run.requests or "--full-auto" in run.error, "any refusal names the flag")
    assert run.exit_code == 0 and run.requests, f"the flag was refused: {run.error}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    mutation="`--skip-git-repo-check` is passed.",
)
def test_exec_refuses_outside_git(codex: Codex, guard_off: bool) -> None:
    """Outside a git repository, `codex exec` exits non-zero without a turn, and names the flag that allows one."""
    codex.exec("hello")
    run = codex.run("exec", *(["--skip-git-repo-check"] if guard_off else []), "hello")
    assert not run.requests, "the turn ran outside a repository"
    assert run.exit_code != 0 and "--skip-git-repo-check" in run.output, f"the refusal was unclear: {run.error}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    mutation="The flag is left out.",
)
def test_exec_ephemeral_saves_no_session(codex: Codex, guard_off: bool) -> None:
    """`exec --ephemeral` saves no rollout file."""
    codex.require("exec --ephemeral")
    codex.exec("kept")
    control(len(codex.rollouts) == 1, "an ordinary turn saves one")
    codex.exec(*([] if guard_off else ["--ephemeral"]), "off-the-record")
    saved = len(codex.rollouts) - 1
    assert saved == 0, "the ephemeral turn was saved"
