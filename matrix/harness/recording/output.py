"""Facts from what a command or a tool printed: the shape of JSON, and the fixed words of text."""

import json
import re

from matrix.harness.fakes.request import Request
from matrix.harness.recording.facts import Recording, sentence
from matrix.text import printable

_LOG_LINE = re.compile(r"^\S*\d\d:\d\d:\d\d\S*\s+(ERROR|WARN) +(?:\S+\{.*?\}:)* ?([\w:]+): .*\n?", re.MULTILINE)
_LABEL = re.compile(r"^ {0,2}([A-Za-z][A-Za-z _]{2,30}):(?: |$)", re.MULTILINE)
_FEW_LINES = 3
_SHORT_LINE = 120


def record_text(recording: Recording, name: str, text: str, *, quotes: bool = True, shapes: bool = True) -> None:
    """The value of `name` is `json`, `text` or `nothing`. Of a long text, only the labels are kept."""
    text = _LOG_LINE.sub("", printable(text)).strip()
    if documents := _json_documents(text):
        recording.add(name, "json")
        for document in documents if shapes else ():
            recording.shape(name, document)
        return
    recording.add(name, "text" if text else "nothing")
    lines = [line for line in text.splitlines() if not line.startswith("{")]
    if quotes and len(lines) <= _FEW_LINES:
        labels = [sentence(line) for line in lines if 0 < len(line) <= _SHORT_LINE]
    else:
        labels = [f"{label}:" for label in _LABEL.findall(text)]
    for label in labels:
        recording.add(f"{name} “{label}”")


def record_log(recording: Recording, when: str, stderr: str) -> None:
    """Only the level, since which module logs a line is Codex's own business."""
    for level, _module in _LOG_LINE.findall(printable(stderr)):
        recording.add(f"logged:{level} {when}")


def last_output(request: Request) -> str:
    """What the latest call to a tool returned, as Codex sent it. A picture stands as its type."""
    outputs = [item["output"] for item in request.input if "call_id" in item and "output" in item]
    parts = outputs[-1] if outputs else ""
    return "\n".join(part.get("text", part["type"]) for part in parts) if isinstance(parts, list) else str(parts)


def _json_documents(text: str) -> list[object]:
    """One document, or one a line. Nothing for any other text."""
    for parts in ([text], text.splitlines()):
        try:
            documents = [json.loads(part) for part in parts]
        except ValueError:
            continue
        if all(isinstance(document, dict | list) for document in documents):
            return documents
    return []
