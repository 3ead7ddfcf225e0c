"""The process that Codex starts as an MCP server. It relays stdio to the worker, which answers.

It is copied into the cell. Its connection lasts exactly as long as it does.
"""

import os
import select
import socket
import sys


def connect(role: bytes) -> socket.socket:
    connection = socket.socket()
    connection.connect(("127.0.0.1", int(sys.argv[1])))
    connection.sendall(role + b"\n")
    return connection


def main() -> None:
    stubborn = sys.argv[2:] == ["stubborn"]
    if stubborn:
        with connect(b"child") as child:
            if os.fork() == 0:
                os.closerange(0, 3)
                child.recv(1)
                return
    worker = connect(b"server")
    sources = [0, worker.fileno()]
    while True:
        ready, _, _ = select.select(sources, [], [])
        if 0 in ready:
            if data := os.read(0, 1 << 16):
                worker.sendall(data)
            elif stubborn:
                sources.remove(0)
            else:
                return
        if worker.fileno() in ready:
            if not (data := worker.recv(1 << 16)):
                return
            sys.stdout.buffer.write(data)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
