"""Skills, hooks and MCP servers, switched on in whichever way the release asks for."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matrix.harness import journal
from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.config_file import described, merge_config
from matrix.harness.drivers.inputs import kept_keys
from matrix.harness.drivers.run import Run
from matrix.harness.fakes import mcp_relay
from matrix.harness.fakes.mcp import Json, McpServer, mcp_tool
from matrix.harness.fakes.oauth import Issuer
from matrix.harness.verdict import Unsupported
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder

_BROWSER = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1]).read()"


class Skills:
    """Plants skills, and asks Codex which it has found."""

    def __init__(self, codex: Codex) -> None:
        self._codex = codex
        # Skills began behind a feature flag, which went once they were always on.
        if "skills" in codex.features():
            codex.configure(features={"skills": True})
        else:
            try:
                server = codex.app_server()
                self.listed(server)
            except Unsupported:
                raise Unsupported("it has no skills: no such feature, and no `skills/list`") from None
            server.stop()

    @staticmethod
    def text(name: str) -> str:
        return f"---\nname: {name}\ndescription: A skill that a probe planted.\n---\n\nSay hello.\n"

    def plant(self, folder: Folder, name: str) -> None:
        folder.write(f"{name}/SKILL.md", self.text(name))

    def listed(self, server: AppServer) -> set[str]:
        """The names that `skills/list` gives for the project."""
        entries = server.request("skills/list", cwds=[self._codex.project.path])["data"]
        return {skill["name"] for entry in entries for skill in entry["skills"]}


class Hooks:
    """Writes hooks.json, and approves its hooks."""

    def __init__(self, codex: Codex) -> None:
        self._codex = codex
        flag = next((name for name in ("hooks", "codex_hooks") if name in codex.features()), None)
        if not flag:
            raise Unsupported("`codex features list` shows no hooks feature")
        codex.configure(features={flag: True})

    def on_session_start(self, command: str, **top_level: Any) -> None:
        """Write hooks.json. Keywords become keys beside `hooks`."""
        self.on("SessionStart", command, **top_level)

    def on(self, event: str, command: str, **top_level: Any) -> None:
        """Write hooks.json, with one hook for one event."""
        hooks = {event: [{"hooks": [{"type": "command", "command": command}]}]}
        self._codex.home.write("hooks.json", json.dumps({**top_level, "hooks": hooks}))

    def trust(self) -> None:
        """Approve the hooks as a user would, on releases that ask for approval."""
        server = self._codex.app_server(experimental=True)
        try:
            entries = server.request("hooks/list", cwds=[self._codex.project.path])["data"]
        except Unsupported:
            entries = []
        server.stop()
        hooks = (hook for entry in entries for hook in entry["hooks"] if "currentHash" in hook)
        if state := {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}:
            self._codex.configure(hooks={"state": state})


class Mcp:
    """Adds fake MCP servers to Codex's configuration."""

    def __init__(self, cell: CellSandbox, codex: Codex) -> None:
        self._cell = cell
        self._codex = codex
        self._relay = Folder(cell, TOOLS).unrecorded.write("mcp_relay.py", Path(mcp_relay.__file__).read_bytes())

    def server(self, name: str, *tools: str | Json, stubborn: bool = False, **settings: Any) -> McpServer:
        """Add a server to config.toml. A stubborn one ignores the end of its stdin, and has a child."""
        server = self._make(name, tools)
        entry = {
            "command": f"{TOOLS}/python3",
            "args": ["-I", "-S", self._relay, str(server.serve_stdio()), *(["stubborn"] if stubborn else [])],
            # Newer releases give an optional server only about a second, which a loaded machine can miss.
            "required": True,
        }
        return self._add(server, entry, settings)

    def http_server(self, name: str, *tools: str | Json, **settings: Any) -> McpServer:
        """Add a server that Codex reaches by its URL."""
        server = self._make(name, tools)
        return self._add(server, {"url": server.serve_http(), "required": True}, settings)

    def oauth_server(self, name: str, *tools: str | Json, **settings: Any) -> Issuer:
        """Add a server that lets Codex in only once it has signed in with the server's issuer."""
        issuer = Issuer(self._cell, self._make(name, tools))
        self._add(issuer.server, {"url": f"{issuer.url}/mcp"}, settings)
        self._codex.configure(mcp_oauth_credentials_store="file")  # a cell has no keyring
        return issuer

    def login(self, issuer: Issuer) -> Run:
        """Run `codex mcp login` to its end, and open the address that it prints, as a browser would."""
        run = self._codex.start("mcp", "login", issuer.server.name)
        address = re.compile(rf"({re.escape(issuer.page_origin)}/authorize\S+)\s")
        self._cell.wait(lambda: address.search(run.output) or run.exit_code is not None, "an address to open")
        if found := address.search(run.output):
            self._codex.spawn(["python3", "-I", "-S", "-c", _BROWSER, found[1]], shown_as="").wait()
        return run.wait()

    def _make(self, name: str, tools: Sequence[str | Json]) -> McpServer:
        return McpServer(self._cell, name, [mcp_tool(tool) if isinstance(tool, str) else tool for tool in tools])

    def _add(self, server: McpServer, entry: Json, settings: Json) -> McpServer:
        name, settings = server.name, kept_keys(settings)
        merge_config(self._codex.home, {"mcp_servers": {name: entry | settings}})
        offered = ", ".join(tool["name"] for tool in server.tools)
        journal.note("; ".join([f"config.toml: MCP server {name}, which offers {offered}", *described(settings)]))
        return server
