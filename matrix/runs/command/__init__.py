"""Preparing a user's own command for a cell, and judging how it ended."""
