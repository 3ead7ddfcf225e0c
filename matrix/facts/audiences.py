"""Who is affected by a change."""

from enum import StrEnum


class Audience(StrEnum):
    SCRIPTS = "scripts"
    APP_SERVER = "app-server"
    SESSION_FILES = "session-files"
    GATEWAYS = "gateways"
    HOOKS_AND_MCP = "hooks-mcp"
    CONFIG = "config"
    PACKAGERS = "packagers"

    @property
    def who(self) -> str:
        return {
            Audience.SCRIPTS: "Scripts and the terminal",
            Audience.APP_SERVER: "App-server clients",
            Audience.SESSION_FILES: "Readers of session files",
            Audience.GATEWAYS: "Gateways and providers",
            Audience.HOOKS_AND_MCP: "Hooks and MCP servers",
            Audience.CONFIG: "Anyone with a config.toml",
            Audience.PACKAGERS: "Packagers",
        }[self]
