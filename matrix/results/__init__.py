"""Stored results and what follows from them. Needs no sandbox, network or probe code."""
