"""Load a user's config.toml in as few releases as it takes to tell what each of them makes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matrix.harness.tasks import ConfigResult, ConfigTask, Failure
from matrix.releases.registry import Release
from matrix.runs.bisect.search import Search
from matrix.runs.engine.jobs import TaskJob
from matrix.runs.engine.launch import failed
from matrix.runs.engine.runner import Runner
from matrix.versions import Version


@dataclass
class ConfigSearch:
    """The `results` so far. `unjudged` says why a release has none, and `faults` are those that are our doing.

    The `unavailable` ones have no Linux build.
    """

    runner: Runner
    task: ConfigTask
    on_result: Callable[[Version, str], None]
    results: dict[Version, ConfigResult] = field(default_factory=dict)
    unjudged: dict[Version, str] = field(default_factory=dict)
    faults: set[Version] = field(default_factory=set)
    unavailable: set[Version] = field(default_factory=set)

    def run(self, releases: Sequence[Release], *, always: Sequence[Version], everything: bool) -> None:
        self.unjudged |= {
            release.version: f"unavailable: {release.unavailable}" for release in releases if release.unavailable
        }
        self.unavailable |= {release.version for release in releases if release.unavailable}
        row = [release for release in releases if not release.unavailable]
        cached = {index for index, release in enumerate(row) if self.runner.supply.is_cached(release.version)}
        required = {index for index, release in enumerate(row) if release.version in always}
        if row:
            search = Search(len(row), lambda places: self._load([row[at] for at in places]), cached, required, repeat=1)
            search.finish(everything=everything)

    def _load(self, releases: Sequence[Release]) -> list[str | None]:
        """For each release, a label that is equal where every setting fares alike."""
        labels: list[str | None] = []
        for run in self.runner.each(releases, lambda _, build: [TaskJob(self.task, build)]):
            run.lease.close()
            version = run.release.version
            result = next(iter(run.outcomes.values()), failed(run.problem)).expect(ConfigResult)
            if isinstance(result, Failure) or not result.status:
                self.unjudged[version] = result.message
                if run.unavailable:
                    self.unavailable.add(version)
                elif isinstance(result, Failure):
                    self.faults.add(version)
                labels.append(None)
            else:
                self.results[version] = result
                labels.append(" ".join([result.status, *(setting.status for setting in result.settings)]))
            self.on_result(version, str(self.results[version].status) if labels[-1] else "cannot be judged")
        return labels
