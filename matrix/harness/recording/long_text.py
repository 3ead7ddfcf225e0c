"""A long text of which it can be told how much reached the model."""

import re
from dataclasses import dataclass

from matrix.harness.fakes.request import Request

STAYS_BEHIND = "stays behind"
_WORD_BYTES = 20


@dataclass(frozen=True)
class LongText:
    """Numbered words, each of which starts with the `tag`."""

    tag: str
    kilobytes: int

    def __str__(self) -> str:
        digits = _WORD_BYTES - len(self.tag) - 1
        return "".join(f"{self.tag}{number:0{digits}} " for number in range(self._words))

    def fate(self, request: Request) -> str:
        """To one digit, so that a few words around it, or a longer path, make no change."""
        arrived = len(set(re.findall(rf"\b{self.tag}\d+", request.text)))
        if arrived in (0, self._words):
            return "reaches the model whole" if arrived else STAYS_BEHIND
        return f"reaches the model cut to about {float(f'{arrived * _WORD_BYTES / 1000:.1g}'):g} kB"

    @property
    def _words(self) -> int:
        return self.kilobytes * 1000 // _WORD_BYTES
