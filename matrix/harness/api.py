"""The probe API, which `matrix` re-exports."""

from matrix.harness import reply
from matrix.harness.app_server import AppServer, RpcError, ServerExited, Thread
from matrix.harness.codex import Codex, Session
from matrix.harness.commands import Run
from matrix.harness.extensions import Hooks, Skills
from matrix.harness.folder import Folder
from matrix.harness.mcp import Mcp, McpServer, mcp_tool
from matrix.harness.model import Model
from matrix.harness.recorders import Recorder, Recorders
from matrix.harness.request import Request, Tool
from matrix.harness.verdict import control, observe, probe, unsupported

__all__ = [
    "AppServer",
    "Codex",
    "Folder",
    "Hooks",
    "Mcp",
    "McpServer",
    "Model",
    "Recorder",
    "Recorders",
    "Request",
    "RpcError",
    "Run",
    "ServerExited",
    "Session",
    "Skills",
    "Thread",
    "Tool",
    "control",
    "mcp_tool",
    "observe",
    "probe",
    "reply",
    "unsupported",
]
