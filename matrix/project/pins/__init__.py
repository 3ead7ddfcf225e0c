"""The releases of Codex that a project's package managers would install."""
