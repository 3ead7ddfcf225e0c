"""What crosses the wall of the run's sandbox: a plan of tasks goes in, and an outcome for each comes out."""

from enum import StrEnum
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from matrix.project.model_script import ScriptedReply
from matrix.results.items import Facts, ItemName
from matrix.results.merge import steady_and_unknown
from matrix.results.model import Line, Observation, Setup, Status
from matrix.results.usage import CodexCall, Usage
from matrix.text import one_line

R = TypeVar("R")

PLAN_FILE = "plan.json"
STAND_IN_FILE = "stand-in"
MAX_OBSERVATIONS = 20
MAX_EVIDENCE_LINES = 40
# A walk takes hundreds of steps, and waits for Codex to fall idle after most of them.
READING_DEADLINES = 5


class Variant(StrEnum):
    """Which form of a probe runs."""

    PLAIN = "plain"
    WORKAROUND = "workaround"
    MUTATION = "mutation"


class MountedBuild(Struct, frozen=True):
    """A build as the run's sandbox sees it. `binary` is a path within `root`, and a wrapper needs the `tools`."""

    root: str
    binary: str
    tools: tuple[str, ...] = ()


class MountedClient(Struct, frozen=True):
    """A client's installed packages as the run's sandbox sees them. `tools` are the paths that `node` needs."""

    root: str
    declared: list[str]
    resolved: list[str]
    node: str | None
    tools: list[str]


class Attack(Struct, frozen=True):
    """How `verify` interferes with a run, to see whether the probe could be wrong.

    With `gates_off`, nothing that the probe requires ends it. `without` names a flag, a config key or a field that is
    taken away on its way to Codex. `fault` is shell code that stands between the probe and Codex.
    With `no_echo`, the fake model's compaction leaves out the prompts that it would send back.
    """

    gates_off: bool = False
    without: str = ""
    fault: str = ""
    no_echo: bool = False


class Trace(Struct):
    """What a run did, as `verify` needs to know it.

    `actions` are the probe's own steps, without what it merely told Codex. `gates` has the reason of each gate that was
    off. `respelled` are the values that a driver spelled anew.
    """

    actions: list[str] = []
    gates: list[str] = []
    took_away: bool = False
    respelled: list[str] = []
    met_the_bug: bool = False


class ProbeTask(Struct, frozen=True, tag=True):
    """Run one probe function. With `needs_assert`, it cannot pass without reaching one.

    Unless it `needs_its_setup`, it runs in the custom one on a release that cannot sign in.
    """

    file: str
    function: str
    variant: Variant
    partner: MountedBuild | None
    needs_assert: bool
    crashes: bool
    setup: Setup
    client: MountedClient | None = None
    needs_its_setup: bool = True
    attack: Attack = Attack()


class ProbeResult(Struct, frozen=True, tag=True):
    """How a probe ended. `lacks` is the item that it required and did not find.

    An `error` `is_probes_fault` if it would be the same on any release, as a misspelt name would.
    """

    status: Status
    message: Line = ""
    observed: Annotated[dict[Line, Observation], Meta(max_length=MAX_OBSERVATIONS)] = {}
    evidence: Annotated[list[Line], Meta(max_length=MAX_EVIDENCE_LINES)] = []
    used_codex: bool = False
    lacks: Line | None = None
    is_probes_fault: bool = False
    tried: Annotated[list[Line], Meta(max_length=20)] = []
    trace: Trace = field(default_factory=Trace)


class ReadingResult(Struct, frozen=True, tag=True):
    """What a reader found. `unknown` lists the kinds, or single items, that the release cannot be asked about."""

    items: dict[ItemName, Facts] = {}
    unknown: tuple[Line, ...] = ()

    def agreed_with(self, other: "ReadingResult") -> "ReadingResult":
        """What both found. The rest is unknown."""
        return ReadingResult(*steady_and_unknown([self.items, other.items], (*self.unknown, *other.unknown)))


class ReadingTask(Struct, frozen=True, tag=True):
    """Have one reader ask a release what it offers.

    `spellings` are other releases' commands, flags, keys and settings, and `manifest` is this one's package.json.
    `former` is what older releases took: items, and their values as `ITEM=VALUE`.
    `settings` are lines of config.toml with which an experiment sets some defaults back.
    `earlier` is what the reader found on the release before. Unless it finds just that again, it runs a second time.
    """

    reader: str
    spellings: tuple[str, ...] = ()
    setup: Setup = Setup.CUSTOM
    manifest: str = ""
    crashes: bool = False
    former: tuple[str, ...] = ()
    platforms: dict[str, bool] = {}
    settings: tuple[str, ...] = ()
    earlier: ReadingResult | None = None


class ConfigTask(Struct, frozen=True, tag=True):
    """Load a user's config.toml, given as its bytes. `files` says of some paths in it whether the user has them."""

    content: bytes
    files: dict[str, bool]


class SettingVerdict(Struct, frozen=True):
    """What a release does with one setting. `message` is Codex's own, with no value that could be a secret."""

    key: str
    status: Literal["accepted", "warned", "ignored", "refused", "not judged"]
    message: str = ""


