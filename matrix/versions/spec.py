"""What people type or paste after `--version`: our own forms, and npm's ranges, which node-semver answers."""

import bisect
import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from matrix.errors import UsageError
from matrix.text import shorten
from matrix.versions.name import Version

Tags = Mapping[str, Version]

MAX_LENGTH = 50_000
_MAX_RANGE_LENGTH = 256
_DECORATION = re.compile(
    r"(?:@openai/)?codex(?:-cli)?[@ ]|\b(?:rust-)?v(?=\d)|-(?:linux|darwin|win32)-(?:x64|arm64)\b", re.IGNORECASE
)
_LIST = re.compile(r"[\w.-]+(?: ?, ?[\w.-]+)+")
_TAG = re.compile(r"(?<![\w.+-])[a-z][a-z-]+(?![\w.])", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.-])(\d{1,16})(?:\.(\d{1,16}))?(?:\.(\d{1,16})(-[\w.-]+)?)?", re.ASCII)
_ONE_RELEASE = re.compile(r"=? ?([a-z][a-z-]+|\d+(?:\.\d+){0,2}|\d+\.\d+\.\d+-[\w.-]+)", re.IGNORECASE)
_EXCLUSION = re.compile(r"!= ?(\S+)")
_EXAMPLES = "Give a version (0.158.0 or 0.158), latest, all, or a range (0.150..0.160 or '>=0.150,<0.160')."


@dataclass(frozen=True)
class Spec:
    """One version or range, as typed in `text` and as the npm range `npm`, in which tags may stand for versions.

    `form` says what sets it apart from npm: `single` is the newest match alone, `all` takes prereleases too, and so
    does `between` if one of its ends is one. An `alternative` stood beside `||`, and need not match anything itself.
    """

    text: str
    npm: str
    form: Literal["npm", "single", "between", "all"] = "npm"
    alternative: bool = False

    @staticmethod
    def parse(typed: str) -> list["Spec"]:
        """One spec for each member of a list, or each alternative of a range."""
        if len(typed) > MAX_LENGTH:
            raise UsageError(f"A version or a list of them may have at most {MAX_LENGTH:,} characters. {_EXAMPLES}")
        plain = _DECORATION.sub("", " ".join(typed.split()).strip("'\"`")).strip()
        parts = plain.split("," if _LIST.fullmatch(plain) else "||")
        specs = [_parse_one(part.strip(), alternative="||" in plain) for part in parts]
        if not plain or not all(spec._is_valid() for spec in specs):
            raise UsageError(f"Cannot read {shorten(typed, 80)!r} as a version. {_EXAMPLES}")
        return specs

    @property
    def exact(self) -> Version | None:
        """The release that this names without help from a list of releases."""
        try:
            return Version.parse(self.npm) if self.form == "single" else None
        except ValueError:
            return None

    def matches(self, known: Sequence[Version], tags: Tags) -> list[Version]:
        """The chosen releases among `known`, which is sorted."""
        if self.form == "all":
            return list(known)
        spec = self.with_tags(tags)
        if exact := spec.exact:
            return [exact] if exact in known else []
        prereleases = self.form == "between" and not all(version.stable for version in spec.mentioned())
        found = in_npm_range(known, _EXCLUSION.sub("", spec.npm), prereleases=prereleases)
        for excluded in _EXCLUSION.findall(spec.npm):
            found = sorted(set(found) - set(in_npm_range(found, excluded)))
        return found[-1:] if self.form == "single" else found

    def with_tags(self, tags: Tags) -> "Spec":
        """The same, with each tag replaced by its release."""

        def release(tag: re.Match[str]) -> str:
            if tag[0].lower() not in tags:
                raise UsageError(f"There is no release tagged {tag[0]!r}. {_EXAMPLES}")
            return tags[tag[0].lower()].name

        return dataclasses.replace(self, npm=_TAG.sub(release, self.npm))

    def mentioned(self) -> list[Version]:
        """The versions that it names, in order, with zeros for the numbers that it leaves out."""
        numbers = _NUMBER.findall(self.npm)
        return [Version.parse(f"{major}.{minor or 0}.{patch or 0}{tag}") for major, minor, patch, tag in numbers]

    def _is_valid(self) -> bool:
        if len(self.npm) > _MAX_RANGE_LENGTH:
            return False
        try:
            self.mentioned()
            if not (self.exact or self.form == "all" or _TAG.fullmatch(self.npm)):
                in_npm_range([], _TAG.sub("0.0.0", self.npm).replace("!=", "="))
        except ValueError:
            return False
        return True


def select(
    typed: Iterable[str], known: Iterable[Version], tags: Tags | None = None, *, among: str = "the registry"
) -> list[Version]:
    """Every release that any of `typed` names, oldest first. Each must name at least one."""
    ordered = sorted(known)
    # The last of each sort is the newest.
    all_tags = {"latest" if version.stable else "alpha": version for version in ordered} | dict(tags or {})
    chosen: set[Version] = set()
    for text in typed:
        matches = {spec: spec.matches(ordered, all_tags) for spec in Spec.parse(text)}
        for spec, found in matches.items():
            if not found and not (spec.alternative and any(matches.values())):
                hint = _hint(spec.with_tags(all_tags), ordered)
                raise UsageError(f"No release in {among} matches {spec.text!r}.{hint}")
            chosen.update(found)
    return sorted(chosen)


def _parse_one(text: str, *, alternative: bool) -> Spec:
    if text.lower() == "all":
        return Spec(text, "*", "all", alternative)
    ends = re.split(r" ?\.\.\.? ?", text)
    if len(ends) == 2 and any(ends):
        bounds = [sign + end for sign, end in zip((">=", "<="), ends, strict=True) if end]
        return Spec(text, " ".join(bounds), "between", alternative)
    # What Python's requirements spell differently.
    npm = text.replace(",", " ").replace("==", "=").replace("~=", "~")
    if release := _ONE_RELEASE.fullmatch(npm):
        # To npm, `0.158` among alternatives is all of 0.158.x.
        partial = re.fullmatch(r"\d+(\.\d+)?", release[1])
        return Spec(text, release[1], "npm" if partial and alternative else "single", alternative)
    return Spec(text, npm, "npm", alternative)


def in_npm_range(versions: Iterable[Version], npm: str, *, prereleases: bool = False) -> list[Version]:
    """The versions that satisfy a range. Raises ValueError unless `npm` is one."""
    import nodesemver  # slow to import, and most commands name releases outright

    comparators = nodesemver.make_range(" ".join(npm.split()), loose=False)
    return [version for version in versions if comparators.test(version.name, include_prerelease=prereleases)]


def _hint(spec: Spec, known: Sequence[Version]) -> str:
    mentioned = spec.mentioned()
    if not mentioned or not known:
        return ""
    wanted = mentioned[0]
    if spec.form == "between" and wanted > mentioned[-1]:
        return " Put the older version first."
    candidates = [version for version in known if version.stable or not wanted.stable]
    place = bisect.bisect(candidates, wanted)
    return f" Nearest: {', '.join(map(str, candidates[max(place - 2, 0) : place + 2]))}."
