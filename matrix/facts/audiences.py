"""Who is affected by a change, and how many they are."""

from enum import IntEnum, StrEnum


class Audience(StrEnum):
    TERMINAL = "terminal"
    SCRIPTS = "scripts"
    APP_SERVER = "app-server"
    SCREEN = "screen"
    SESSION_FILES = "session-files"
    GATEWAYS = "gateways"
    HOOKS_AND_MCP = "hooks-mcp"
    CONFIG = "config"
    PACKAGERS = "packagers"

    @property
    def who(self) -> str:
        return {
            Audience.TERMINAL: "People in the terminal",
            Audience.SCRIPTS: "Scripts",
            Audience.APP_SERVER: "App-server clients",
            Audience.SCREEN: "Tools that drive the screen",
            Audience.SESSION_FILES: "Readers of session files",
            Audience.GATEWAYS: "Gateways and providers",
            Audience.HOOKS_AND_MCP: "Hooks and MCP servers",
            Audience.CONFIG: "Anyone with a config.toml",
            Audience.PACKAGERS: "Packagers",
        }[self]


class Share(IntEnum):
    """How many of Codex's users a change is likely to meet. Each is three times the last."""

    FEW = 1
    SOME = 3
    MANY = 9
    EVERYONE = 27
