"""How a user's command called Codex."""

from msgspec import Struct

from matrix.results.model import Line


class UsedSetting(Struct, frozen=True, order=True):
    """A key of config.toml, and its value if that is a short word."""

    key: tuple[str, ...]
    word: str


class Usage(Struct, frozen=True):
    """Each command line, the fields sent with each app-server method (also as `FIELD=WORD`), and the settings."""

    command_lines: list[tuple[str, ...]]
    fields: dict[str, list[str]]
    settings: list[UsedSetting]


class CodexCall(Struct, frozen=True):
    """One start of Codex, and the last error that it gave, if any."""

    command: Line
    error: Line
