"""Pictures to attach to a turn, and what became of them on their way to the model."""

import base64
import re
import struct
import zlib

from matrix.harness.fakes.request import Request

_DATA_URL = re.compile(r"data:image/(\w+);base64,([\w+/]{32})")


def png(width: int, height: int) -> bytes:
    """A black one, in eight bits of grey."""
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes((width + 1) * height)),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def attached(picture: bytes) -> dict[str, str]:
    """As a part of a turn's input in app-server."""
    return {"type": "image", "url": f"data:image/png;base64,{base64.b64encode(picture).decode()}"}


def pictures_in(request: Request) -> list[str]:
    """The size of each PNG, such as `2 by 1 pixels`, and the format of any other."""
    return [_size(start) if form == "png" else form.upper() for form, start in _DATA_URL.findall(request.text)]


def _size(start: str) -> str:
    width, height = struct.unpack(">II", base64.b64decode(start)[16:24])
    return f"{width} by {height} pixels"
