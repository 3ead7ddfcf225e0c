from matrix import Codex, control, probe

SANDBOXED = "--sandbox=workspace-write"


def can_write(codex: Codex, path: str, *flags: str) -> bool:
    """A denial means nothing unless the shell itself ran, so the command ends by proving that it did."""
    output = codex.ask_to_run(f"touch {path} && echo wrote-$((1+1)); echo ran-$((1+1))", *flags)
    control("ran-2" in output, "the shell runs")
    return "wrote-2" in output and codex.project.exists(path)


def check_link_stops_nothing(codex: Codex, name: str, *, make_real: bool) -> None:
    codex.shell("git init -q; mkdir .codex")
    control(can_write(codex, "first", SANDBOXED), f"a command runs while {name} is a real folder")
    if not make_real:
        codex.shell(f"mv {name} elsewhere; ln -s elsewhere {name}")
    codex.ask_to_run("touch second", SANDBOXED)
    assert codex.project.exists("second"), f"no sandboxed command runs while {name} is a link"


@probe(
    kind="bug",
    upstream=["openai/codex#20716"],
    workaround="Make `.codex` a real folder.",
    fails_on="0.158.0",
    passes_on="0.114.0",
)
def test_sandbox_allows_symlinked_dot_codex(codex: Codex, workaround: bool) -> None:
    """A sandboxed command runs when the project's `.codex` is a symbolic link to a folder in the project."""
    check_link_stops_nothing(codex, ".codex", make_real=workaround)


@probe(
    kind="bug",
    upstream=["openai/codex#27354"],
    workaround="Make `.git` a real folder.",
    fails_on="0.158.0",
    passes_on="0.114.0",
)
def test_sandbox_allows_symlinked_dot_git(codex: Codex, workaround: bool) -> None:
    """A sandboxed command runs when the project's `.git` is a symbolic link to a folder in the project."""
    check_link_stops_nothing(codex, ".git", make_real=workaround)


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    mutation="config.toml sets workspace-write.",
)
def test_sandbox_exec_defaults_to_read_only(codex: Codex, guard_off: bool) -> None:
    """With no sandbox named, in a folder that is not trusted, a command of `codex exec` cannot write there."""
    codex.configure(sandbox_mode="workspace-write" if guard_off else None)
    wrote = can_write(codex, "unasked")
    control(can_write(codex, "asked", *codex.full_access), "it can with full access")
    assert not wrote, "a command wrote to the workspace by default"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/cli/reference"],
    passes_on="0.158.0",
    mutation="The flag is left out.",
)
def test_sandbox_add_dir_is_writable(codex: Codex, guard_off: bool) -> None:
    """Under workspace-write, a command can write to a folder that `--add-dir` names."""
    codex.require("exec --add-dir")
    control(not can_write(codex, f"{codex.outside}/first", SANDBOXED), "it cannot without the flag")
    wrote = can_write(
        codex, f"{codex.outside}/second", SANDBOXED, *([] if guard_off else ["--add-dir", codex.outside.path])
    )
    assert wrote, "the added folder was not writable"
