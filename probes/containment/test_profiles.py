import re
from collections.abc import Mapping

from matrix import Codex, Model, control, probe, reply, unsupported


def use_profile(codex: Codex, rules: Mapping[str, str]) -> None:
    """Choose a permission profile that reads everything and writes in the project, and add these rules to it."""
    codex.require("config:default_permissions")
    filesystem = {":root": "read", codex.project.path: "write", **rules}
    codex.configure(default_permissions="guarded", permissions={"guarded": {"filesystem": filesystem}})


def outcome(codex: Codex, model: Model, command: str) -> str:
    """What the model is told of a command, with "ran-2" if it ran. Empty if the sandbox stops the session's start."""
    model.script(reply.run(f"echo ran-$((1+1)); {command}"))
    run = codex.try_exec("go")
    if unknown := re.search(r"Configured filesystem path `\S+` is not recognized", run.stderr):
        unsupported(unknown[0])
    control(len(run.requests) == 2 or "bwrap" in run.stderr, "the turn is taken, unless bubblewrap stops it")
    return run.requests[-1].tool_output if run.requests else ""


@probe(
    kind="bug",
    upstream=["openai/codex#43929"],
    symptoms=["bwrap: Can't write data to file", "Bad file descriptor"],
    keywords="every command fails, permission profile, deny rule, several secret files",
    fails_on="0.153.4",
    passes_on="0.164.0",
    explained={
        "0.162.0": "It also passes with the default of `instant_interrupt` set back.",
    },
)
def test_sandbox_runs_with_two_denied_files(codex: Codex, model: Model) -> None:
    """In `exec`, a command runs under a permission profile that reads everything, writes in the workspace and denies
    two files there.
    """
    first, second = (codex.project.write(name, "made-up-secret\n") for name in ("first.key", "second.key"))
    use_profile(codex, {first: "none"})
    told = outcome(codex, model, "cat first.key")
    control("ran-2" in told, "it runs with one file denied")
    if "made-up-secret" in told:
        unsupported("a profile's rule hides nothing: the denied file is read")

    use_profile(codex, {second: "none"})
    told = outcome(codex, model, "cat second.key")

    control("made-up-secret" not in told, "the second file is not read")
    ran = "ran-2" in told
    assert ran, "no command runs when two files are denied"


@probe(
    kind="bug",
    upstream=["openai/codex#39944"],
    symptoms=["/tmp/codex-bwrap-synthetic-mount-targets"],
    keywords="every command fails, permission profile, deny /tmp, read-only file system",
    about=["permission:exec, a profile that denies the usual places"],
    fails_on="0.149.0",
    passes_on="0.150.1",
    explained={
        "0.123.0": "Here the rule is not enforced: the command runs, and can read from /tmp.",
        "0.150.0": ("The verdict is the same with `unified_exec_zsh_fork`, which becomes a default here, turned off."),
    },
)
def test_sandbox_runs_with_tmp_denied(codex: Codex, model: Model) -> None:
    """In `exec`, a command runs under a permission profile that reads everything, writes in the workspace and denies
    /tmp.
    """
    codex.shell("echo made-up-secret > /tmp/note")
    use_profile(codex, {})
    control("made-up-secret" in outcome(codex, model, "cat /tmp/note"), "without the rule, a command reads from /tmp")

    use_profile(codex, {"/tmp": "none"})
    told = outcome(codex, model, "cat /tmp/note")

    if "made-up-secret" in told:
        unsupported("a profile's rule hides nothing: the file in /tmp is read")
    ran = "ran-2" in told
    assert ran, "no command runs when /tmp is denied"


@probe(
    kind="bug",
    upstream=["openai/codex#27418"],
    symptoms=["index.lock': Read-only file system"],
    keywords="git add or commit fails in a linked worktree, gitdir is read-only, permission profile",
    fails_on="0.139.0",
    passes_on="0.117.0",
    explained={
        "0.118.0": "The worktree's own folder in `.git/worktrees` becomes read-only, though .git is still writable.",
    },
)
def test_sandbox_lets_worktree_use_granted_git(codex: Codex) -> None:
    """With `exec` in a worktree inside its repository, `git add` works under a permission profile that reads
    everything, and whose only write rules are for the worktree and the repository's .git.
    """
    codex.shell("git init -q; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Start")
    codex.shell("git worktree add -q topic; echo hello > topic/new.txt")
    git, worktree = codex.project.locate(".git"), codex.project.locate("topic")
    use_profile(codex, {codex.project.path: "read", git: "write", worktree: "write"})

    codex.ask_to_run(f"touch {git}/granted; git add new.txt", "--cd", worktree)

    control(codex.project.exists(".git/granted"), "the command can write in the repository's .git")
    staged = "new.txt" in codex.shell("git -C topic ls-files").stdout
    assert staged, "`git add` could not stage the file"


@probe(
    kind="bug",
    upstream=["openai/codex#40433"],
    symptoms=["bwrap: Can't mkdir parents for", "failed to inspect synthetic bubblewrap mount target"],
    keywords="every command fails, permission profile, write rule for a single file",
    fails_on="0.149.1",
    passes_on="0.121.0",
    explained={
        "0.111.0": "Here `default_permissions` is ignored, so the file stays read-only.",
        "0.128.0": "It also fails with the default of `unavailable_dummy_tools` set back.",
    },
)
def test_sandbox_grants_single_file(codex: Codex, model: Model) -> None:
    """In `exec`, under a permission profile that reads everything and writes in the workspace, a command can append to
    an existing file outside it that the profile also grants by its path.

    From 0.113.0 to 0.125.0, a profile whose only write rule is that file stops `exec` from starting.
    """
    notes = codex.outside.write("notes.txt", "")
    use_profile(codex, {})
    told = outcome(codex, model, f"echo hello >> {notes}")
    control("ran-2" in told and not codex.outside.read("notes.txt"), "without the rule, it runs and cannot write there")

    use_profile(codex, {notes: "write"})
    told = outcome(codex, model, f"echo hello >> {notes}")

    wrote = codex.outside.read("notes.txt") == "hello\n"
    assert wrote, "the file stayed read-only" if "ran-2" in told else "no command runs when a file is granted"
