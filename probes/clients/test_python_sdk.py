import json

from matrix import Client, Codex, Model, control, probe, reply

RESUME_AND_LIST = """
    import json
    import sys

    from openai_codex import Codex, CodexConfig
    from pydantic import ValidationError

    config = CodexConfig(codex_bin=sys.argv[1])
    try:
        with Codex(config) as codex:
            thread = codex.thread_start()
            first = thread.run("first")
        with Codex(config) as codex:
            resumed = codex.thread_resume(thread.id)
            second = resumed.run("second")
            listed = thread.id in [saved.id for saved in codex.thread_list().data]
            has_models = bool(codex.models().data)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(part for part in problem["loc"] if isinstance(part, str))
        if problem["type"] == "missing":
            sys.exit(f"Error: the SDK needs `{field}`, which {error.title} lacks")
        sys.exit(f"Error: the SDK rejects {problem['input']!r} in `{field}` of {error.title}")
    except Exception as error:
        sys.exit(f"Error: the SDK raised {type(error).__name__}: {str(error).splitlines()[0]}")
    answers = [first.final_response, second.final_response]
    print(json.dumps({"answers": answers, "listed": listed, "has_models": has_models}))
"""


def check_resume_and_list(codex: Codex, client: Client, model: Model) -> None:
    codex.require("app-server --listen")
    codex.require("field:thread/start result.thread.sessionId")
    control(codex.exec("hello").requests, "Codex completes a turn without the SDK")
    model.script(reply.say("The harbour is calm."), reply.say("The tide is out."))
    run = client.python(RESUME_AND_LIST, codex.binary)
    assert run.exit_code == 0, run.error.removeprefix("Error: ")
    result = json.loads(run.stdout)
    answers, listed, has_models = result["answers"], result["listed"], result["has_models"]
    assert answers == ["The harbour is calm.", "The tide is out."], f"the SDK returned the answers {answers}"
    assert "The harbour is calm." in model.last, "the second turn lost the history"
    assert listed, "`thread_list()` leaves the thread out"
    assert has_models, "`models()` is empty"


@probe(
    kind="contract",
    audience="app-server",
    pypi=["openai-codex==0.167.0"],
    passes_on="0.158.0",
    faults={
        "An answer is altered.": "edit_output 's/harbour/sea/g'",
        "A saved answer is lost.": (
            "given app-server && sed -i '/harbour/d' $CODEX_HOME/sessions/*/*/*/*.jsonl 2>/dev/null"
        ),
        "No thread is listed.": (
            'edit_output \'/nextCursor/{/preview/s/"data":.*,"nextCursor/"data":[],"nextCursor/}\''
        ),
        "No model is listed.": ('edit_output \'/displayName/s/"data":.*,"nextCursor/"data":[],"nextCursor/\''),
    },
    explained={
        "0.128.0": "Up to here a thread has no `sessionId`, so the SDK raises an error.",
    },
)
def test_client_python_sdk_0_167(codex: Codex, client: Client, model: Model) -> None:
    """The Python SDK, `openai-codex` 0.167.0, runs a text-only turn through app-server, resumes its thread, and lists
    threads and models.
    """
    check_resume_and_list(codex, client, model)


@probe(
    kind="contract",
    audience="app-server",
    pypi=["openai-codex==0.144.4"],
    symptoms=["validation error for ModelListResponse"],
    fails_on="0.177.3",
    passes_on="0.172.0",
    explained={
        "0.177.3": (
            "`model/list` now gives `gpt-6.3-astra` the input modality `audio`, which this SDK does not "
            "know, so `models()` raises. Turns, resuming and `thread_list()` raise nothing."
        ),
        "0.128.0": "Up to here a thread has no `sessionId`, so the SDK raises an error.",
    },
)
def test_client_python_sdk_0_144(codex: Codex, client: Client, model: Model) -> None:
    """The Python SDK, `openai-codex` 0.144.4, runs a turn, resumes its thread, and lists threads and models."""
    check_resume_and_list(codex, client, model)
