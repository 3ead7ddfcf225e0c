"""The fixtures that probes ask for. `docs/probes.md` is the reference."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.extensions import Hooks, Mcp, Skills
from matrix.harness.fakes.model import Model
from matrix.harness.fakes.recorders import Recorders
from matrix.harness.tasks import Plan, PlannedCell, Variant
from matrix.sandbox import interpreter
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder

PLAN = pytest.StashKey[Plan]()
CELL = pytest.StashKey[CellSandbox]()

_CODEX = Path("/opt/codex")
_PARTNER = Path("/opt/partner")


@pytest.fixture(autouse=True)
def planned_cell(request: pytest.FixtureRequest) -> PlannedCell:
    index: int = request.param
    return request.config.stash[PLAN].cells[index]


@pytest.fixture
def cell(request: pytest.FixtureRequest, planned_cell: PlannedCell) -> Iterator[CellSandbox]:
    plan = request.config.stash[PLAN]
    mounts = {_CODEX: Path(planned_cell.build.root)}
    if planned_cell.partner:
        mounts[_PARTNER] = Path(planned_cell.partner.root)
    tools = [Path(path) for path in (plan.script.files, *plan.script.tools)] if plan.script else []
    request.node.stash[CELL] = cell = CellSandbox(mounts, tools, plan.seconds)
    yield cell
    cell.close()


@pytest.fixture
def model(cell: CellSandbox) -> Model:
    return Model(cell)


@pytest.fixture
def codex(cell: CellSandbox, model: Model, planned_cell: PlannedCell) -> Codex:
    codex = Codex(cell, model, planned_cell.build, _CODEX)
    tools = Folder(cell, TOOLS)
    tools.link("codex", codex.binary)
    tools.link("python3", str(interpreter.executable()))
    # Codex runs this for its User-Agent. The real one is a slow script whose answer depends on the host.
    tools.link("lsb_release", "/bin/false")
    return codex


@pytest.fixture
def partner(cell: CellSandbox, model: Model, planned_cell: PlannedCell) -> Codex:
    """The release named by `@probe(partner=...)`, in the same home and project as `codex`."""
    if not planned_cell.partner:
        raise LookupError("the `partner` fixture needs @probe(partner=VERSION)")
    return Codex(cell, model, planned_cell.partner, _PARTNER)


@pytest.fixture
def mcp(cell: CellSandbox, codex: Codex) -> Mcp:
    return Mcp(cell, codex)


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
def workaround(planned_cell: PlannedCell) -> bool:
    """True in the variant that tries the declared workaround, which should pass."""
    return planned_cell.variant is Variant.WORKAROUND


@pytest.fixture
def guard_off(planned_cell: PlannedCell) -> bool:
    """True in the variant that applies the declared mutation, which must fail."""
    return planned_cell.variant is Variant.MUTATION
