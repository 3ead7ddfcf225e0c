"""Makefiles, justfiles and Dockerfiles, turned line by line into the shell code that they run."""

import json
import re
import shlex

from matrix.analysis.impact.mentions import Mentions
from matrix.project.usage.shell import read_shell

# What may stand before a recipe's command. On a continued line, a dash is a flag's.
_MARKS = re.compile(r"(?<!\\\n)^([ \t]+)[@+-]+", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w+) *[:?+]?= *\"?([^\"\n#]*)\"?$", re.MULTILINE)
_INSTRUCTION = re.compile(r"^(RUN|CMD|ENTRYPOINT) +(\[.*\])?", re.MULTILINE | re.IGNORECASE)


def read_makefile(text: str, mentions: Mentions) -> bool:
    """Much of such a file is no shell code, so it does not matter whether the whole parses."""
    code = _ASSIGNMENT.sub(r'\1="\2"', re.sub(r"\$\((\w+)\)", r"${\1}", text))
    read_shell(_MARKS.sub(r"\1", code), mentions)
    return True


def read_dockerfile(text: str, mentions: Mentions) -> bool:
    entry_points = [_as_shell(found[2]) for found in _INSTRUCTION.finditer(text) if found[1].upper() == "ENTRYPOINT"]

    def as_run(instruction: re.Match[str]) -> str:
        before = entry_points[-1:] if instruction[1].upper() == "CMD" else []
        return " ".join([*before, _as_shell(instruction[2])])

    read_shell(_INSTRUCTION.sub(as_run, text), mentions)
    return True


def _as_shell(listed: str | None) -> str:
    """Docker takes a list that is not JSON for shell code."""
    try:
        return shlex.join(map(str, json.loads(listed or "[]")))
    except (ValueError, RecursionError):
        return str(listed)
