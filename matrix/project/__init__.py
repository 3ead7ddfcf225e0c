"""A user's own project: what it needs of Codex, and which release it pins."""
