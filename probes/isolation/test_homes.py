from matrix import Codex, Model, RpcError, Skills, control, probe, unsupported


@probe(kind="contract", passes_on="0.158.0", mutation="The user's own HOME and CODEX_HOME are used.")
def test_isolation_private_home_hides_global_skills(
    codex: Codex, model: Model, skills: Skills, guard_off: bool
) -> None:
    """With a private HOME and CODEX_HOME, a conversation has the workspace's skills and none of the user's."""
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
    if "workspace-skill" not in listed | sent:
        unsupported("it lists the user's skills and not the workspace's, even in the user's home")

    listed, sent = visible(codex if guard_off else codex.with_homes(user_home="/home/private"))

    leaked = sorted((listed | sent) - {"workspace-skill"})
    assert not leaked, f"the user's skills leaked into the private home: {', '.join(leaked)}"
    assert "workspace-skill" in listed & sent, "the workspace's skill is missing in the private home"


@probe(kind="change", workaround="Give Codex a private HOME as well.", fails_on="0.95.0", passes_on="0.94.0")
def test_isolation_private_codex_home_suffices(codex: Codex, model: Model, skills: Skills, workaround: bool) -> None:
    """A private CODEX_HOME alone hides the skills in `~/.agents/skills`."""
    skills.plant(codex.user_home / ".agents/skills", "global-skill")
    private = codex.with_homes(home="/home/private/.codex", user_home="/home/private" if workaround else None)
    skills.plant(private.home / "skills", "private-skill")

    private.exec("hello")

    control("private-skill" in model.last, "a skill in the private CODEX_HOME is offered")
    assert "global-skill" not in model.last, "a skill from ~/.agents/skills reached the model"


@probe(kind="contract", fails_on="0.87.0", passes_on="0.158.0", mutation="The second app shares the first one's home.")
def test_isolation_resume_keeps_thread_and_history(codex: Codex, model: Model, guard_off: bool) -> None:
    """A thread in a private home resumes there with its id, history and workspace, and in no other home."""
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
    resumed.turn("second")

    assert resumed.id == thread.id, "the thread came back under another id"
    assert model.requests[0].answer in model.last, "the history was lost"
    assert resumed.reply["cwd"] == workspace, f"the workspace came back as {resumed.reply['cwd']}"


@probe(kind="contract", passes_on="0.158.0", mutation="The override is left out.")
def test_isolation_file_only_auth(codex: Codex, guard_off: bool) -> None:
    """Overriding `cli_auth_credentials_store` to `file` beats `keyring` in config.toml."""
    codex.require("login --with-api-key")

    def lands_in_file(home: str, store: str, override: str = "") -> bool:
        app = codex.with_homes(home=home)
        app.configure(cli_auth_credentials_store=store)
        app.shell(f"echo dummy-key | codex {override} login --with-api-key || true")
        return app.home.exists("auth.json") and "dummy-key" in app.home.read("auth.json")

    control(lands_in_file("/home/file", "file"), "with `file` configured, a login writes auth.json")
    if lands_in_file("/home/keyring", "keyring"):
        unsupported("it has no keyring store: with `keyring` configured, the key still goes to auth.json")
    override = "" if guard_off else "-c cli_auth_credentials_store=file"
    assert lands_in_file("/home/overridden", "keyring", override), "the key was not stored in auth.json"
