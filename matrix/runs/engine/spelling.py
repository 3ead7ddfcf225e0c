"""Tell a name that a release lacks from one that a probe misspelt."""

import functools
import re

from msgspec.structs import replace

from matrix import paths
from matrix.errors import did_you_mean
from matrix.facts.names import kind_of
from matrix.harness.tasks import Outcome, ProbeResult
from matrix.results.folder import ResultsFolder
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version


def checked_for_spelling(outcome: Outcome, probe: ProbeInfo) -> Outcome:
    """The outcome, or an `error` if its probe required something that no recorded release has."""
    result = outcome.result
    if not (isinstance(result, ProbeResult) and result.lacks) or probe.kind == "proposal":
        return outcome
    recorded, kind = _recorded(), kind_of(result.lacks)
    if not recorded.items.keys().isdisjoint(_spellings(result.lacks)) or _is_about_a_newer_release(probe, recorded):
        return outcome
    hint = did_you_mean(result.lacks, (item for item in recorded.items if kind_of(item) == kind), cutoff=0.8)
    if kind == "config" and not hint:  # only newer releases list their keys, and not the deeper ones
        return outcome
    message = f"the probe requires {result.lacks!r}, which no recorded release has.{hint}"
    return replace(outcome, result=replace(result, status=Status.ERROR, message=message))


def _spellings(item: str) -> list[str]:
    """The entries of a table such as `mcp_servers` are recorded under the name `NAME`."""
    return [item, re.sub(r"^(config:\w+)\.[\w-]+(?=\.)", r"\1.NAME", item)]


def _is_about_a_newer_release(probe: ProbeInfo, recorded: Surfaces) -> bool:
    declared = [Version.parse(name) for name in (probe.fails_on, probe.passes_on) if name]
    return not recorded.readings or any(version > max(recorded.readings) for version in declared)


@functools.cache
def _recorded() -> Surfaces:
    return ResultsFolder(paths.DATA).surfaces()
