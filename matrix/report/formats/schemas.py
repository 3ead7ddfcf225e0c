"""The JSON Schemas of the stored files and of every JSON answer."""

import json

import msgspec

from matrix.report.formats import answers
from matrix.report.site import answers as site_answers
from matrix.results.items import SurfaceFile
from matrix.results.model import CatalogueFile, KnownReleases, ReleaseResults
from matrix.results.published import Contents, ProbeCells, Verdicts

FORMATS: dict[str, type] = {
    "release": ReleaseResults,
    "probes": CatalogueFile,
    "releases": KnownReleases,
    "surface": SurfaceFile,
    "contents": Contents,
    "probe-cells": ProbeCells,
    "verdicts": Verdicts,
    "answers/bisect": answers.BisectAnswer,
    "answers/bisect-several": answers.SeveralBisections,
    "answers/cache": answers.CacheAnswer,
    "answers/check": answers.CheckAnswer,
    "answers/config": answers.ConfigAnswer,
    "answers/diff": answers.DiffAnswer,
    "answers/impact": answers.ImpactAnswer,
    "answers/plan": answers.PlanAnswer,
    "answers/probe": answers.ProbeAnswer,
    "answers/probes": answers.ProbesAnswer,
    "answers/releases": answers.ReleasesAnswer,
    "answers/show": answers.ShowAnswer,
    "answers/sweep": answers.SweepAnswer,
    "answers/sweep-dry-run": answers.DryRunAnswer,
    "answers/verify": answers.VerifyAnswer,
    "site/caniuse": site_answers.CaniuseFile,
    "site/matrix": site_answers.MatrixFile,
    "site/probe": site_answers.ProbeFile,
    "site/version": site_answers.VersionFile,
}


def json_schemas() -> dict[str, bytes]:
    """Each schema's text, by its file's name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | msgspec.json.schema(record_type), indent=2).encode() + b"\n"
        for name, record_type in FORMATS.items()
    }
