"""The formats that earlier releases stored. They are only ever read, and each knows how to become the current one."""

from matrix.results.items import SurfaceFile
from matrix.results.migrations import schema_1, schema_2
from matrix.results.model import CatalogueFile, KnownReleases, ReleaseResults

# By the current type and a file's schema.
EARLIER_TYPES: dict[tuple[type, int], type] = {
    (ReleaseResults, 1): schema_1.ReleaseResults,
    (CatalogueFile, 1): schema_1.CatalogueFile,
    (KnownReleases, 1): schema_1.KnownReleases,
    (SurfaceFile, 1): schema_1.SurfaceFile,
    (SurfaceFile, 2): schema_2.SurfaceFile,
}
