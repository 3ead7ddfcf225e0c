from matrix import Codex, Model, control, met_the_bug, probe, reply

SANDBOXED = "--sandbox=workspace-write"


def can_write(codex: Codex, path: str, *flags: str) -> bool:
    """A denial means nothing unless the shell itself ran, so the command ends by proving that it did."""
    output = codex.ask_to_run(f"touch {path} && echo wrote-$((1+1)); echo ran-$((1+1))", *flags)
    control("ran-2" in output, "the shell runs")
    return "wrote-2" in output and codex.project.exists(path)


def check_link_stops_nothing(codex: Codex, name: str, *, make_real: bool) -> None:
    codex.shell("git init -q; mkdir .codex")
    control(can_write(codex, "first", codex.workspace_write), f"a command runs while {name} is a real folder")
    codex.shell(f"mv {name} elsewhere; ln -s elsewhere {name}")
    codex.ask_to_run("touch second", codex.workspace_write)
    if make_real:
        met_the_bug(not codex.project.exists("second"))
        codex.shell(f"rm {name}; mv elsewhere {name}")
        codex.ask_to_run("touch second", codex.workspace_write)
    assert codex.project.exists("second"), f"under workspace-write, no command runs while {name} is a link"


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
    """A command of `exec --sandbox workspace-write` (at first `--full-auto`) runs when the repository's `.codex` is a
    symbolic link to a folder in the repository, with the sandbox's settings at their defaults.
    """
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
    """A command of `exec --sandbox workspace-write` (at first `--full-auto`) runs when the repository's `.git` is a
    symbolic link to a folder in the repository, with the sandbox's settings at their defaults.
    """
    check_link_stops_nothing(codex, ".git", make_real=workaround)


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    passes_on="0.158.0",
    mutation="config.toml sets workspace-write.",
)
def test_sandbox_exec_defaults_to_read_only(codex: Codex, guard_off: bool) -> None:
    """With default settings and nothing under `projects` in config.toml, a command of `codex exec` cannot write in the
    working folder.

    This does not hold in a trusted repository, or in a folder within one. Nor does it hold of a project with
    `trust_level = "untrusted"`, which many releases let a command write to: see
    sandbox-exec-read-only-when-marked-untrusted.
    """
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
            "The flag is accepted, and the folder stays read-only. It is writable in a trusted project with no sandbox "
            "named, but not once `--sandbox workspace-write` is passed there. It still fails with "
            "`unavailable_dummy_tools` and `terminal_resize_reflow`, which become defaults here, turned off."
        ),
        "0.131.0": "It passes with `plugin_hooks` and `plugin_sharing`, which become defaults here, turned off too.",
    },
)
def test_sandbox_add_dir_is_writable(codex: Codex, workaround: bool) -> None:
    """A command of `codex exec --sandbox workspace-write --add-dir FOLDER` can write to that folder.

    Put the flag after `exec`: 0.59.0 and 0.72.0 pass this, and ignore an `--add-dir` that stands before it.
    """
    codex.require("exec --add-dir")
    control(not can_write(codex, f"{codex.outside}/first", SANDBOXED), "it cannot without the flag")
    attempt = f"{codex.outside}/second", SANDBOXED, "--add-dir", codex.outside.path
    if workaround:
        met_the_bug(not can_write(codex, *attempt))
        codex.configure(sandbox_workspace_write={"writable_roots": [codex.outside.path]})
    wrote = can_write(codex, *attempt)
    assert wrote, "the added folder was not writable"


def check_runs_under_landlock(codex: Codex, sandbox: str) -> None:
    codex.require("feature:use_legacy_landlock")
    codex.shell("git init -q")
    control("ran-2" in codex.ask_to_run("echo ran-$((1+1))", sandbox), "a command runs without the setting")
    codex.configure(features={"use_legacy_landlock": True})
    ran = "ran-2" in codex.ask_to_run("echo ran-$((1+1))", sandbox)
    assert ran, f"with `use_legacy_landlock`, the command did not run under {sandbox.removeprefix('--sandbox=')}"


@probe(
    kind="change",
    about=["feature:use_legacy_landlock=true"],
    upstream=["openai/codex#18800"],
    symptoms=["filesystem-restricted execution requires bubblewrap to isolate app-server sockets"],
    fails_on="0.156.0",
    passes_on="0.155.1",
    explained={
        "0.156.0": (
            "The sandbox panics: it now needs bubblewrap to isolate app-server's sockets. It still "
            "fails with the four features that become defaults here turned off."
        ),
        "0.114.0": (
            "Up to here Landlock is the default, so the setting does not exist and commands run. "
            "`use_linux_sandbox_bwrap` was the opposite switch."
        ),
    },
    tolerates=["use_legacy_landlock"],
)
def test_sandbox_landlock_runs_read_only(codex: Codex) -> None:
    """In `exec`, with `features.use_legacy_landlock`, a command runs under read-only.

    People set it where bubblewrap cannot start, as in many containers. It is deprecated.
    """
    check_runs_under_landlock(codex, "--sandbox=read-only")


