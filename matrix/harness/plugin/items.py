"""pytest's side of the plan: an item for each task, in the plan's order."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import pytest

from matrix import redaction
from matrix.harness.config_check import check_config
from matrix.harness.isolation import look_for_canaries
from matrix.harness.plugin.attempt import ATTEMPT, PLAN, Attempt
from matrix.harness.readers import all_readers
from matrix.harness.scene import Scene, open_cell
from matrix.harness.start import check_start
from matrix.harness.tasks import (
    PLAN_FILE,
    ConfigTask,
    IsolationTask,
    Plan,
    PlannedTask,
    ProbeTask,
    ReadingResult,
    ReadingTask,
    Result,
    ScriptTask,
    StartTask,
    deadline_of,
)
from matrix.harness.verdict import NotMeasured, Unsupported


def task_index(node_id: str) -> int | None:
    """The place in the plan of an item's task. None for a function that was not asked for."""
    found = re.search(r"\btask-(\d+)\]?$", node_id)
    return int(found[1]) if found else None


def pytest_configure(config: pytest.Config) -> None:
    config.stash[PLAN] = msgspec.json.decode((config.rootpath / PLAN_FILE).read_bytes(), type=Plan)
    redaction.adopt(config.stash[PLAN].secrets)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A probe function runs once for each of its tasks."""
    here = (str(metafunc.definition.path), metafunc.definition.name)
    indices = [
        index
        for index, planned in enumerate(metafunc.config.stash[PLAN].tasks)
        if isinstance(planned.task, ProbeTask) and (planned.task.file, planned.task.function) == here
    ]
    if indices:
        metafunc.parametrize("planned_task", indices, indirect=True, ids=lambda index: f"task-{index}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "PlanFile | None":
    is_plan = file_path == parent.config.rootpath / PLAN_FILE
    return PlanFile.from_parent(parent, path=file_path) if is_plan else None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    planned = {index: item for item in items if (index := task_index(item.nodeid)) is not None}
    items[:] = [planned[index] for index in sorted(planned)]


class PlanFile(pytest.File):
    """Collects the tasks that are not probes."""

    def collect(self) -> Iterator["TaskItem"]:
        for index, planned in enumerate(self.config.stash[PLAN].tasks):
            if not isinstance(planned.task, ProbeTask):
                item = TaskItem.from_parent(self, name=f"task-{index}")
                item.planned = planned
                yield item


class TaskItem(pytest.Item):
    """A task that the harness carries out itself, and that has a result in place of a verdict."""

    planned: PlannedTask

    def runtest(self) -> None:
        attempt = self.stash[ATTEMPT]
        task, first = self.planned.task, self._in_a_new_cell(attempt)
        attempt.result = first
        if isinstance(task, ReadingTask) and task.earlier and isinstance(first, ReadingResult) and not attempt.faults:
            attempt.result = first.agreed_with(task.earlier)
            has_news = not {*attempt.result.unknown} <= {*task.earlier.unknown}
            if has_news and isinstance(second := self._in_a_new_cell(attempt), ReadingResult):
                attempt.result = first.agreed_with(second)

    def _in_a_new_cell(self, attempt: Attempt) -> Result:
        if attempt.cell:
            attempt.earlier_cpu_seconds += attempt.cell.cpu_seconds
        attempt.cell = open_cell(self.planned, deadline_of(self.planned.task, self.config.stash[PLAN].seconds))
        try:
            return self._carry_out(Scene.of(attempt.cell, self.planned))
        except (Unsupported, NotMeasured):
            if not isinstance(self.planned.task, ReadingTask):
                raise
            return ReadingResult(unknown=tuple(sorted(all_readers()[self.planned.task.reader].kinds)))
        finally:
            attempt.cell.close()

    def _carry_out(self, scene: Scene) -> Result:
        match task := self.planned.task:
            case ReadingTask():
                return all_readers()[task.reader].read(scene, task)
            case ScriptTask():
                from matrix.harness.script import run_script  # only these cells pay for its libraries

                return run_script(scene, task)
            case ConfigTask():
                return check_config(scene, task)
            case StartTask():
                return check_start(scene)
            case IsolationTask():
                return look_for_canaries(scene, task)
            case ProbeTask():
                raise TypeError("a probe is collected from its own file")
