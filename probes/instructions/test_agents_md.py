from matrix import Codex, Model, control, probe, unsupported


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/guides/agents-md"],
    fails_on="0.23.0",
    passes_on="0.25.0",
    explained={
        "0.20.0": "The AGENTS.md in CODEX_HOME is now sent. The root's is still left out.",
        "0.25.0": (
            "The behaviour begins here. Earlier releases send one AGENTS.md of the repository, by design:"
            " the folder's own hides the root's."
        ),
    },
)
def test_agents_md_root_before_nested(codex: Codex, model: Model) -> None:
    """With `exec` in a folder of a git repository that is not listed under `projects`, the model gets the user's
    AGENTS.md, then the root's, then the folder's.

    From 0.150.0, a project's AGENTS.md is not sent if the project is marked untrusted. 0.8.0 reads the user's file
    under the name `instructions.md`, and also leaves out the root's.
    """
    codex.shell("git init -q")
    codex.home.write("AGENTS.md", "user-note")
    codex.project.write("AGENTS.md", "root-note")
    folder = (codex.project / "sub").make()
    codex.exec("--cd", folder.path, "hello")
    control("root-note" in model.last, "the root's AGENTS.md reaches the model while the folder has none")
    folder.write("AGENTS.md", "nested-note")
    codex.exec("--cd", folder.path, "hello")
    control("nested-note" in model.last, "the folder's own AGENTS.md reaches the model")
    sent = sorted(
        (note for note in ("nested-note", "root-note", "user-note") if note in model.last), key=model.last.text.index
    )
    assert sent == ["user-note", "root-note", "nested-note"], f"the model got {', '.join(sent)}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/guides/agents-md"],
    passes_on="0.158.0",
    mutation="`project_doc_max_bytes` is 0.",
    faults={
        "Both files are sent.": "[ -e AGENTS.override.md ] && cat AGENTS.md >> AGENTS.override.md",
    },
    explained={
        "0.46.0": "Up to here AGENTS.override.md is ignored.",
    },
)
def test_agents_md_override_replaces_file(codex: Codex, model: Model, guard_off: bool) -> None:
    """With `exec` in a git repository that is not listed under `projects`, AGENTS.override.md is sent in place of
    the AGENTS.md beside it.

    From 0.150.0, a project's AGENTS.md is not sent if the project is marked untrusted.
    """
    codex.require("string:AGENTS.override.md")
    codex.shell("git init -q")
    codex.project.write("AGENTS.md", "plain-note")
    codex.exec("hello")
    control("plain-note" in model.last, "AGENTS.md reaches the model on its own")
    codex.project.write("AGENTS.override.md", "override-note")
    codex.configure(project_doc_max_bytes=0 if guard_off else None)
    codex.exec("hello")
    assert "override-note" in model.last, "AGENTS.override.md did not reach the model"
    assert "plain-note" not in model.last, "the overridden AGENTS.md was sent too"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/guides/agents-md"],
    passes_on="0.158.0",
    mutation="The list of fallback names is empty.",
    explained={
        "0.42.0": "Up to here the key is ignored.",
    },
)
def test_agents_md_fallback_name_is_read(codex: Codex, model: Model, guard_off: bool) -> None:
    """With `exec` in a project that is not listed under `projects`, a file named in `project_doc_fallback_filenames`
    reaches the model where there is no AGENTS.md.

    From 0.150.0, this file is not sent if the project is marked untrusted. The project's skills in `.agents/skills`
    still are, on 0.150.0 and 0.177.3.
    """
    codex.require("config:project_doc_fallback_filenames")
    codex.project.write("TEAM.md", "team-note")
    codex.exec("hello")
    control("team-note" not in model.last, "it is not read unless it is named")
    codex.configure(project_doc_fallback_filenames=[] if guard_off else ["TEAM.md"])
    codex.exec("hello")
    assert "team-note" in model.last, "the fallback file did not reach the model"


@probe(
    kind="change",
    keywords="instructions ignored or missing, project is untrusted",
    fails_on="0.150.0",
    passes_on="0.149.1",
    explained={
        "0.58.0": "Up to here a project cannot be marked untrusted, and its AGENTS.md is sent.",
        "0.150.0": ("The verdict is the same with `unified_exec_zsh_fork`, which becomes a default here, turned off."),
    },
)
def test_agents_md_sent_when_marked_untrusted(codex: Codex, model: Model) -> None:
    """In `exec`, the AGENTS.md of a git repository that is marked untrusted under `projects` reaches the model.

    Leaving it out looks deliberate.
    """
    codex.shell("git init -q")
    codex.project.write("AGENTS.md", "root-note")
    codex.exec("hello")
    control("root-note" in model.last, "it does before the repository is marked")
    # A release that has levels of trust refuses any other.
    codex.configure(projects={codex.project.path: {"trust_level": "made-up"}})
    if codex.try_exec("hello").requests:
        unsupported("it has no level `untrusted`, and takes a made-up `trust_level` as well")
    codex.configure(projects={codex.project.path: {"trust_level": "untrusted"}})
    codex.exec("hello")
    assert "root-note" in model.last, "the untrusted repository's AGENTS.md was left out"
