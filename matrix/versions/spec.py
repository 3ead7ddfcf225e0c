"""What people type or paste after `--version`."""

import bisect
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matrix.errors import UsageError
from matrix.versions.name import Version

_DECORATION = re.compile(
    r"(?:@openai/)?codex(?:-cli)?(?:@|\s+)|\b(?:rust-)?v(?=\d)|-(?:linux|darwin|win32)-(?:x64|arm64)\b",
    re.IGNORECASE,
)
_TERM = re.compile(r"(>=|<=|==|!=|>|<|=|\^|~=?)?\s*([\w.*-]+)[\s,]*")
_PARTIAL = re.compile(r"(\d{1,16}(?:\.\d{1,16})?)(?:\.[x*])*", re.ASCII)
_TAG = re.compile(r"[a-z][a-z-]*")
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_EXAMPLES = "Give a version (0.158.0 or 0.158), latest, all, or a range (0.150..0.160 or '>=0.150,<0.160')."


@dataclass(frozen=True)
class _Bound:
    comparison: str
    operand: str

    def admits(self, version: Version, tags: Mapping[str, Version]) -> bool:
        compare = _COMPARISONS[self.comparison]
        if partial := _PARTIAL.fullmatch(self.operand):
            # As in npm, `0.160` stands for all of 0.160.x.
            prefix = tuple(map(int, partial[1].split(".")))
            return compare(version.core[: len(prefix)], prefix)
        return compare(version, self.version(tags))

    def version(self, tags: Mapping[str, Version]) -> Version:
        if _TAG.fullmatch(self.operand):
            if self.operand not in tags:
                raise UsageError(f"There is no release tagged {self.operand!r}. {_EXAMPLES}")
            return tags[self.operand]
        if partial := _PARTIAL.fullmatch(self.operand):
            return Version.parse(".".join([*partial[1].split("."), "0", "0"][:3]))
        return Version.parse(self.operand)


@dataclass(frozen=True)
class Spec:
    """One version, or a range whose bounds must all hold. With no bounds it is every release."""

    text: str
    bounds: tuple[_Bound, ...]
    single: bool = False

    @staticmethod
    def parse(typed: str) -> list["Spec"]:
        """One spec for each alternative in `typed`."""
        plain = _DECORATION.sub("", typed.strip().strip("'\"`")).strip()
        listed = re.fullmatch(r"[\w.-]+(?:\s*,\s*[\w.-]+)+", plain)
        try:
            return [_parse_one(part.strip()) for part in plain.split("," if listed else "||")]
        except ValueError:
            raise UsageError(f"Cannot read {typed!r} as a version. {_EXAMPLES}") from None

    @property
    def exact(self) -> Version | None:
        """The release that this names without help from a list of releases."""
        try:
            return Version.parse(self.bounds[0].operand) if self.single else None
        except ValueError:
            return None

    def matches(self, known: Sequence[Version], tags: Mapping[str, Version]) -> list[Version]:
        """The chosen releases among `known`, which is sorted."""
        wants_prereleases = not self.bounds or any(not bound.version(tags).stable for bound in self.bounds)
        found = [
            version
            for version in known
            if (version.stable or wants_prereleases) and all(bound.admits(version, tags) for bound in self.bounds)
        ]
        return found[-1:] if self.single else found


def _parse_one(text: str) -> Spec:
    if text.lower() in ("all", "*"):
        return Spec(text, ())
    if len(ends := re.split(r"\s*\.\.\.?\s*|\s+-\s+", text)) == 2 and any(ends):
        return Spec(text, tuple(_bound(sign, end) for sign, end in zip((">=", "<="), ends, strict=True) if end))
    terms = _TERM.findall(text)
    if not terms or _TERM.sub("", text) or (len(terms) > 1 and not all(sign for sign, _ in terms)):
        raise ValueError(text)
    bounds = []
    for sign, operand in terms:
        if sign in ("^", "~", "~="):
            kept = 1 if sign == "^" and not operand.startswith("0.") else 2
            bounds += [_bound(">=", operand), _bound("=", ".".join(operand.split(".")[:kept]))]
        else:
            bounds.append(_bound("=" if sign in ("", "==") else sign, operand))
    single = len(bounds) == 1 and bounds[0].comparison == "=" and not text.endswith((".x", ".*"))
    return Spec(text, tuple(bounds), single)


def _bound(comparison: str, operand: str) -> _Bound:
    if _TAG.fullmatch(operand.lower()):
        return _Bound(comparison, operand.lower())
    if not _PARTIAL.fullmatch(operand):
        Version.parse(operand)
    return _Bound(comparison, operand)


def select(
    typed: Iterable[str],
    known: Iterable[Version],
    tags: Mapping[str, Version] | None = None,
    *,
    among: str = "the registry",
) -> list[Version]:
    """Every release that any of `typed` names, oldest first. Each must name at least one."""
    ordered = sorted(known)
    stable = [version for version in ordered if version.stable]
    all_tags = {**({"latest": stable[-1]} if stable else {}), **(tags or {})}
    chosen: set[Version] = set()
    for spec in (spec for text in typed for spec in Spec.parse(text)):
        found = spec.matches(ordered, all_tags)
        if not found:
            raise UsageError(f"No release in {among} matches {spec.text!r}.{_hint(spec, ordered, all_tags)}")
        chosen.update(found)
    return sorted(chosen)


def _hint(spec: Spec, known: Sequence[Version], tags: Mapping[str, Version]) -> str:
    if not spec.bounds or not known:
        return ""
    first, last = spec.bounds[0], spec.bounds[-1]
    wanted = first.version(tags)
    if first.comparison == ">=" and last.comparison == "<=" and wanted > last.version(tags):
        return " Put the older version first."
    candidates = [version for version in known if version.stable or not wanted.stable]
    place = bisect.bisect(candidates, wanted)
    return f" Nearest: {', '.join(map(str, candidates[max(place - 2, 0) : place + 2]))}."
