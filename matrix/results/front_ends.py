"""How it is stored whether one of Codex's front ends starts on a release."""

from matrix.results.items import Facts

STARTS = Facts(values=("yes",))


def does_not_start(why: str) -> Facts:
    return Facts(values=("no",), note=why)
