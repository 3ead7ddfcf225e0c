"""Between the bytes of a stored file and its record, in any schema so far."""

import codecs
import contextlib
import functools
from collections.abc import Collection, Hashable, Iterable, Iterator
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar, cast, get_args, get_type_hints

import msgspec

from matrix.errors import FaultError
from matrix.facts.kinds import KINDS
from matrix.facts.names import kind_of
from matrix.results.items import Reading, SurfaceFile
from matrix.results.migrations import EARLIER_TYPES, schema_1
from matrix.results.model import (
    PROBE_KINDS,
    Cell,
    ProbeInfo,
    ReleaseResults,
)
from matrix.versions import Version

T = TypeVar("T")

MAX_FILE_BYTES = 200_000_000


class _Header(msgspec.Struct):
    schema: int


class _RawCells(msgspec.Struct):
    cells: dict[str, msgspec.Raw] = {}


class _CellWithoutEvidence(Cell, frozen=True, kw_only=True, gc=False):
    """No file has these keys, so the decoder passes over the bulky parts. All such cells share their empty values."""

    observed: Any = msgspec.field(default=MappingProxyType({}), name="observed, unread")
    evidence: Any = msgspec.field(default=(), name="evidence, unread")
    tried: Any = msgspec.field(default=(), name="tried, unread")
    disputed: Any = msgspec.field(default=(), name="disputed, unread")


class Wanted(NamedTuple):
    """Which of a file's cells to decode: those under `keys`, or all."""

    keys: Collection[str] | None = None
    evidence: bool = True


def decode(content: bytes, record_type: type[T], name: object, *, strict: bool = False) -> T:
    """The record, migrated if need be. What is damaged, or of a newer schema, is refused by `name`.

    Unknown keys and kinds are ignored, unless `strict`: whoever writes the record back would lose them.
    """
    content = content.removeprefix(codecs.BOM_UTF8)
    with _refusing(name):
        schema = msgspec.json.decode(content, type=_Header).schema
        if schema > (newest := _newest_schema(cast(Hashable, record_type))):
            raise FaultError(
                f"{name} has schema {schema}, and this codex-matrix reads up to {newest}. Upgrade codex-matrix."
            )
        stored_type = EARLIER_TYPES.get((record_type, schema), record_type)
        stored: Any = msgspec.json.decode(content, type=stored_type)
        unknown = next(_unknown_parts(msgspec.json.decode(content), stored), None) if strict else None
    if unknown:
        raise FaultError(
            f"{name} has {unknown}, which this codex-matrix does not know and would lose. "
            "It was left untouched. Upgrade codex-matrix."
        )
    record: T = stored if stored_type is record_type else stored.migrated()
    return record


@functools.cache
def _newest_schema(record_type: Any) -> int:
    """Each file has the schema in which its own format last changed."""
    return int(max(get_args(get_type_hints(record_type)["schema"])))


def decode_head(start: bytes, name: object) -> ReleaseResults | None:
    """A release without its cells, from the start of its file. None unless the cells come last, as we write them."""
    head, key, _ = start.partition(b'"cells":')
    with contextlib.suppress(FaultError):
        return decode(head + key + b"{}}" if key else start, ReleaseResults, name)
    return None


def decode_cells(content: bytes, wanted: Wanted, name: object) -> dict[str, Cell]:
    """Cells read the same in every schema so far, apart from when they were measured."""
    cell = msgspec.json.Decoder(Cell if wanted.evidence else _CellWithoutEvidence)
    with _refusing(name):
        raw = msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=_RawCells).cells
        return {key: cell.decode(raw[key]) for key in (raw if wanted.keys is None else wanted.keys) if key in raw}


def check_versions(names: Iterable[str], file: object) -> None:
    with _refusing(file):
        for name in names:
            Version.parse(name)


@contextlib.contextmanager
def _refusing(name: object) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise damaged(name, "it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise damaged(name, error) from None


def damaged(name: object, why: object) -> FaultError:
    return FaultError(
        f"{name} is damaged: {why}. "
        "It was left untouched. Restore it from version control, or move it away to measure it again."
    )


def encode(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def encode_surface(document: dict[str, Any]) -> bytes:
    """A surface file with one line for each release and each item, so that its diffs stay readable."""

    def lines(table: dict[str, Any]) -> bytes:
        return b",\n".join(b"  %b: %b" % tuple(map(msgspec.json.encode, row)) for row in table.items())

    layout = b'{\n "schema": %d,\n "releases": {\n%b\n },\n "items": {\n%b\n }\n}\n'
    return layout % (document["schema"], lines(document["releases"]), lines(document["items"]))


def _unknown_parts(raw: Any, decoded: Any) -> Iterator[str]:
    """Describe whatever the plain JSON holds that its decoded form has no place for."""
    if isinstance(decoded, msgspec.Struct):
        yield from (f"the kind {kind!r}" for kind in _unknown_kinds(decoded))
        fields = decoded.__struct_fields__
        if isinstance(raw, list):
            if len(raw) > len(fields):
                yield "a span with more parts"
            raw = dict(zip(fields, raw, strict=False))
        for key, value in raw.items():
            if key not in fields:
                yield f"the key {key!r}"
            elif isinstance(value, dict | list):
                yield from _unknown_parts(value, getattr(decoded, key))
    elif isinstance(decoded, dict):
        for key, value in decoded.items():
            yield from _unknown_parts(raw[key], value)
    elif isinstance(decoded, list):
        for raw_value, value in zip(raw, decoded, strict=True):
            if not isinstance(value, str):  # most lists are lines of evidence
                yield from _unknown_parts(raw_value, value)


def _unknown_kinds(record: msgspec.Struct) -> list[str]:
    match record:
        case ProbeInfo() if record.kind not in PROBE_KINDS:
            return [record.kind]
        case Reading():
            return [kind for kind in record.kinds if kind not in KINDS and not kind.startswith("@")]
        case SurfaceFile() | schema_1.SurfaceFile():
            return sorted(set(map(kind_of, record.items)).difference(KINDS))
    return []
