"""Mark what differs between the evidence on the two sides of a boundary."""

import difflib
import re
from collections.abc import Sequence

from matrix.results.model import Cell

# A piece of text, and whether the other side lacks it.
Piece = tuple[str, bool]
_WORD = re.compile(r"\w+|\W")
_LEAST_LIKENESS = 0.5


def marked_sides(before: Cell, after: Cell) -> tuple[list[list[Piece]], list[list[Piece]]]:
    """Each side's lines, and then its cause. In a line that only changed, just the words that differ are marked."""
    ours, theirs = ([*cell.evidence, *filter(None, [cell.message])] for cell in (before, after))
    if not before.evidence or not after.evidence:  # everything would be marked
        return [[(line, False)] for line in ours], [[(line, False)] for line in theirs]
    left: list[list[Piece]] = []
    right: list[list[Piece]] = []
    for what, start, end, their_start, their_end in _compare(ours, theirs).get_opcodes():
        old, new = ours[start:end], theirs[their_start:their_end]
        if what == "equal":
            left += [[(line, False)] for line in old]
            right += [[(line, False)] for line in new]
        else:
            left += [_against(line, new) for line in old]
            right += [_against(line, old) for line in new]
    return left, right


def _against(line: str, others: Sequence[str]) -> list[Piece]:
    words = _WORD.findall(line)
    comparisons = (_compare(words, _WORD.findall(other)) for other in others)
    closest = max(comparisons, key=lambda comparison: comparison.ratio(), default=None)
    if not closest or closest.ratio() < _LEAST_LIKENESS:
        return [(line, True)]
    return [
        ("".join(words[start:end]), what != "equal") for what, start, end, _, _ in closest.get_opcodes() if start < end
    ]


def _compare(ours: Sequence[str], theirs: Sequence[str]) -> "difflib.SequenceMatcher[str]":
    return difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
