"""The fixtures that probes ask for. `docs/api.md` is the reference."""

from collections.abc import Iterator
from typing import cast

import pytest

from matrix.harness.drivers.client import Client
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.extensions import Hooks, Mcp, Skills
from matrix.harness.drivers.host import Host
from matrix.harness.fakes.account import Account
from matrix.harness.fakes.model import Model
from matrix.harness.fakes.recorders import Recorders
from matrix.harness.plugin.attempt import ATTEMPT, PLAN
from matrix.harness.scene import CLIENT_MOUNT, Scene, open_cell
from matrix.harness.tasks import PlannedTask, ProbeTask, Variant
from matrix.results.model import Status
from matrix.sandbox.cell import CellSandbox


@pytest.fixture(autouse=True)
def planned_task(request: pytest.FixtureRequest) -> PlannedTask:
    index: int = request.param
    planned = request.config.stash[PLAN].tasks[index]
    if isinstance(planned.task, ProbeTask):
        attempt = request.node.stash[ATTEMPT]
        attempt.needs_assert, attempt.journal.attack = planned.task.needs_assert, planned.task.attack
    return planned


@pytest.fixture
def probe_task(planned_task: PlannedTask) -> ProbeTask:
    return cast(ProbeTask, planned_task.task)


@pytest.fixture
def cell(request: pytest.FixtureRequest, planned_task: PlannedTask) -> Iterator[CellSandbox]:
    cell = open_cell(planned_task, request.config.stash[PLAN].seconds)
    request.node.stash[ATTEMPT].cell = cell
    yield cell
    cell.close()


@pytest.fixture
def cell_scene(request: pytest.FixtureRequest, cell: CellSandbox, planned_task: PlannedTask) -> Scene:
    cell_scene = Scene.of(cell, planned_task)
    request.node.stash[ATTEMPT].launcher = cell_scene.launcher
    return cell_scene


@pytest.fixture
def model(cell_scene: Scene) -> Model:
    return cell_scene.model


@pytest.fixture
def codex(cell_scene: Scene) -> Codex:
    return cell_scene.codex


@pytest.fixture
def account(cell_scene: Scene) -> Account:
    if not cell_scene.account:
        raise LookupError('the `account` fixture needs @probe(setup="signed-in")')
    return cell_scene.account


@pytest.fixture
def partner(cell_scene: Scene, probe_task: ProbeTask) -> Codex:
    """The release named by `@probe(partner=...)`, in the same home and project as `codex`."""
    if not probe_task.partner:
        raise LookupError("the `partner` fixture needs @probe(partner=VERSION)")
    return cell_scene.partner(probe_task.partner)


@pytest.fixture
def client(request: pytest.FixtureRequest, cell: CellSandbox, codex: Codex, probe_task: ProbeTask) -> Iterator[Client]:
    """The packages named by `@probe(npm=...)` and `@probe(pypi=...)`."""
    if not probe_task.client:
        raise LookupError("the `client` fixture needs @probe(npm=[...]) or @probe(pypi=[...])")
    client = Client(cell, codex, probe_task.client, CLIENT_MOUNT)
    yield client
    if request.node.stash[ATTEMPT].status is Status.FAIL:
        client.check_that_it_loads()


@pytest.fixture
def mcp(cell: CellSandbox, codex: Codex) -> Mcp:
    return Mcp(cell, codex)


@pytest.fixture
def host(cell_scene: Scene) -> Host:
    return Host(cell_scene.cell, cell_scene.launcher)


@pytest.fixture
def skills(codex: Codex) -> Skills:
    return Skills(codex)


@pytest.fixture
def hooks(codex: Codex) -> Hooks:
    return Hooks(codex)


@pytest.fixture
def record(cell: CellSandbox) -> Recorders:
    return Recorders(cell)


@pytest.fixture
def workaround(probe_task: ProbeTask) -> bool:
    """True in the variant that tries the declared workaround, which should pass."""
    return probe_task.variant is Variant.WORKAROUND


@pytest.fixture
def guard_off(probe_task: ProbeTask) -> bool:
    """True in the variant that applies the declared mutation, which must fail."""
    return probe_task.variant is Variant.MUTATION
