"""Proving that each probe can pass and can fail, and trying to show that it is wrong."""
