"""Lay out a run's inputs: the plan, and copies of the probes and of a script's files."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from matrix import paths, redaction
from matrix.catalogue import Probe
from matrix.catalogue.load import files_under
from matrix.errors import UsageError
from matrix.harness.tasks import (
    PLAN_FILE,
    STAND_IN_FILE,
    MountedBuild,
    MountedClient,
    Plan,
    PlannedTask,
    ProbeTask,
    ScriptTask,
    Task,
)
from matrix.project.bundled import STAND_IN
from matrix.releases.clients import InstalledClient
from matrix.results.model import Setup
from matrix.runs.engine.jobs import Job, Options, ProbeJob
from matrix.runs.engine.programs import locate
from matrix.sandbox import bwrap
from matrix.text import size

STAGE_LIMIT = 200_000_000
SCRIPT_FILES = bwrap.STAGE / "files"
_PROBES = bwrap.STAGE / "probes"


@dataclass(frozen=True)
class Staged:
    """A run's inputs, by their paths inside the sandbox. `mounts` maps such paths to the host's."""

    plan: Plan
    mounts: dict[Path, Path]
    probe_files: list[Path]
    import_folders: list[Path]


def stage(jobs: Sequence[Job], options: Options, folder: Path) -> Staged:
    """Copy the probes, a script's files and the plan into `folder`."""
    probes = [job.probe for job in jobs if isinstance(job, ProbeJob)]
    partners = [job.partner for job in jobs if isinstance(job, ProbeJob) and job.partner]
    builds = dict.fromkeys([*(job.build for job in jobs), *partners])
    mounted = {
        build: MountedBuild(f"{bwrap.INSIDE}/builds/{index}", build.binary, build.includes)
        for index, build in enumerate(builds)
    }
    mounts = {Path(mounted[build].root, part): build.root / part for build in builds for part in build.parts}
    homes = {root: _PROBES / str(index) for index, root in enumerate(dict.fromkeys(probe.root for probe in probes))}

    def inside(probe: Probe, path: Path) -> Path:
        base = probe.root if probe.root.is_dir() else probe.root.parent
        return homes[probe.root] / path.relative_to(base)

    copies: dict[Path, Path] = {}
    for probe in {probe.root: probe for probe in probes}.values():
        files = files_under(probe.root) if probe.root.is_dir() else (probe.path, *probe.helpers)
        copies |= {inside(probe, path): path for path in files}

    tasks = []
    tools = [path for build in builds for path in build.includes]
    for job in jobs:
        task: Task
        if isinstance(job, ProbeJob):
            partner = mounted[job.partner] if job.partner else None
            probe, ours = job.probe, job.probe.root == paths.PROBES
            client = _mounted_client(probe, job.client) if job.client else None
            if client and job.client:
                mounts[Path(client.root)] = job.client.folder
                tools += client.tools
            task = ProbeTask(
                str(inside(probe, probe.path)),
                probe.function,
                job.variant,
                partner,
                ours,
                probe.info.crashes,
                Setup(probe.info.setup),
                client,
                needs_its_setup=not probe.makes_sense_in(Setup.CUSTOM),
                attack=job.attack,
            )
        else:
            task = job.task
            copies |= {SCRIPT_FILES / name: path for name, path in job.files.items()}
            mounts |= job.mounts
        if isinstance(task, ScriptTask):
            tools += task.tools
        tasks.append(PlannedTask(task, mounted[job.build]))

    mounts |= {tool: tool for tool in bwrap.not_yet_visible(map(Path, tools))}
    plan = Plan(tasks, options.seconds, options.keep, redaction.learnt())
    _copy(copies, folder)
    (folder / SCRIPT_FILES.name).mkdir(exist_ok=True)
    (folder / STAND_IN_FILE).write_text(STAND_IN)
    (folder / STAND_IN_FILE).chmod(0o755)
    (folder / PLAN_FILE).write_bytes(msgspec.json.encode(plan))
    (folder / "pytest.ini").write_text("[pytest]\nenable_assertion_pass_hook = true\n")
    probe_files = list(dict.fromkeys(inside(probe, probe.path) for probe in probes))
    import_folders = dict.fromkeys(
        parent for file in probe_files for parent in file.parents if _PROBES in parent.parents
    )
    return Staged(plan, mounts, probe_files, list(import_folders))


def _mounted_client(probe: Probe, client: InstalledClient) -> MountedClient:
    node = locate("node") if probe.info.npm else None
    return MountedClient(
        root=f"{bwrap.INSIDE}/clients/{client.folder.parent.name}-{client.folder.name}",
        declared=[*probe.info.npm, *probe.info.pypi],
        resolved=list(client.resolved),
        node=node.path if node else None,
        tools=list(node.shown) if node else [],
    )


def _copy(copies: Mapping[Path, Path], folder: Path) -> None:
    total = 0
    for inside, source in copies.items():
        total += source.stat().st_size
        if total > STAGE_LIMIT:
            raise UsageError(
                f"The files to copy in pass {size(STAGE_LIMIT)} at {source}. "
                "Name a smaller folder, or run a command in its own folder with `bisect --project`."
            )
        destination = folder / inside.relative_to(bwrap.STAGE)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, destination)
