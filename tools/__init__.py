"""For working on codex-matrix. Nothing here is installed with it."""
