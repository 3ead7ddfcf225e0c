"""Small helpers for showing text, ours and other people's."""

import re

from matrix.redaction import redacted

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Controls, direction overrides, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WORKFLOW_COMMAND = re.compile(r"##(?=\[)|(?<!\S):(?=:)")


def printable(text: str) -> str:
    """`text` without anything that a terminal or parser would act on. Lines and tabs stay."""
    return _UNPRINTABLE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n"))


def one_line(text: str, limit: int = 300) -> str:
    """Secrets go before it is cut short, since half of one would no longer be recognised."""
    return shorten(" ".join(redacted(printable(text)).split()), limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_middle(text: str, limit: int) -> str:
    """Shortened in the middle, because a long error ends with its cause."""
    end = limit // 2
    return text if len(text) <= limit else f"{text[: limit - end - 1]}…{text[-end:]}"


def for_log(text: str) -> str:
    """Printable, with no secret, and without anything that GitHub Actions would take for a workflow command."""
    return _WORKFLOW_COMMAND.sub(r"\g<0> ", redacted(printable(text)))


def last_line(text: str) -> str:
    return one_line(text.strip().rpartition("\n")[2])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.1f} s"
