"""Facts from the terminal's screen: the fixed words and marks that a tool would wait for."""

import re
from collections import Counter

from matrix.harness.recording.facts import MADE_UP, Recording, sentence

_BORDER = re.compile(r"[\u2500-\u257f]")
_DOTS = re.compile(r"[\u2800-\u28ff]")
_BETWEEN_LABELS = re.compile(r" {2,}| [·•|] |(?<=[a-z][.?!]) (?=[A-Z])")
_LEADING_MARK = re.compile(r"^\s*([^\w\s/(\[<?'\"`]) ")
_MODEL = re.compile(r"\b(?:gpt[- ]\d[\w.-]*|codex-mini[\w-]*|o\d(?:-mini)?\b)", re.IGNORECASE)
# A tip is drawn at random, and runs to the next empty line.
_TIP = re.compile(r"^\W*Tip:.*(?:\n.*\S.*)*", re.MULTILINE)
_WRAPPED = re.compile(r"(\S(?: ?\S){55,}[a-z,]) *\n +(?=[a-z])")
_FLEETING = re.compile(rf"{MADE_UP}|\bago\b|^(?:just )?now$|Worked for")
_OPTION_NUMBER = re.compile(r"^\d\. ")
_COMPOSER = re.compile(r"^([›▌»] ?)(?! ?\d\. )(.*)", re.MULTILINE)  # noqa: RUF001
_CONTROLS = {
    "the mode {}": r"\x1b\[\?(\d+)h",
    "the command OSC {}": r"\x1b\](\d+);",
    "the keyboard protocol {}": r"\x1b\[>(\d+)u",
    "the question CSI {}": r"\x1b\[(6n|\?u|>?0?c|>0?q|\d+t)",
}
_LONGEST_LABEL = 120


def labels(screen: str) -> Counter[str]:
    """Its short phrases, without numbers, model names or words of ours; and the marks that its lines start with."""
    found: Counter[str] = Counter(["(braille dots)"] if _DOTS.search(screen) else [])
    plain = _BORDER.sub(" ", _DOTS.sub(" ", _TIP.sub("", screen)))
    for line in _WRAPPED.sub(r"\1 ", plain).splitlines():
        if mark := _LEADING_MARK.match(line):
            found[f"(the mark {mark[1]})"] += 1
        for part in _BETWEEN_LABELS.split(_LEADING_MARK.sub("", line).strip()):
            if len(part) <= _LONGEST_LABEL and re.search("[A-Za-z]{2}", part) and not _FLEETING.search(part):
                words = _OPTION_NUMBER.sub("", part)  # people press that number, so it stays
                found[part.removesuffix(words) + sentence(_MODEL.sub("MODEL", words))] += 1
    return found


def record_screen(recording: Recording, place: str, screen: str, *, earlier: str = "") -> None:
    """What has come onto the screen since it showed `earlier`."""
    recording.add(f"screen:({place})")
    before = labels(earlier)
    for label in labels(screen) - before:
        if not (label in before and label.startswith("(")):  # a mark can scroll away as another comes
            recording.add(f"screen:({place}) {label}")


def hint(screen: str) -> str:
    """What the empty composer shows."""
    return " ".join(_DOTS.sub(" ", next(reversed(_COMPOSER.findall(screen)), ("", ""))[1]).split())


def without_hint(screen: str) -> str:
    """An option of a dialog has the composer's mark too, and stays."""
    return _COMPOSER.sub(r"\1 ", screen)


def footer(screen: str) -> set[str]:
    """The labels below the composer."""
    composers = list(_COMPOSER.finditer(screen))
    return set(labels(screen[composers[-1].end() :] if composers else screen))


def record_controls(recording: Recording, output: str) -> None:
    """The modes that it turns on, and its questions. An emulator that lacks one can leave it waiting."""
    for name, pattern in _CONTROLS.items():
        for found in re.findall(pattern, output):
            recording.add(f"control:{name.format(found)}")
