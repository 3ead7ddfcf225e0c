"""Tell a name that a release lacks from one that a probe misspelt."""

import contextlib
import re
from collections.abc import Collection
from functools import cached_property

from msgspec.structs import replace

from matrix import paths
from matrix.errors import FaultError, did_you_mean
from matrix.facts.names import kind_of
from matrix.harness.tasks import Outcome, ProbeResult
from matrix.results.folder import ResultsFolder
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version


class KnownNames:
    """Every item that some release is recorded to have had.

    The packaged results always count, so that a new results folder knows the older releases' names at once.
    """

    def __init__(self) -> None:
        self._added: list[Surfaces] = []

    def add(self, surfaces: Surfaces) -> None:
        self._added.append(surfaces)

    def as_they_stand(self) -> "KnownNames":
        """A copy that can be read while another thread records."""
        copy = KnownNames()
        copy._packaged = self._packaged
        copy._added = [Surfaces(dict(surfaces.readings), dict(surfaces.items)) for surfaces in self._added]
        return copy

    def taken_before(self, version: Version, kinds: Collection[str]) -> tuple[str, ...]:
        """The items of these kinds that could be sent to an older release, and their values as `ITEM=VALUE`."""
        found = set()
        for surfaces in self._sources if kinds else ():
            for item in (item for item in surfaces.items if kind_of(item) in kinds and " result" not in item):
                for span in surfaces.items[item]:
                    if span.facts.usable and span.facts.flow != "received" and surfaces.first_of(span) < version:
                        found |= {item, *(f"{item}={value}" for value in span.facts.values)}
        return tuple(sorted(found))

    def spellings(self) -> tuple[str, ...]:
        """What readers try on a release, to tell a hidden flag or key from a removed one."""
        return tuple(sorted({name for surfaces in self._sources for name in surfaces.spellings()}))

    def checked(self, outcome: Outcome, probe: ProbeInfo) -> Outcome:
        """The outcome, or an `error` if its probe required something that no recorded release has."""
        result = outcome.result
        if not (isinstance(result, ProbeResult) and result.lacks) or probe.kind == "proposal" or result.trace.gates:
            return outcome
        is_known = any(name in surfaces.items for surfaces in self._sources for name in _forms(result.lacks))
        if is_known or self._predate(probe):
            return outcome
        kind = kind_of(result.lacks)
        alike = (item for surfaces in self._sources for item in surfaces.of_kind(kind))
        hint = did_you_mean(result.lacks, dict.fromkeys(alike), cutoff=0.8)
        if kind == "config" and not hint:  # only newer releases list their keys, and not the deeper ones
            return outcome
        message = f"the probe requires {result.lacks!r}, which no recorded release has.{hint}"
        return replace(outcome, result=replace(result, status=Status.ERROR, message=message, is_probes_fault=True))

    def _predate(self, probe: ProbeInfo) -> bool:
        """Whether the probe is about a release newer than any that is recorded."""
        newest = max((version for surfaces in self._sources for version in surfaces.readings), default=None)
        return not newest or any(Version.parse(name) > newest for name in (probe.fails_on, probe.passes_on) if name)

    @property
    def _sources(self) -> list[Surfaces]:
        return [self._packaged, *self._added]

    @cached_property
    def _packaged(self) -> Surfaces:
        with contextlib.suppress(FaultError):  # the results in use may be others, which must not suffer for these
            return ResultsFolder(paths.DATA).surfaces()
        return Surfaces()


def _forms(item: str) -> list[str]:
    """The entries of a table such as `mcp_servers` are recorded under the name `NAME`."""
    return [item, re.sub(r"^(config:\w+)\.[\w-]+(?=\.)", r"\1.NAME", item)]
