"""Lay out a run's inputs: the plan, and copies of the probes and of a script's files."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from matrix.catalogue import Probe
from matrix.catalogue.load import files_under
from matrix.errors import UsageError
from matrix.harness.tasks import PLAN_FILE, MountedBuild, Plan, PlannedCell
from matrix.runs.jobs import Job, Options
from matrix.sandbox import bwrap
from matrix.sandbox import run as sandbox
from matrix.text import size

STAGE_LIMIT = 200_000_000
SCRIPT_FILES = sandbox.STAGE / "files"


def stage(jobs: Sequence[Job], options: Options, staged: Path) -> tuple[Plan, dict[Path, Path]]:
    """Copy in the probes and the plan. Returns the plan, and the builds to mount (inside: outside)."""
    builds = dict.fromkeys(build for job in jobs for build in (job.build, job.partner) if build)
    mounted = {
        build: MountedBuild(f"{bwrap.INSIDE}/builds/{index}", build.binary) for index, build in enumerate(builds)
    }
    mounts = {Path(mounted[build].root, part): build.root / part for build in builds for part in build.parts}
    mounts |= {Path(tool): Path(tool) for tool in options.script.tools} if options.script else {}

    roots = list(dict.fromkeys(job.probe.root for job in jobs))

    def place(probe: Probe, path: Path) -> Path:
        base = probe.root if probe.root.is_dir() else probe.root.parent
        return Path("probes", str(roots.index(probe.root)), path.relative_to(base))

    copies: dict[Path, Path] = {}
    for probe in {job.probe.root: job.probe for job in jobs}.values():
        files = files_under(probe.root) if probe.root.is_dir() else (probe.path, *probe.helpers)
        copies |= {place(probe, path): path for path in files}
    copies |= {Path("files", name): path for name, path in options.includes.items()}
    _copy(copies.items(), staged)
    (staged / "files").mkdir(exist_ok=True)

    cells = [
        PlannedCell(
            str(sandbox.STAGE / place(job.probe, job.probe.path)),
            job.probe.function,
            mounted[job.build],
            mounted[job.partner] if job.partner else None,
            job.variant,
        )
        for job in jobs
    ]
    plan = Plan(cells, options.seconds, options.keep, options.script, list(options.spellings))
    (staged / PLAN_FILE).write_bytes(msgspec.json.encode(plan))
    (staged / "pytest.ini").write_text("[pytest]\n")
    return plan, mounts


def _copy(copies: Iterable[tuple[Path, Path]], staged: Path) -> None:
    total = 0
    for name, source in copies:
        total += source.stat().st_size
        if total > STAGE_LIMIT:
            raise UsageError(f"The files to copy in pass {size(STAGE_LIMIT)} at {source}. Name a smaller folder.")
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, staged / name)
