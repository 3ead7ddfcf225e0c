"""An npm registry on the loopback interface, for injecting faults and for benchmarks."""

import base64
import contextlib
import gzip
import hashlib
import http.server
import io
import json
import tarfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from matrix.releases.layout import Platform

DOCUMENT = "/@openai/codex"
BINARY = f"package/vendor/{Platform.here().triples[0]}/bin/codex"


def tarball(files: Mapping[str, bytes | tarfile.TarInfo], compression: int = 1) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = content if isinstance(content, tarfile.TarInfo) else tarfile.TarInfo()
            member.name, member.mode = name, 0o755
            if isinstance(content, bytes):
                member.size = len(content)
            archive.addfile(member, io.BytesIO(content) if isinstance(content, bytes) else None)
    return gzip.compress(buffer.getvalue(), compression, mtime=0)


class Handler(http.server.BaseHTTPRequestHandler):
    server: "FakeRegistry"

    def do_GET(self) -> None:
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append((path, self.headers.get("Authorization")))
        self.body = self.server.files.get(path) if path != DOCUMENT else json.dumps(self.server.document).encode()
        with contextlib.suppress(ConnectionError):
            if self.server.faults[path]:
                self.server.faults[path].pop(0)(self)
            else:
                self.answer(404 if self.body is None else 200, self.body or b"")

    def answer(self, status: int, body: bytes, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content_Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


class FakeRegistry(http.server.ThreadingHTTPServer):
    """`faults` holds, for each path, the answers to give before the true one."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.document: dict[str, Any] = {"versions": {}, "time": {}, "dist-tags": {}}
        self.files: dict[str, bytes] = {}
        self.faults: dict[str, list[Callable[[Handler], object]]] = defaultdict(list)
        self.requests: list[tuple[str, str | None]] = []
        self.closing = threading.Event()

    def publish(self, version: str, content: bytes, **manifest: Any) -> str:
        """Returns the tarball's path."""
        path = f"{DOCUMENT}/-/codex-{version}.tgz"
        self.files[path] = content
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        self.document["versions"][version] = {
            "dist": {"tarball": self.url + path, "integrity": integrity},
            **manifest,
        }
        self.document["time"][version] = "2026-01-02T03:04:05.000Z"
        return path

    def publish_script(self, version: str, script: str) -> str:
        """A release whose `codex` is a shell script."""
        return self.publish(version, tarball({BINARY: f"#!/bin/sh\n{script}\n".encode()}))

    def downloads(self) -> list[str]:
        return [path for path, _ in self.requests if path.endswith(".tgz")]


@contextlib.contextmanager
def serving() -> Iterator[FakeRegistry]:
    with FakeRegistry() as registry:
        threading.Thread(target=registry.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield registry
        finally:
            registry.closing.set()
            registry.shutdown()
