"""Refuse a dependency, direct or not, whose licence is the GPL or the AGPL, or is not stated. This project is MIT."""

import re
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement

_COPYLEFT = re.compile(r"(?<![A-Za-z])A?GPL|GNU (Affero )?General Public")


def dependencies(name: str) -> Iterator[Distribution]:
    """Everything that installing `name` brings on this machine."""
    waiting, seen = [Requirement(name)], set()
    for wanted in waiting:
        found = distribution(wanted.name)
        if found.name not in seen:
            seen.add(found.name)
            yield found
            waiting.extend(one for one in map(Requirement, found.requires or ()) if _applies(one, wanted.extras))


def _applies(requirement: Requirement, extras: set[str]) -> bool:
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras))


def objection(package: Distribution) -> str | None:
    metadata = package.metadata
    classifiers = [line for line in metadata.get_all("Classifier") or () if line.startswith("License")]
    # `License` can hold a licence's whole text, in which the LGPL speaks of the GPL.
    titles = [text.strip().partition("\n")[0] for text in metadata.get_all("License") or ()]
    stated = [*(metadata.get_all("License-Expression") or ()), *classifiers, *titles]
    if not any(stated):
        return f"{package.name} states no licence"
    return next((f"{package.name} is under {text}" for text in stated if _COPYLEFT.search(text)), None)


def main(name: str) -> str | None:
    return "\n".join(filter(None, map(objection, dependencies(name)))) or None


if __name__ == "__main__":
    sys.exit(main("codex-matrix"))
