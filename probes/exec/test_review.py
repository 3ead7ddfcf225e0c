import json

from matrix import Codex, Model, control, probe

BRANCH_WITH_A_CHANGE = (
    "git init -qb main; git config user.name u; git config user.email u@localhost; "
    "git commit -qm one --allow-empty; git checkout -qb topic; echo new > file; git add file; git commit -qm two"
)


@probe(
    kind="bug",
    upstream=["openai/codex#41984"],
    keywords="code review hangs for ever, outside a git repo, bad base branch, never exits",
    fails_on="0.172.0",
    passes_on="0.177.3",
    slow=True,
    explained={
        "0.177.3": (
            "The review reports the git error and exits 1. It does the same with the eight features that are "
            "newly on by default switched off. The ninth, `skill_search`, is removed and cannot be switched "
            "back on."
        ),
    },
)
def test_review_exits_on_git_error(codex: Codex) -> None:
    """`exec --skip-git-repo-check review --base main` exits when the folder is not a git repository.

    Without `--skip-git-repo-check`, Codex refuses an untrusted folder and exits before the review begins.
    """
    codex.require("exec review")
    codex.shell(BRANCH_WITH_A_CHANGE)
    normal = codex.exec("review", "--base", "main")
    codex.shell("rm -rf .git")

    run = codex.start_exec("review", "--base", "main")

    exits = run.exits(like=normal)
    control("not a git repository" in run.output, "the review reports the git error")
    assert exits, "review hangs after the git error"


@probe(
    kind="bug",
    upstream=["openai/codex#38545"],
    keywords="code review gives plain text or prose in place of JSON, structured output ignored or refused",
    fails_on="0.172.0",
    passes_on="0.177.3",
    explained={
        "0.177.3": (
            "It passes by refusing `--output-schema` with `review`, so no measured release sends the "
            "schema. It does the same with the eight features that are newly on by default switched off. "
            "The ninth, `skill_search`, is removed and cannot be switched back on."
        ),
        "0.64.0": "Up to here `review` is no command, and is taken for a prompt.",
    },
)
def test_review_honours_output_schema(codex: Codex, model: Model) -> None:
    """`exec --output-schema FILE review` does not drop the schema in silence: it sends it to the model, or refuses the
    flag.

    No measured release sends it. On those that pass, a script that passed the flag now exits 1.
    """
    codex.require("exec review")
    codex.shell(BRANCH_WITH_A_CHANGE)
    schema = {"type": "object", "description": "schema-marker", "properties": {}}
    flag = ["--output-schema", codex.outside.write("schema.json", json.dumps(schema))]
    codex.exec(*flag, "plain")
    control("schema-marker" in model.last, "plain exec sends the schema")

    run = codex.try_exec(*flag, "review", "--base", "main")

    refused = run.exit_code != 0 and "output-schema" in run.output
    control(refused or run.requests, "the review ran, or the flag was refused by name")
    assert refused or "schema-marker" in run.requests[0], "review accepted the schema and did not send it"
