import sys
import tempfile
from pathlib import Path

from matrix.runs.engine.environment import environment
from matrix.runs.engine.jobs import cores
from tools.bench import impact, probing, reading, recording, registry, release, size

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(release.release, probing.scenario, probing.overhead, probing.surface, release.sweep, probing.bisect),
        *(probing.catalogue, probing.terminal, recording.recording, probing.project),
        *(registry.fetch, registry.planning, reading.commands, impact.impact, reading.site, size.size),
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from {', '.join(BENCHMARKS)}.")
print(f"{cores()} cores, {environment()}")
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory(prefix="codex-matrix-bench-") as scratch:
        for figure in BENCHMARKS[name](Path(scratch)):
            print(figure, flush=True)
