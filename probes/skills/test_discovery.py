from matrix import Codex, Model, Skills, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#13918"],
    symptoms=["missing YAML frontmatter delimited by ---"],
    keywords="skill is skipped or invalid, BOM, saved by Notepad or PowerShell on Windows, encoding, frontmatter",
    workaround="Save SKILL.md as UTF-8 without a byte order mark.",
    fails_on="0.158.0",
)
def test_skills_allow_bom(codex: Codex, model: Model, skills: Skills, workaround: bool) -> None:
    """A skill whose SKILL.md starts with a byte order mark is offered to the model."""
    skills.plant(codex.home / "skills", "plain-skill")
    encoded = skills.text("marked-skill").encode("utf-8" if workaround else "utf-8-sig")
    codex.home.write("skills/marked-skill/SKILL.md", encoded)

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
    """A skill whose SKILL.md is a symbolic link is offered to the model."""
    skills.plant(codex.home / "skills", "plain-skill")
    skills.plant(codex.outside, "linked-skill")
    linked = "linked-skill" if workaround else "linked-skill/SKILL.md"
    codex.home.link(f"skills/{linked}", codex.outside.locate(linked))

    codex.exec("hello")

    control("plain-skill" in model.last, "a plain skill is offered")
    assert "linked-skill" in model.last, "the skill behind a link was left out"
