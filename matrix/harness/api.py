"""The probe API, which `matrix` re-exports."""

from matrix.harness.drivers.app_server import AppServer, RpcError, ServerExited, Thread
from matrix.harness.drivers.client import Client
from matrix.harness.drivers.codex import Codex, Session
from matrix.harness.drivers.extensions import Hooks, Mcp, Skills
from matrix.harness.drivers.host import Host
from matrix.harness.drivers.run import Run
from matrix.harness.drivers.terminal import Terminal
from matrix.harness.fakes import reply
from matrix.harness.fakes.account import Account
from matrix.harness.fakes.mcp import McpServer, mcp_tool
from matrix.harness.fakes.model import Model
from matrix.harness.fakes.oauth import Issuer
from matrix.harness.fakes.recorders import Recorder, Recorders
from matrix.harness.fakes.request import Request, Tool
from matrix.harness.verdict import control, met_the_bug, not_measured, observe, probe, unsupported
from matrix.harness.wire.exchange import Answer, Exchange
from matrix.sandbox.folder import Folder

__all__ = [
    "Account",
    "Answer",
    "AppServer",
    "Client",
    "Codex",
    "Exchange",
    "Folder",
    "Hooks",
    "Host",
    "Issuer",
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
    "Terminal",
    "Thread",
    "Tool",
    "control",
    "mcp_tool",
    "met_the_bug",
    "not_measured",
    "observe",
    "probe",
    "reply",
    "unsupported",
]
