"""Where each generation of the npm package keeps the native binary."""

import json
import platform
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from matrix.errors import FaultError

# Bytes. Anything smaller only starts the real thing.
SMALLEST_CODEX = 1_000_000


class Unavailable(FaultError):
    """The release has no build for this platform. The message says why."""


class NotServed(Unavailable):
    """Its build is listed and cannot be downloaded, which may change at any time."""


@dataclass(frozen=True)
class Platform:
    npm_cpu: str
    machine: str
    elf_machine: int

    @staticmethod
    def here() -> "Platform":
        machine = platform.machine().lower()
        if machine in ("x86_64", "amd64"):
            return X64
        if machine in ("aarch64", "arm64"):
            return ARM64
        raise FaultError(f"Codex has no Linux build for {machine}. Use an x86-64 or arm64 machine.")

    @property
    def name(self) -> str:
        return f"linux-{self.npm_cpu}"

    @property
    def triples(self) -> tuple[str, ...]:
        return (f"{self.machine}-unknown-linux-musl", f"{self.machine}-unknown-linux-gnu")

    def owns(self, path: PurePosixPath) -> bool:
        """Whether a file, named from the package's root, belongs to this platform's build."""
        match path.parts:
            case ("vendor", triple, *_):
                return triple in self.triples
            case ("bin", name):
                return name.endswith(self.triples)
        return False

    def can_run(self, program: Path) -> bool:
        """Whether it is a script, or a Linux program for this processor."""
        with program.open("rb") as file:
            head = file.read(20)
        return head.startswith(b"#!") or (head.startswith(b"\x7fELF") and head[18:] == bytes([self.elf_machine, 0]))

    def find_binary(self, package: Path) -> Path | None:
        for triple in self.triples:
            vendor = package / "vendor" / triple
            candidates = [vendor / "bin/codex", vendor / "codex/codex", package / f"bin/codex-{triple}"]
            for candidate in (*_declared_entrypoint(vendor), *candidates):
                if candidate.is_file() and candidate.resolve().is_relative_to(package.resolve()):
                    return candidate
        return None


X64 = Platform("x64", "x86_64", 62)
ARM64 = Platform("arm64", "aarch64", 183)


def _declared_entrypoint(vendor: Path) -> list[Path]:
    try:
        entrypoint = PurePosixPath(json.loads((vendor / "codex-package.json").read_bytes())["entrypoint"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [] if entrypoint.is_absolute() or ".." in entrypoint.parts else [vendor / entrypoint]
