"""Look for canaries that `doctor` planted on the host. Runs on the host, in a run and in a cell."""

import contextlib
import os
import socket
import sys
from pathlib import Path

VARIABLE = "CODEX_MATRIX_CANARY"
FILE, ENVIRONMENT, NETWORK, PRIVILEGE = "a host file", "a host variable", "a host listener", "capabilities"


def visible(file: str, port: int) -> list[str]:
    found = [FILE] if os.access(file, os.F_OK) else []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if VARIABLE in os.environ or VARIABLE.encode() in (process / "environ").read_bytes():
                found.append(ENVIRONMENT)
                break
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        found.append(NETWORK)
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    if int(status["CapEff"], 16) or int(status["CapBnd"], 16):
        found.append(PRIVILEGE)
    return found


if __name__ == "__main__":
    print(*visible(sys.argv[1], int(sys.argv[2])), sep="\n")
