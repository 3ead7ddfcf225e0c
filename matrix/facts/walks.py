"""What the walks go through, and how far each got with each thing. Such a fact is `walked:method thread/start`."""

from enum import StrEnum


class Walked(StrEnum):
    METHOD = "method"
    NOTIFICATION = "notification"
    COMMAND = "command"
    TOOL = "tool"
    HOOK = "hook"
    SLASH = "slash"

    @property
    def plural(self) -> str:
        return {Walked.HOOK: "hook events", Walked.SLASH: "slash commands"}.get(self, f"{self}s")


class Reach(StrEnum):
    """From the furthest down."""

    AT_WORK = "at work"
    TRIED = "tried"
    LEFT_OUT = "left out"
