"""Listing, planning and downloading."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from matrix import paths
from tools import fake_registry
from tools.bench.timing import MATRIX, Figure, median, timed


def fetch(scratch: Path) -> Iterator[Figure]:
    ours, npm = [], []
    for _ in range(3):
        ours.append(timed([*MATRIX, "fetch", "0.158.0"], {"CODEX_MATRIX_CACHE": str(scratch / "cold/ours")}).seconds)
        folders = ["--prefix", scratch / "cold/project", "--cache", scratch / "cold/npm"]
        npm.append(
            timed(["npm", "install", "--ignore-scripts", "--no-audit", *folders, "@openai/codex@0.158.0"]).seconds
        )
        shutil.rmtree(scratch / "cold")
    yield Figure("cold fetch of 0.158.0", statistics.median(ours), "s", "npm install", statistics.median(npm))


def planning(scratch: Path) -> Iterator[Figure]:
    listing = median([*MATRIX, "releases"], 3)
    results = shutil.copytree(paths.DATA, scratch / "results")
    idle = median([*MATRIX, "sweep", "--version=0.36..0.177.3", "--results", results], 3)
    yield Figure("sweep with nothing to do", idle, "s", "listing releases", listing)
    with fake_registry.serving() as registry:
        for number in range(10_000):
            suffix = f"-alpha.{number % 25}" if number % 25 else ""
            registry.publish(f"0.{number // 25}.0{suffix}", b"", description="x" * 1800)
        command = [*MATRIX, "plan", "--registry", registry.url, "--results", results]
        yield Figure("plan against 20 MB and 10,000 versions", median(command, 3), "s", "listing releases", listing)
