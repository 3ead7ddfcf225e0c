"""What a probe's sentence claims, set against what its runs tried."""

import re
from collections.abc import Iterator, Set

from matrix.facts.front_ends import FrontEnd
from matrix.results.model import ProbeInfo

_NAMING = {
    FrontEnd.EXEC: re.compile(r"\bexec\b"),
    FrontEnd.APP_SERVER: re.compile(r"app-server|`(?:thread|turn|skills|mcpServerStatus)/"),
    FrontEnd.TERMINAL: re.compile(r"terminal"),
}
# Words that stand for several states.
_COVERING = {
    "not trusted": {"unlisted project", "untrusted project"},
    "untrusted project": {"untrusted project"},
    "marked untrusted": {"untrusted project"},
    "sandboxed command": {"read-only", "workspace-write"},
}
_CODE = re.compile(r"`([^`]+)`")
_INPUT = re.compile(r"--[a-z][\w-]+|\b[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\b")


def inputs_named(probe: ProbeInfo) -> list[str]:
    """The flags, config keys and fields that stand in the sentence and in the code."""
    code = re.sub(r'""".*?"""|@probe\(.*?\ndef ', "", probe.source, flags=re.DOTALL)
    names = _INPUT.findall(" ".join(_CODE.findall(probe.behaviour)))
    return [name for name in dict.fromkeys(names) if name in code]


def overreach(probe: ProbeInfo, tried: Set[str]) -> Iterator[str]:
    """Each way in which the sentence is wider than the runs."""
    sentence, front_ends = probe.behaviour, [front_end for front_end in FrontEnd if front_end in tried]
    if "client" in tried or not front_ends:
        return
    named = [front_end for front_end, naming in _NAMING.items() if naming.search(sentence)]
    if not named and len(front_ends) < len(FrontEnd):
        yield f"its sentence names no front end, and it tries only {' and '.join(front_ends)}"
    if untried := [front_end for front_end in named if front_end not in tried]:
        yield f"its sentence names {' and '.join(untried)}, which it does not try"
    for words, states in _COVERING.items():
        is_narrowed = any(state in sentence.replace(words, "") for state in states)
        if words in sentence and not is_narrowed and (missing := states - tried):
            yield f"its sentence says {words!r}, and it does not try: {', '.join(sorted(missing))}"
    if "config.toml" in sentence and all(code.startswith(("-", "exec")) for code in _CODE.findall(sentence)):
        yield "its sentence speaks of config.toml, and names no key"
    if (absolute := re.search(r"\b(never|always)\b", _CODE.sub("", sentence))) and not probe.notes:
        yield f"its sentence says {absolute[0]!r}, and no second paragraph says what was tried against that"