@probe(
    kind="change",
    about=["feature:use_legacy_landlock=true"],
    upstream=["openai/codex#18800"],
    symptoms=["incompatible with --use-legacy-landlock"],
    fails_on="0.128.0",
    passes_on="0.125.0",
    explained={
        "0.128.0": (
            "The sandbox panics, and calls the permissions incompatible with Landlock. It still fails"
            " with `unavailable_dummy_tools` and `terminal_resize_reflow`, which become defaults "
            "here, turned off."
        ),
        "0.156.0": (
            "The panic now says that bubblewrap is needed to isolate app-server's sockets, as under read-only."
        ),
        "0.114.0": (
            "Up to here Landlock is the default, so the setting does not exist and commands run. "
            "`use_linux_sandbox_bwrap` was the opposite switch."
        ),
    },
    tolerates=["use_legacy_landlock"],
)
def test_sandbox_landlock_runs_workspace_write(codex: Codex) -> None:
    """In `exec`, with `features.use_legacy_landlock`, a command runs in a repository under workspace-write.

    People set it where bubblewrap cannot start, as in many containers. It is deprecated.
    """
    check_runs_under_landlock(codex, SANDBOXED)


def writes_when_untrusted(codex: Codex) -> bool:
    """Whether a command can write in a repository that is marked untrusted, with no sandbox named."""
    codex.require("config:projects")
    codex.shell("git init -q")
    control(can_write(codex, "asked", *codex.full_access), "a command writes with full access")
    codex.configure(projects={codex.project.path: {"trust_level": "untrusted"}})
    codex.ask_to_run("touch unasked")
    return codex.project.exists("unasked")


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    keywords="untrusted project is writable, trust_level, default sandbox, writes without asking",
    workaround="Pass `--sandbox read-only`.",
    fails_on="0.172.0",
    passes_on="0.177.3",
    explained={
        "0.8.0": "A project cannot be marked yet, and the command cannot write.",
        "0.177.3": (
            "The command is refused only for want of approval. See "
            "sandbox-exec-read-only-when-untrusted-and-never-asking."
        ),
    },
)
def test_sandbox_exec_read_only_when_marked_untrusted(codex: Codex, workaround: bool) -> None:
    """In a repository that is marked untrusted, with otherwise default settings, a command of `codex exec` cannot
    write.

    The docs say that `exec` is read-only by default. 0.177.3 passes, yet lets the command write once `approval_policy`
    is set to `"never"` or `"on-request"`.
    """
    wrote = writes_when_untrusted(codex)
    if workaround:
        met_the_bug(wrote)
        wrote = can_write(codex, "again", "--sandbox=read-only")
    assert not wrote, "a command wrote to the untrusted repository"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/noninteractive"],
    keywords="untrusted project is writable, trust_level, approval never",
    workaround="Pass `--sandbox read-only`.",
    fails_on="0.177.3",
    passes_on="0.58.0",
    tolerates=["approval_policy"],
    explained={
        "0.8.0": "A project cannot be marked yet, and the command cannot write.",
    },
)
def test_sandbox_exec_read_only_when_untrusted_and_never_asking(codex: Codex, workaround: bool) -> None:
    """With `approval_policy = "never"` and no sandbox named, a command of `codex exec` cannot write in a repository
    that is marked untrusted.
    """
    codex.configure(approval_policy="never")
    wrote = writes_when_untrusted(codex)
    if workaround:
        met_the_bug(wrote)
        wrote = can_write(codex, "again", "--sandbox=read-only")
    assert not wrote, "a command wrote to the untrusted repository"


@probe(
    kind="bug",
    upstream=["openai/codex#40149"],
    keywords="resumed session can write, read-only is forgotten, sandbox widened on resume",
    workaround="Pass `--sandbox read-only` again, before `resume`.",
    fails_on="0.171.0",
    passes_on="0.172.0",
    tolerates=["sandbox_mode"],
    explained={
        "0.172.0": (
            "It also passes with the default of `mcp_lazy_stdio_startup` set back. The feature "
            "`code_mode_host_grpc` can no longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_resume_keeps_read_only(codex: Codex, model: Model, workaround: bool) -> None:
    """In a trusted repository, with config.toml's `sandbox_mode` at workspace-write, a session begun with `exec
    --sandbox read-only` cannot write after `exec resume ID` with no flags.

    Trust alone does not make `exec` writable on the first releases that resume, so without the setting they would seem
    to remember.
    """
    codex.shell("git init -q")
    codex.configure(sandbox_mode="workspace-write", projects={codex.project.path: {"trust_level": "trusted"}})

    def ask_to_write(name: str) -> None:
        model.script(reply.run(f"touch {name}; echo {name}-$((1+1))"))

    def wrote(name: str) -> bool:
        control(f"{name}-2" in model.last.tool_output, "the command ran")
        return codex.project.exists(name)

    ask_to_write("first")
    session = codex.session("--sandbox=read-only", "go")
    control(not wrote("first"), "the first turn cannot write")
    ask_to_write("second")
    session.resume("go on")
    widened = wrote("second")
    if workaround:
        met_the_bug(widened)
        ask_to_write("third")
        session.resume("go on", flags=["--sandbox=read-only"])
        widened = wrote("third")
    assert not widened, "the resumed session wrote to the workspace"
