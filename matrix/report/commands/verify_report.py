"""The answer of `verify`, for a terminal."""

from msgspec.structs import astuple

from matrix.report.formats import terminal
from matrix.report.formats.answers import VerifiedClaim, VerifyAnswer
from matrix.text import counted


def show_verification(answer: VerifyAnswer, *, with_claims: bool) -> None:
    if with_claims:
        _show_claims(answer.results)
    if answer.doubts:
        terminal.say("\nMend the probe or, for a doubt about one release, explain that in its `explained=`:", "bold")
        terminal.table(["probe", "release", "doubt"], ([at.probe, at.version, at.reason] for at in answer.doubts))
    summary = counted(len(answer.doubts), "doubt")
    if answer.not_audited:
        summary += (
            f"; the stored history has nothing from the present code of {counted(len(answer.not_audited), 'probe')}"
        )
    terminal.say(summary, "bold")


def _show_claims(claims: list[VerifiedClaim]) -> None:
    holding = [claim for claim in claims if claim.status is claim.expected]
    if claims:
        rows = (["✓" if claim in holding else "✗", *astuple(claim)] for claim in claims)
        terminal.table(["", *VerifiedClaim.__struct_fields__], rows)
    terminal.say(f"{len(holding)} of {counted(len(claims), 'claim')} hold", "bold")
