"""What Codex talks to in a cell. Each records what it was asked."""
