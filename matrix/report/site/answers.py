"""The JSON under `api/v1/` that is derived from the results. These structs only ever gain keys."""

from msgspec import Struct

from matrix.analysis.history import Turn
from matrix.report.formats.answers import JsonAnswer, Row
from matrix.results.items import Facts
from matrix.results.model import Environment


class SiteAnswer(JsonAnswer, frozen=True, kw_only=True):
    """`newest` is the newest measured release, and `measured` the day on which any result last changed."""

    measured: str | None
    newest: str | None


class TestedWorkaround(Struct, frozen=True):
    text: str
    tested_on: str


class VerdictChange(Struct, frozen=True):
    turn: Turn
    before: str
    after: str
    exact: bool
    compare: str


class ProbeHistory(Struct, frozen=True, kw_only=True):
    """One probe on every release. `ranges` has an npm range for each verdict."""

    probe: str
    area: str
    kind: str
    setup: str
    upstream: list[str]
    behaviour: str
    symptoms: list[str]
    workaround: TestedWorkaround | None
    ranges: dict[str, str | None]
    changes: list[VerdictChange]
    statuses: dict[str, str]
    stale: list[str]


class ProbeFile(ProbeHistory, frozen=True, kw_only=True):
    """`probes/ID.json`."""

    schema: int = 1
    measured: str | None
    newest: str | None


class KnownRelease(Struct, frozen=True):
    version: str
    date: str | None
    unavailable: str | None
    start_failure: str | None


class MatrixFile(SiteAnswer, frozen=True):
    """`matrix.json`."""

    releases: list[KnownRelease]
    probes: list[ProbeHistory]


class VersionFile(JsonAnswer, frozen=True):
    """`versions/VERSION.json`."""

    version: str
    date: str | None
    unavailable: str | None
    start_failure: str | None
    measured: str | None
    environment: Environment | None
    results: list[Row]


class ItemRange(Facts, frozen=True, kw_only=True):
    """Releases on which an item has the same facts. `available` is null where that is unknown."""

    first: str
    last: str
    available: bool | None


class CaniuseFile(SiteAnswer, frozen=True):
    """`caniuse.json`."""

    items: dict[str, list[ItemRange]]