class ConfigResult(Struct, frozen=True, tag=True):
    """`message` is about the file as a whole. With no `status`, the release could not be asked."""

    status: Literal["accepted", "warned", "rejected"] | None
    message: str = ""
    settings: list[SettingVerdict] = []


class ProjectView(Struct, frozen=True):
    """A user's project in a cell: its `snapshot` of so many `bytes`, writable at `path`, with the command in `cwd`.

    `replaced` are the copies of Codex outside it that have to give way to the release under test. Its programs need
    the `variables`, and the folders `on_path`.
    """

    snapshot: str
    path: str
    cwd: str
    bytes: int
    replaced: list[str]
    on_path: list[str]
    variables: dict[str, str]


class ScriptTask(Struct, frozen=True, tag=True):
    """Run a user's own reproducer.

    `files` is a staged folder, and `tools` are the paths that its interpreters need.

    `shell_scripts` are among its files, and `config` is the text of the user's config.toml. With no
    `setup` there is no fake model. `junit` names the report that the command writes. A run that `explains` a
    failure copies what Codex prints, which can upset the command, so it decides nothing.
    """

    argv: list[str]
    files: str
    setup: Setup | None
    seconds: float
    tools: list[str] = []
    interpreters: dict[str, str] = {}
    match: str | None = None
    shell_scripts: tuple[str, ...] = ()
    config: str | None = None
    project: ProjectView | None = None
    replies: list[ScriptedReply] = []
    junit: str | None = None
    records_usage: bool = False
    explains: bool = False


class TestResult(Struct, frozen=True):
    outcome: Literal["pass", "fail", "skipped"]
    message: Line = ""


class TestReport(Struct, frozen=True):
    """The tests of a JUnit report by name, or the `problem` that kept it from being read."""

    tests: dict[Line, TestResult] = {}
    problem: Line | None = None
    is_missing: bool = False


class ScriptResult(Struct, frozen=True, tag=True):
    """How a script ended. If we ended it, `cut_off` says why, and there is no exit code."""

    exit_code: int | None
    output: str
    cut_off: str | None
    used_codex: bool
    matching_line: str | None
    report: TestReport | None = None
    usage: Usage | None = None
    calls: list[CodexCall] = []
    transcript: str = ""


class StartTask(Struct, frozen=True, tag=True):
    """Find out whether Codex starts at all."""


class StartResult(Struct, frozen=True, tag=True):
    """`failure` says what Codex did in place of starting. If it `lacks_a_file`, a wrapper may not have found it."""

    failure: Line | None
    lacks_a_file: bool = False


class IsolationTask(Struct, frozen=True, tag=True):
    """Look for a file and a listener that were planted on the host."""

    file: str
    port: int


class IsolationResult(Struct, frozen=True, tag=True):
    """The canaries that each sandbox could reach, and why a third sandbox could not start in a cell."""

    run: list[str]
    cell: list[str]
    nesting_error: str | None


class Failure(Struct, frozen=True, tag=True):
    """A task of any kind could not be carried out."""

    message: Line
    is_probes_fault: bool = False


Task = ProbeTask | ReadingTask | ConfigTask | ScriptTask | StartTask | IsolationTask
Result = ProbeResult | ReadingResult | ConfigResult | ScriptResult | StartResult | IsolationResult | Failure


def deadline_of(task: Task, usual_seconds: float) -> float:
    return usual_seconds * READING_DEADLINES if isinstance(task, ReadingTask) else usual_seconds


class PlannedTask(Struct, frozen=True):
    task: Task
    build: MountedBuild


class Plan(Struct, frozen=True):
    """One run's work. Each task gets a cell of its own, and `seconds` to finish in.

    The run cuts text short, so it has to know the user's `secrets` too.
    """

    tasks: list[PlannedTask]
    seconds: float
    keep: bool
    secrets: dict[str, str]


class Outcome(Struct, frozen=True):
    """A task's result, what it cost, and under `--keep` the `files` to save.

    After an `error`, `complaint` is the last error that Codex itself printed.
    """

    result: Result
    seconds: float = 0
    cpu_seconds: float = 0
    worker_bytes: int = 0
    complaint: Line = ""
    files: dict[Annotated[str, Meta(pattern=r"\A\w[\w.-]{0,60}\Z")], str] = {}

    def expect(self, result_type: type[R]) -> R | Failure:
        if isinstance(self.result, (result_type, Failure)):
            return self.result
        return Failure(f"the run sent a {type(self.result).__name__} in place of a {result_type.__name__}")

    @property
    def result_quoting_codex(self) -> ProbeResult:
        """For whoever has to find out why there was an `error`."""
        result = self.probe_result
        if not self.complaint or self.complaint in result.message:
            return result
        return replace(result, message=one_line(f"{result.message}. Codex said: {self.complaint}", 500))

    @property
    def probe_result(self) -> ProbeResult:
        """A probe that could not be run is an `error`."""
        result = self.expect(ProbeResult)
        if isinstance(result, Failure):
            return ProbeResult(Status.ERROR, result.message, is_probes_fault=result.is_probes_fault)
        return result


class Report(Struct, frozen=True):
    """The outcome of the task at `index` in the plan."""

    index: int
    outcome: Outcome
