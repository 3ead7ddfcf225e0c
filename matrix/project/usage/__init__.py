"""Read what a project's source, or a person's CODEX_HOME, says about Codex. None of it is ever run."""
