"""Reading results: the commands and the site."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from tools import fake_results
from tools.bench.timing import MATRIX, Figure, bare_python, median, timed
from tools.browser import chromium

_SLOWEST = """([selector, texts]) => Math.max(...texts.map((text) => {
  const field = document.querySelector(selector), started = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input", {bubbles: true}));
  document.body.offsetHeight;
  return performance.now() - started;
}))"""
_LOG = "".join(f"ERROR worker {number}: failed to read the answer of request {number}\n" for number in range(500))
_SEARCHES = ["resume", "AGENTS.md sent twice", "unknown variant `thread/name/set`", "codex exec --full-auto", _LOG]
_TYPING = [
    ("filter of the matrix", "index.html", "#filters [name=q]", ["r", "resume", "", "mcp", ""]),
    ("search", "search/index.html", "#log", _SEARCHES),
    ("look-up of a need", "caniuse/index.html", "#lookup [name=q]", ["e", "thread", "flag:*", "codex exec --json"]),
]


def commands(_: Path) -> Iterator[Figure]:
    python = bare_python()
    for command in (
        ["show"],
        ["diff", "0.172.0", "0.177.3"],
        ["diff", "0.128.0", "0.177.3"],
        ["check", "--uses=flag:exec --json", "--probe=exec-completes-*"],
    ):
        yield Figure(" ".join(command)[:40], median([*MATRIX, *command]), "s", "starting Python", python)


def site(scratch: Path) -> Iterator[Figure]:
    runs = []
    for releases in (150, 1500):
        results = fake_results.store(fake_results.random_matrix(releases, 70), scratch / f"results-{releases}")
        runs.append(timed([*MATRIX, "site", "--results", results, "--out", scratch / f"site-{releases}"]))
    yield Figure("render 150 releases by 70 probes", runs[0].seconds, "s")
    yield Figure("render 1,500 by 70", runs[1].seconds, "s", "150", runs[0].seconds)
    yield Figure("its memory", runs[1].megabytes, "MB", "150", runs[0].megabytes)

    out = scratch / "site"
    yield Figure("render the published results", timed([*MATRIX, "site", "--out", out]).seconds, "s")
    assets = set(re.findall(r'"((?:static|data)/[^"]+)"', (out / "index.html").read_text()))
    yield Figure(
        "home page and assets, gzipped",
        sum(len(gzip.compress((out / name).read_bytes())) for name in ("index.html", *assets)) / 1000,
        "kB",
    )
    with chromium() as browser:
        page = browser.new_page()
        for name, path, field, texts in _TYPING:
            page.goto((out / path).as_uri())
            yield Figure(f"slowest {name}, with layout", page.evaluate(_SLOWEST, [field, texts]), "ms")
