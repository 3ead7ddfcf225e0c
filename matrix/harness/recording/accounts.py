"""What an account that is in use has at OpenAI."""

from matrix.harness.fakes.mcp import mcp_tool
from matrix.harness.recording.facts import MADE_UP
from matrix.harness.scene import Scene

_LATEST_TIME = 2**31 - 1  # Codex reads it into 32 bits


def fill_the_account(scene: Scene) -> None:
    """Give the account its usage, an app, and a plugin that was installed on the web."""
    if not (account := scene.account):
        return
    window = {"used_percent": 12, "limit_window_seconds": 18_000, "reset_after_seconds": 60, "reset_at": _LATEST_TIME}
    limits = {"allowed": True, "limit_reached": False, "primary_window": window}
    app = {"id": f"{MADE_UP}-app", "name": "An App"}
    release = {"version": "1.0.0", "display_name": "A Plugin", "description": "Words.", "interface": {}}
    policies = {"installation_policy": "AVAILABLE", "authentication_policy": "ON_USE"}
    plugin = {"id": "plugins~made_up", "name": f"{MADE_UP}-remote", "scope": "GLOBAL", "release": release, **policies}
    page = {"plugins": [plugin | {"enabled": True}], "pagination": {"next_page_token": None}}
    account.documents |= {
        "/wham/usage": {"plan_type": "pro", "rate_limit": limits},
        "/connectors/directory/list": {"apps": [app]},
        "/apps/batch": {"apps": [app]},
        **dict.fromkeys((f"/plugins/{route}" for route in ("installed", "list", "search", "workspace/created")), page),
    }
    about = {"connector_id": app["id"], "connector_name": app["name"]}
    account.apps.tools = [mcp_tool("apps_tool") | {"_meta": about}]
