import argparse

from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.cli._progress import Progress
from matrix.errors import Exit
from matrix.releases.registry import Release
from matrix.releases.supply import Supply
from matrix.report import terminal
from matrix.results.model import SCHEMA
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

    def notes(release: Release) -> str:
        marks = [tag for tag, version in listing.tags.items() if version == release.version]
        marks += ["cached"] if supply.is_cached(release.version) else []
        marks += [f"deprecated: {release.deprecated}"] if release.deprecated else []
        marks += [f"unavailable: {why}"] if (why := supply.why_unavailable(release)) else []
        return ", ".join(marks)

    output.emit(
        lambda: terminal.table(
            ["release", "published", ""], ([r.version.name, r.date or "", notes(r)] for r in releases)
        ),
        lambda: {
            "schema": SCHEMA,
            "releases": [
                {
                    "version": release.version.name,
                    "date": release.date,
                    "integrity": release.integrity,
                    "cached": supply.is_cached(release.version),
                    "unavailable": supply.why_unavailable(release),
                    "deprecated": release.deprecated,
                }
                for release in releases
            ],
        },
    )
    return Exit.OK
