import argparse

from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report.formats import terminal
from matrix.report.formats.answers import ListedRelease, ReleasesAnswer
from matrix.report.formats.progress import Progress
from matrix.versions import select


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "all")
    _arguments.registry(parser)
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    supply = Supply(Progress(plain=True), arguments.registry)
    listing = supply.registry.listing
    releases = [
        listing.releases[version] for version in select(arguments.version or ["all"], listing.releases, listing.tags)
    ]

    listed = [
        ListedRelease(
            version=release.version.name,
            date=release.date,
            integrity=release.integrity,
            cached=supply.is_cached(release.version),
            unavailable=supply.why_unavailable(release),
            deprecated=release.deprecated,
        )
        for release in releases
    ]

    def row(release: ListedRelease) -> list[str]:
        marks = [tag for tag, version in listing.tags.items() if version.name == release.version]
        if release.cached:
            marks.append("cached")
        if release.deprecated:
            marks.append(f"deprecated: {release.deprecated}")
        if release.unavailable:
            marks.append(f"unavailable: {release.unavailable}")
        return [release.version, release.date or "", ", ".join(marks)]

    output.emit(lambda: terminal.table(["release", "published", ""], map(row, listed)), lambda: ReleasesAnswer(listed))
    return Exit.OK
