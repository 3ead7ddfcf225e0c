"""The three ways into Codex."""

from enum import StrEnum


class FrontEnd(StrEnum):
    EXEC = "exec"
    APP_SERVER = "app-server"
    TERMINAL = "terminal"

    @property
    def item(self) -> str:
        """The item that says whether it starts."""
        return f"start:{self}"

    @property
    def title_in_prose(self) -> str:
        return {FrontEnd.EXEC: "codex exec", FrontEnd.TERMINAL: "the terminal interface"}.get(self, self.value)

    @property
    def subject(self) -> str:
        """The same, at the start of a sentence."""
        return self.title_in_prose.replace("the ", "The ")
