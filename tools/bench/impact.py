"""Reading a large project."""

from collections.abc import Iterator
from pathlib import Path

from tools.bench.timing import MATRIX, Figure, bare_python, median, peak_megabytes, timed

_LINES_A_FILE = 400
_CALLERS = {
    ".ts": 'export const run = () => spawn("codex", ["exec", "--json", "--full-auto", prompt]);\n',
    ".py": 'def run(): return subprocess.run(["codex", "exec", "--json", "--full-auto", prompt])\n',
}
_ORDINARY = {
    ".ts": """export function step{n}(item: Item): Result {{
  const label = `step {n} of ${{item.name}}`;
  return {{ type: "message", label, text: item.text.trim(), tags: ["one", "two"] }};
}}
""",
    ".py": """def step{n}(item):
    label = f"step {n} of {{item.name}}"
    return {{"type": "message", "label": label, "text": item.text.strip(), "tags": ["one", "two"]}}

""",
}


def impact(scratch: Path) -> Iterator[Figure]:
    """One file in five starts Codex, and so is parsed. In the last project, every file does."""
    small, large, dense = (
        [*MATRIX, "impact", _project(scratch / f"{lines}-{every}", lines, every), "--from=0.146.1", "--to=0.147.0"]
        for lines, every in ((100_000, 5), (1_000_000, 5), (100_000, 1))
    )
    seconds = median(small, 3)
    yield Figure("impact on 100,000 lines", seconds, "s", "starting Python", bare_python())
    yield Figure("on 1,000,000 lines", timed(large).seconds, "s", "100,000", seconds)
    yield Figure("its memory", peak_megabytes(large), "MB")
    yield Figure("on 100,000 lines that all have to be parsed", timed(dense).seconds, "s", "one file in five", seconds)


def _project(folder: Path, lines: int, every: int) -> Path:
    folder.mkdir()
    for number in range(lines // _LINES_A_FILE):
        suffix = list(_CALLERS)[number % 2]
        body = "".join(_ORDINARY[suffix].format(n=n) for n in range(_LINES_A_FILE // 4))
        (folder / f"part{number}{suffix}").write_text(_CALLERS[suffix] * (number % every == 0) + body)
    return folder
