"""Where results come from: the folder or site that the user named, or those that come with codex-matrix."""

from pathlib import Path

from matrix import paths
from matrix.errors import UsageError
from matrix.results.folder import ResultsFolder
from matrix.results.published import PublishedSite


def results_to_read(named: str | None) -> ResultsFolder | PublishedSite:
    if not named:
        return ResultsFolder(paths.DATA)
    if _is_url(named):
        return PublishedSite(named)
    if not Path(named).is_dir():
        raise UsageError(f"--results {named}: no such folder. `codex-matrix sweep --results DIR` makes one.")
    return ResultsFolder(Path(named))


def results_to_update(named: str | None, *, own_probes: bool = False, in_place: bool = True) -> ResultsFolder:
    """The folder that a sweep or merge builds on, which need not exist yet. A plan or a shard only reads it."""
    path = Path(named or paths.DATA)
    if _is_url(named or "") or path.is_file():
        raise UsageError(f"--results {named}: this command needs a folder.")
    if own_probes and not named:
        raise UsageError("Your own probes need a results folder of their own. Pass --results DIR.")
    if paths.INSTALLED and in_place and path.resolve().is_relative_to(paths.PACKAGE):
        raise UsageError("An installed codex-matrix never writes into itself. Pass --results DIR.")
    return ResultsFolder(path, strict=True)


def shards_in(path: Path) -> list[ResultsFolder]:
    """The shard at `path`, or those in the folders just below it."""
    folders = [ResultsFolder(candidate, strict=True) for candidate in (path, *sorted(path.glob("*/")))]
    return [folder for folder in folders if folder.release_files() or (folder.path / "index").is_dir()]


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))
