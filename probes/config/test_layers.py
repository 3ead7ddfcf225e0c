from matrix import Codex, Model, control, met_the_bug, probe, unsupported


def model_asked(codex: Codex, model: Model, *flags: str) -> str:
    codex.exec(*flags, "hello")
    return str(model.last.body["model"])


def set_up_project(codex: Codex, model: Model) -> None:
    """A user's config and a trusted project's that name different models."""
    codex.shell("git init -q")
    codex.configure(model="user-model", projects={codex.project.path: {"trust_level": "trusted"}})
    control(model_asked(codex, model) == "user-model", "the user's model applies on its own")
    codex.project.write(".codex/config.toml", "model = [[1.5]]\n")
    run = codex.try_exec("hello")
    if run.requests and "invalid type" not in run.output:
        unsupported("it reads no project's config.toml: a value of the wrong type there goes unnoticed")
    codex.project.write(".codex/config.toml", 'model = "project-model"\n')


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/config-basic"],
    passes_on="0.158.0",
    mutation="The project is marked untrusted.",
    faults={
        "Codex ignores `-c`.": "ignore -c 1",
    },
    explained={
        "0.77.0": ("Up to here a project's config.toml is ignored in silence, and the user's model applies."),
    },
)
def test_config_flag_beats_project_beats_user(codex: Codex, model: Model, guard_off: bool) -> None:
    """In `exec`, the `model` of a trusted project's config.toml overrides the user's, and a `-c` after `exec` overrides
    both.

    No other key is tried. A project cannot set some: see config-project-selects-provider. A `-c` before `exec` may be
    dropped: see config-overrides-merge-across-subcommand.
    """
    set_up_project(codex, model)
    if guard_off:
        codex.configure(projects={codex.project.path: {"trust_level": "untrusted"}})
    without_flag = model_asked(codex, model)
    assert without_flag == "project-model", f"with a project's config, the model was {without_flag}"
    with_flag = model_asked(codex, model, "-c", "model=flag-model")
    assert with_flag == "flag-model", f"with -c, the model was {with_flag}"


@probe(
    kind="contract",
    upstream=["https://developers.openai.com/codex/config-basic"],
    fails_on="0.87.0",
    passes_on="0.89.0",
    explained={
        "0.89.0": (
            "Codex now asks whether the project is trusted. `remote_models`, which becomes a default "
            "here, concerns the list of models."
        ),
        "0.79.0": ("Codex begins to read a project's config.toml, and does so even where it is marked untrusted."),
    },
)
def test_config_untrusted_project_ignored(codex: Codex, model: Model) -> None:
    """In `exec`, the config.toml of a project that is marked untrusted does not choose the `model`."""
    set_up_project(codex, model)
    control(model_asked(codex, model) == "project-model", "it does while the project is trusted")
    codex.configure(projects={codex.project.path: {"trust_level": "untrusted"}})
    asked = model_asked(codex, model)
    assert asked == "user-model", "an untrusted project chose the model"


@probe(
    kind="change",
    about=["config:profiles", "config:profile"],
    upstream=["ollama/ollama#16348"],
    symptoms=["config.toml contains legacy"],
    keywords="profiles stopped working, old profile table refused",
    workaround="Move the table's keys into `NAME.config.toml`, beside config.toml, and delete the `[profiles.NAME]` "
    "line too.",
    fails_on="0.134.0",
    passes_on="0.133.0",
    explained={
        "0.134.0": "Codex refuses `--profile` by name while config.toml has such a table. No feature is involved."
    },
)
def test_config_legacy_profile_applies(codex: Codex, model: Model, workaround: bool) -> None:
    """`exec --profile NAME` applies the `model` in the `[profiles.NAME]` table of the user's config.toml.

    No other key is tried. Some releases ignore one: see config-profile-instructions-apply.
    """
    codex.require("exec --profile")
    control(model_asked(codex, model) != "profile-model", "another model applies without the profile")

    def applies() -> bool:
        run = codex.try_exec("--profile", "work", "hello")
        control(run.requests or "profile" in run.stderr, "any refusal names the profile")
        return [request.body["model"] for request in run.requests] == ["profile-model"]

    codex.configure(profiles={"work": {"model": "profile-model"}})
    if workaround:
        met_the_bug(not applies())
        codex.configure(profiles=None)
        codex.home.write("work.config.toml", 'model = "profile-model"\n')
    assert applies(), "the profile's table in config.toml was refused or ignored"


@probe(
    kind="bug",
    upstream=["openai/codex#14515"],
    fails_on="0.114.0",
    passes_on="0.115.0",
    explained={
        "0.115.0": ("It passes with `multi_agent` off too, which this release turns on by default."),
        "0.8.0": "Up to here the key is ignored in silence, under either name.",
    },
)
def test_config_profile_instructions_apply(codex: Codex, model: Model) -> None:
    """With `exec --profile`, the file that the profile names as `model_instructions_file`, or by that key's older name,
    reaches the model.

    Up to 0.87.0 the key is `experimental_instructions_file`. The profile is `NAME.config.toml` where the release reads
    that, and otherwise a table of config.toml.
    """
    name = "model_instructions_file" if codex.knows_key("model_instructions_file") else "experimental_instructions_file"
    codex.require(f"config:{name}")
    settings = {"model": "profile-model", name: codex.outside.write("own.md", "Speak like a sailor.")}
    codex.home.write("work.config.toml", "".join(f'{key} = "{value}"\n' for key, value in settings.items()))
    if not codex.try_exec("--profile", "work", "hello").requests:  # a profile is still a table of config.toml
        codex.configure(profiles={"work": settings})
        codex.exec("--profile", "work", "hello")
    control(model.last.body["model"] == "profile-model", "the profile's model applies")
    assert "Speak like a sailor." in model.last, "the profile's instructions did not reach the model"
