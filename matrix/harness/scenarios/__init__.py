"""Ordinary uses of Codex that expect nothing, and the reduction of what happens in them to named facts."""
