from matrix import Codex, Model, RpcError, Skills, control, met_the_bug, probe, reply


@probe(
    kind="contract",
    passes_on="0.158.0",
    mutation="The user's own HOME and CODEX_HOME are used.",
    faults={
        "The workspace's skills are lost.": "[ $HOME = /home/private ] && rm -r .codex/skills",
    },
)
def test_isolation_private_home_hides_global_skills(
    codex: Codex, model: Model, skills: Skills, guard_off: bool
) -> None:
    """In app-server with skills on, in a trusted repository outside the user's home, with a private HOME and
    CODEX_HOME, `skills/list` and a turn have the workspace's skills and not the user's.

    If the working folder is the user's real home, its skills count as the workspace's, and reach the model on 0.104.0
    and 0.177.3.
    """
    skills.plant(codex.home / "skills", "global-skill")
    skills.plant(codex.user_home / ".agents/skills", "global-agents-skill")
    skills.plant(codex.project / ".codex/skills", "workspace-skill")
    codex.shell("git init -q")
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})

    def visible(candidate: Codex) -> tuple[set[str], set[str]]:
        server = candidate.app_server()
        server.start_thread().turn("hello")
        planted = {"global-skill", "global-agents-skill", "workspace-skill"}
        return skills.listed(server) & planted, {name for name in planted if name in model.last}

    listed, sent = visible(codex)
    control("global-skill" in listed & sent, "the user's home shows a global skill")

    listed, sent = visible(codex if guard_off else codex.with_homes(user_home="/home/private"))

    leaked = sorted((listed | sent) - {"workspace-skill"})
    assert not leaked, f"the user's skills leaked into the private home: {', '.join(leaked)}"
    assert "workspace-skill" in listed & sent, "the workspace's skill is missing in the private home"


@probe(
    kind="change",
    keywords="personal or global skills leak into a separate, isolated or clean CODEX_HOME",
    workaround=(
        "Give Codex a private HOME as well. This does not help if the real HOME is the working "
        "folder, or the root of its repository."
    ),
    fails_on="0.95.0",
    passes_on="0.94.0",
    explained={
        "0.95.0": (
            "Codex begins to read `~/.agents/skills`. Before this it reads that folder only as part of a project."
        ),
    },
    faults={
        "Codex reads the usual home too.": "cp -rn ~/.codex/skills/global-* $CODEX_HOME/skills",
    },
)
def test_isolation_private_codex_home_suffices(codex: Codex, model: Model, skills: Skills, workaround: bool) -> None:
    """With `exec` in a project outside the user's home and with skills on, a private CODEX_HOME alone hides the user's
    skills, in `~/.codex/skills` and `~/.agents/skills`.
    """
    skills.plant(codex.home / "skills", "global-codex-skill")
    skills.plant(codex.user_home / ".agents/skills", "global-agents-skill")
    codex.exec("hello")
    control("global-codex-skill" in model.last, "the user's own home offers a global skill")

    private = codex.with_homes(home="/home/private/.codex")
    skills.plant(private.home / "skills", "private-skill")
    private.exec("hello")
    if workaround:
        met_the_bug("global-agents-skill" in model.last)
        private.with_homes(home=private.home.path, user_home="/home/private").exec("hello")

    control("private-skill" in model.last, "a skill in the private CODEX_HOME is offered")
    assert "global-codex-skill" not in model.last, "a skill from ~/.codex/skills reached the model"
    assert "global-agents-skill" not in model.last, "a skill from ~/.agents/skills reached the model"


@probe(
    kind="contract",
    fails_on="0.87.0",
    passes_on="0.158.0",
    mutation="The second app shares the first one's home.",
    explained={
        "0.42.0": "There is no app-server yet. `codex proto` speaks another protocol, and is not tried.",
        "0.89.0": (
            "Before this, a resumed thread keeps its id and history, but runs commands in the server's "
            "working directory. `remote_models`, which becomes a default here, concerns the list of "
            "models."
        ),
    },
    faults={
        "Resuming forks.": "edit_input 's|thread/resume|thread/fork|'",
        "A saved answer is lost.": "sed -i '/Reply number/d' $CODEX_HOME/sessions/*/*/*/*.jsonl 2>/dev/null",
    },
)
def test_isolation_resume_keeps_thread_and_history(codex: Codex, model: Model, guard_off: bool) -> None:
    """In app-server, a thread in a private home resumes there with its id, history and workspace, and another home
    cannot resume it by its id alone.
    """
    codex.need_threads()
    codex.configure(sandbox_mode="danger-full-access")  # early servers cannot start their sandbox in a resumed thread
    workspace = (codex.outside / "workspace").make().path
    private = codex.with_homes(user_home="/home/private")
    server = private.app_server()
    thread = server.start_thread(cwd=workspace)
    thread.turn("first")
    control(workspace in model.last, "the first turn runs in the workspace")
    server.stop()

    other = (private if guard_off else codex).app_server()
    assert isinstance(other.try_resume_thread(thread.id), RpcError), "another home resumed the private thread"
    resumed = private.app_server().resume_thread(thread.id)
    model.script(reply.run("pwd"))
    resumed.turn("second")
    folders = [line for line in model.last.tool_output.splitlines() if line.startswith("/")]
    control(folders, "`pwd` runs in the resumed turn")

    is_same_thread = resumed.id == thread.id
    assert is_same_thread, "the thread came back under another id"
    assert model.requests[0].answer in model.last, "the history was lost"
    assert folders[0] == workspace, f"the workspace came back as {folders[0]}"


@probe(
    kind="contract",
    keywords="keychain, credential storage, login",
    passes_on="0.158.0",
    mutation="The override is left out.",
)
def test_isolation_file_only_auth(codex: Codex, guard_off: bool) -> None:
    """`codex -c cli_auth_credentials_store=file login --with-api-key`, with no other override, stores the key in
    auth.json even when config.toml says `keyring`.

    On 0.72.0 and 0.104.0, which pass this, a second `-c` after `login` makes Codex drop the one before it.
    """
    codex.require("config:cli_auth_credentials_store")

    def auth_json_after_login(home: str, store: str, *flags: str) -> str:
        app = codex.with_homes(home=home)
        app.configure(cli_auth_credentials_store=store)
        app.start(*flags, "login", "--with-api-key", open_stdin=True).write("dummy-key\n").close_stdin().wait()
        return app.home.read("auth.json") if app.home.exists("auth.json") else ""

    control("dummy-key" in auth_json_after_login("/home/file", "file"), "with `file`, the key goes to auth.json")
    control("dummy-key" not in auth_json_after_login("/home/keyring", "keyring"), "with `keyring`, it does not")

    override = [] if guard_off else ["-c", "cli_auth_credentials_store=file"]
    auth_json = auth_json_after_login("/home/overridden", "keyring", *override)

    assert "dummy-key" in auth_json, "the key was not stored in auth.json"
