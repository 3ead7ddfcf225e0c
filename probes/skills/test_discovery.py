from matrix import Codex, Model, Skills, control, met_the_bug, probe


@probe(
    kind="bug",
    upstream=["openai/codex#13918"],
    symptoms=["missing YAML frontmatter delimited by ---"],
    keywords="skill is skipped or invalid, BOM, saved by Notepad or PowerShell on Windows, encoding, frontmatter",
    workaround="Save SKILL.md as UTF-8 without a byte order mark.",
    fails_on="0.158.0",
)
def test_skills_allow_bom(codex: Codex, model: Model, skills: Skills, workaround: bool) -> None:
    """In `exec`, with skills on, a skill in `CODEX_HOME/skills` whose SKILL.md starts with a UTF-8 byte order mark is
    offered to the model.
    """
    skills.plant(codex.home / "skills", "plain-skill")
    codex.home.write("skills/marked-skill/SKILL.md", skills.text("marked-skill").encode("utf-8-sig"))

    codex.exec("hello")
    if workaround:
        met_the_bug("marked-skill" not in model.last)
        skills.plant(codex.home / "skills", "marked-skill")
        codex.exec("hello")

    control("plain-skill" in model.last, "a plain skill is offered")
    assert "marked-skill" in model.last, "the skill with a byte order mark was left out"


@probe(
    kind="change",
    upstream=["openai/codex#31592"],
    keywords="symlinked skill is not found, not loaded, dotfiles, stow, Nix",
    workaround="Link the skill's folder instead of its SKILL.md.",
    fails_on="0.158.0",
    passes_on="0.80.0",
    explained={
        "0.80.0": (
            "This is the only measured release that offers the skill. Earlier ones do not follow a link to "
            "the skill's folder either."
        ),
        "0.87.0": "A linked SKILL.md is left out again, but a link to the skill's folder is followed.",
    },
)
def test_skills_follow_symlinked_file(codex: Codex, model: Model, skills: Skills, workaround: bool) -> None:
    """In `exec`, with skills on, a skill in `CODEX_HOME/skills` whose SKILL.md is a symbolic link to a file elsewhere
    is offered to the model.
    """
    skills.plant(codex.home / "skills", "plain-skill")
    skills.plant(codex.outside, "linked-skill")
    codex.home.link("skills/linked-skill/SKILL.md", codex.outside.locate("linked-skill/SKILL.md"))

    codex.exec("hello")
    if workaround:
        met_the_bug("linked-skill" not in model.last)
        codex.shell(f"rm -r {codex.home}/skills/linked-skill")
        codex.home.link("skills/linked-skill", codex.outside.locate("linked-skill"))
        codex.exec("hello")

    control("plain-skill" in model.last, "a plain skill is offered")
    assert "linked-skill" in model.last, "the skill behind a link was left out"
