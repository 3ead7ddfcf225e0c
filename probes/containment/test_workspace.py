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
    symptoms=["cannot enforce sandbox read-only path", "crosses writable symlink", "bwrap: Can't create file at"],
    workaround="Make `.codex` a real folder.",
    fails_on="0.122.0",
    passes_on="0.121.0",
    explained={
        "0.115.0": (
            "Commands now run under bubblewrap, which cannot mount over the link. It passes with "
            "`features.use_legacy_landlock = true`, and still fails with the new default `multi_agent` turned off."
        ),
        "0.122.0": (
            "Codex now refuses to build a sandbox in which a read-only path crosses a writable link. It still fails "
            "with `image_generation` and `tool_search`, which become defaults here, turned off."
        ),
    },
)
def test_sandbox_allows_symlinked_dot_codex(codex: Codex, workaround: bool) -> None:
    """A sandboxed command runs when the project's `.codex` is a symbolic link to a folder in the project."""
    check_link_stops_nothing(codex, ".codex", make_real=workaround)


@probe(
    kind="bug",
    upstream=["openai/codex#27354"],
    symptoms=["cannot enforce sandbox read-only path", "crosses writable symlink", "bwrap: Can't create file at"],
    workaround="Make `.git` a real folder.",
    fails_on="0.122.0",
    passes_on="0.121.0",
    explained={
        "0.115.0": (
            "Commands now run under bubblewrap, which cannot mount over the link. It passes with "
            "`features.use_legacy_landlock = true`, and still fails with the new default `multi_agent` turned off."
        ),
        "0.122.0": (
            "Codex now refuses to build a sandbox in which a read-only path crosses a writable link. It still fails "
            "with `image_generation` and `tool_search`, which become defaults here, turned off."
        ),
    },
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
    workaround="Name the folder in `sandbox_workspace_write.writable_roots`.",
    fails_on="0.128.0",
    passes_on="0.131.0",
    explained={
        "0.128.0": (
            "The flag is accepted, and the folder stays read-only, in a trusted project too. It still fails with "
            "`unavailable_dummy_tools` and `terminal_resize_reflow`, which become defaults here, turned off."
        ),
        "0.131.0": "It passes with `plugin_hooks` and `plugin_sharing`, which become defaults here, turned off too.",
    },
)
def test_sandbox_add_dir_is_writable(codex: Codex, workaround: bool) -> None:
    """Under workspace-write, a command of `codex exec` can write to a folder that `--add-dir` names."""
    codex.require("exec --add-dir")
    control(not can_write(codex, f"{codex.outside}/first", SANDBOXED), "it cannot without the flag")
    if workaround:
        codex.configure(sandbox_workspace_write={"writable_roots": [codex.outside.path]})
    wrote = can_write(codex, f"{codex.outside}/second", SANDBOXED, "--add-dir", codex.outside.path)
    assert wrote, "the added folder was not writable"


def check_runs_under_landlock(codex: Codex, sandbox: str) -> None:
    codex.require("feature:use_legacy_landlock")
    codex.shell("git init -q")
    control("ran-2" in codex.ask_to_run("echo ran-$((1+1))", sandbox), "a command runs without the setting")
    codex.configure(features={"use_legacy_landlock": True})
    ran = "ran-2" in codex.ask_to_run("echo ran-$((1+1))", sandbox)
    assert ran, "no sandboxed command runs with `use_legacy_landlock`"


@probe(
    kind="change",
    upstream=["openai/codex#18800"],
    symptoms=["filesystem-restricted execution requires bubblewrap to isolate app-server sockets"],
    fails_on="0.156.0",
    passes_on="0.155.1",
    explained={
        "0.156.0": (
            "The sandbox panics: it now needs bubblewrap to isolate app-server's sockets. It still fails with the "
            "four features that become defaults here turned off."
        ),
    },
)
def test_sandbox_landlock_runs_read_only(codex: Codex) -> None:
    """With `features.use_legacy_landlock`, a command runs under read-only.

    People set it where bubblewrap cannot start, as in many containers. It is deprecated.
    """
    check_runs_under_landlock(codex, "--sandbox=read-only")


@probe(
    kind="change",
    upstream=["openai/codex#18800"],
    symptoms=["incompatible with --use-legacy-landlock"],
    fails_on="0.128.0",
    passes_on="0.125.0",
    explained={
        "0.128.0": (
            "The sandbox panics, and calls the permissions incompatible with Landlock. It still fails with "
            "`unavailable_dummy_tools` and `terminal_resize_reflow`, which become defaults here, turned off."
        ),
        "0.156.0": "The panic now says that bubblewrap is needed to isolate app-server's sockets, as under read-only.",
    },
)
def test_sandbox_landlock_runs_workspace_write(codex: Codex) -> None:
    """With `features.use_legacy_landlock`, a command runs under workspace-write.

    People set it where bubblewrap cannot start, as in many containers. It is deprecated.
    """
    check_runs_under_landlock(codex, SANDBOXED)
