"""The ways in which a probe drives Codex."""
