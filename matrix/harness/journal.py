"""The record of one cell: a short, repeatable excerpt for the results, and everything for `--keep`."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from matrix.harness.tasks import MAX_EVIDENCE_LINES, Attack, Trace
from matrix.redaction import redacted
from matrix.results.model import Observation
from matrix.text import one_line, printable, without_middle

_COMPLAINT = re.compile(r"^(?:\S+ ERROR [\w:]+: (?:error=)?|(?i:error): )(.+)", re.MULTILINE)
_VARYING = [
    (re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d[:-]\d\d[:-]\d\d(\.\d+)?Z?"), "<time>"),
    (re.compile(r"\b\d\d?:\d\d [AP]M\b"), "<time>"),
    (re.compile(r"\d{4}/\d\d/\d\d"), "<date>"),
    (re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"), "<id>"),
    (re.compile(r"(\.tmp|codex-arg0)[A-Za-z0-9]{6}\b"), r"\1<random>"),
    (re.compile(r"(?i)\b(pid|chunk id)([\"=: ]+)[0-9a-f]+\b"), r"\1\2<n>"),
    (re.compile(r"(?i)(wall time: |duration_seconds\": ?)[\d.]+"), r"\1<n>"),
    (re.compile(r"/work/project/(?=\S)"), "./"),
    (re.compile(r"/opt/codex-matrix/(stage/probes/\d+|lib)/"), ""),
    (re.compile(r"/[^\s'\"]*/(python[\d.]*)\b"), r"\1"),
]


def normalise(text: str, limit: int = 300) -> str:
    """One line, without what differs between two runs that did the same. A long one keeps both its ends."""
    text = without_middle(redacted(text), 20 * limit)
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    return without_middle(one_line(text, len(text)), limit)


@dataclass
class Journal:
    """The steps, observed values and files of one cell. `lacks` is the first item that it required in vain."""

    attack: Attack = field(default_factory=Attack)
    trace: Trace = field(default_factory=Trace)
    tried: set[str] = field(default_factory=set)
    lacks: str | None = None
    lines: list[str] = field(default_factory=list)
    observed: dict[str, Observation] = field(default_factory=dict)
    files: dict[str, Callable[[], str]] = field(default_factory=dict)
    error_streams: list[bytearray] = field(default_factory=list)

    def note(self, line: str) -> None:
        self.lines.append(line)

    def attach(self, name: str, content: Callable[[], str]) -> None:
        """`content` is called when the cell is over, and only under `--keep`."""
        self.files[f"{len(self.files) + 1:02}-{name}"] = content

    def last_complaint(self) -> str:
        """The last error that a process logged or printed."""
        said = _COMPLAINT.findall(self.errors())
        return normalise(said[-1]) if said else ""

    def errors(self) -> str:
        """The end of what its processes wrote to their standard error."""
        return redacted(printable(b"\n".join(self.error_streams).decode(errors="replace"))).strip()[-100_000:]

    def excerpt(self) -> list[str]:
        lines = self.lines
        if len(lines) > MAX_EVIDENCE_LINES:
            lines = ["…", *lines[1 - MAX_EVIDENCE_LINES :]]
        return [normalise(line, 240) for line in lines]


current: ContextVar[Journal] = ContextVar("journal")


def note(line: str) -> None:
    current.get().note(line)


def act(action: str) -> None:
    current.get().trace.actions.append(normalise(action))


def tried(*states: str) -> None:
    current.get().tried.update(states)
