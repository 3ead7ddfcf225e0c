"""Choosing cells, launching them, and confirming what they say."""
