"""Findings for the tools that mark lines of code: SARIF, and the workflow commands of GitHub Actions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from matrix import __version__
from matrix.analysis.changes.grading import Level
from matrix.analysis.impact.findings import Certainty, Finding
from matrix.analysis.impact.uses import Place
from matrix.redaction import redacted


def sarif(findings: Sequence[Finding], folder: Path) -> dict[str, object]:
    """SARIF 2.1.0, with one result for each place."""
    results = [
        {
            "ruleId": f"{finding.certainty}-{finding.level}",
            "level": "error" if _is_an_error(finding) else "warning",
            "message": {
                "text": _message(finding).replace("{", "{{").replace("}", "}}").replace("[", "\\[").replace("]", "\\]")
            },
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(_path(place, folder), errors="replace")},
                        "region": {"startLine": place.line},
                    }
                }
            ],
        }
        for finding in findings
        for place in finding.places
    ]
    rules = [{"id": name} for name in sorted({str(result["ruleId"]) for result in results})]
    tool = {"driver": {"name": "codex-matrix", "version": __version__, "rules": rules}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": results}]}


def workflow_commands(findings: Sequence[Finding], folder: Path) -> Iterator[str]:
    for finding in findings:
        for place in finding.places:
            file = _escaped(_path(place, folder)).replace(":", "%3A").replace(",", "%2C")
            command = "error" if _is_an_error(finding) else "warning"
            yield f"::{command} file={file},line={place.line},title=Codex::{_escaped(_message(finding))}"


def _is_an_error(finding: Finding) -> bool:
    return finding.certainty is Certainty.CERTAIN and finding.level is Level.BREAKING


def _message(finding: Finding) -> str:
    lead = f"{finding.certainty.capitalize()}{f', from Codex {finding.release}' if finding.release else ''}:"
    return " ".join(filter(None, (lead, finding.summary, finding.remedy)))


def _path(place: Place, folder: Path) -> str:
    """From the top of the repository, as both tools expect, or else from the folder that was read."""
    folder = folder.resolve()
    top = next((outer for outer in (folder, *folder.parents) if (outer / ".git").exists()), folder)
    return (folder / place.file).relative_to(top).as_posix()


def _escaped(text: str) -> str:
    return redacted(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
