"""Undo a request's Content-Encoding."""

import io
import zlib

from matrix.sandbox.cell import CellError

_GZIP_OR_ZLIB_HEADER = zlib.MAX_WBITS | 32


def decompress(body: bytes, content_encoding: str, most: int) -> bytes:
    """The plain body, cut off after `most` bytes so that a small request cannot fill the memory."""
    for encoding in reversed(content_encoding.lower().replace(",", " ").split()):
        if encoding == "zstd":
            import zstandard  # few cells need it, and every worker would pay for the import

            body = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(body), read_across_frames=True).read(most)
        elif encoding in ("gzip", "deflate"):
            body = zlib.decompressobj(_GZIP_OR_ZLIB_HEADER).decompress(body, most)
        elif encoding != "identity":
            raise CellError(f"the fake server cannot read a request with Content-Encoding: {encoding}")
    return body
