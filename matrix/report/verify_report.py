"""The answer of `verify`, for a terminal."""

from collections.abc import Sequence

from msgspec.structs import astuple

from matrix.report import terminal
from matrix.report.answers import VerifiedClaim
from matrix.text import counted


def show_claims(claims: Sequence[VerifiedClaim]) -> None:
    holding = [claim for claim in claims if claim.status is claim.expected]
    if claims:
        rows = (["✓" if claim in holding else "✗", *astuple(claim)] for claim in claims)
        terminal.table(["", *VerifiedClaim.__struct_fields__], rows)
    terminal.say(f"{len(holding)} of {counted(len(claims), 'claim')} hold", "bold")
