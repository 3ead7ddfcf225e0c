"""A local build that is only a script around the real one."""

from matrix.errors import UsageError
from matrix.releases.supply import Build
from matrix.runs.engine.runner import Runner


def check_wrapper(runner: Runner, build: Build) -> None:
    """A wrapper that cannot reach what it wraps would end every probe in the same `error`."""
    if build.is_wrapper and (start := runner.try_start(build)).lacks_a_file:
        raise UsageError(
            f"{build.root / build.binary} is a wrapper, and does not start in the sandbox: {start.failure}\n"
            "The sandbox shows nothing else of yours. Add --include for each folder that it needs, "
            "or give the path of the binary that it runs."
        )
