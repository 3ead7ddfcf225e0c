"""The answer of `probe --against`: only where a local build differs from a release."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from matrix.report.commands.diff_report import DiffReport
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import Row
from matrix.report.formats.markdown import code
from matrix.report.formats.terminal import say
from matrix.text import counted, one_line


@dataclass(frozen=True)
class AgainstReport:
    """`pairs` has the release's row and the build's, for each probe on which they differ. `facts` is the rest."""

    pairs: Sequence[tuple[Row, Row]]
    probes: int
    facts: DiffReport

    @property
    def headline(self) -> str:
        return f"{len(self.pairs)} of {counted(self.probes, 'probe')} ended otherwise than on {self.facts.compared.old}"

    def show(self, *, everything: bool) -> None:
        say(self.headline, "bold")
        for released, local in self.pairs:
            before, after = (terminal.status(row.status, row.kind) for row in (released, local))
            terminal.wrapped(Text.assemble(before, " → ", after, f"  {local.probe}"), indent=2)
            if message := local.message or released.message:
                terminal.wrapped(Text(one_line(message, 500)), indent=6)
        say()
        self.facts.show(everything=everything)

    def markdown(self) -> str:
        rows = [
            [code(local.probe), released.status, local.status, code(local.message or released.message)]
            for released, local in self.pairs
        ]
        table = markdown.table(["probe", self.facts.compared.old.name, "local", "cause"], rows) if rows else ""
        return markdown.document(f"## {self.headline}", table, self.facts.markdown("").strip())
