"""Skills and hooks, switched on in whichever way the release asks for."""

import json
from typing import Any

from matrix.harness.app_server import AppServer
from matrix.harness.codex import Codex
from matrix.harness.folder import Folder
from matrix.harness.verdict import Unsupported


class Skills:
    def __init__(self, codex: Codex) -> None:
        self._codex = codex
        # Skills began behind a feature flag, which went once they were always on.
        if "skills" in codex.features():
            codex.configure(features={"skills": True})
        else:
            server = codex.app_server()
            self.listed(server)
            server.stop()

    def text(self, name: str) -> str:
        return f"---\nname: {name}\ndescription: A skill that a probe planted.\n---\n\nSay hello.\n"

    def plant(self, folder: Folder, name: str) -> None:
        folder.write(f"{name}/SKILL.md", self.text(name))

    def listed(self, server: AppServer) -> set[str]:
        """The names that `skills/list` gives for the project."""
        entries = server.request("skills/list", cwds=[self._codex.project.path])["data"]
        return {skill["name"] for entry in entries for skill in entry["skills"]}


class Hooks:
    def __init__(self, codex: Codex) -> None:
        self._codex = codex
        flag = next((name for name in ("hooks", "codex_hooks") if name in codex.features()), None)
        if not flag:
            raise Unsupported("`codex features list` shows no hooks feature")
        codex.configure(features={flag: True})

    def on_session_start(self, command: str, **top_level: Any) -> None:
        """Write hooks.json. Keywords become keys beside `hooks`."""
        hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}
        self._codex.home.write("hooks.json", json.dumps({**top_level, "hooks": hooks}))

    def trust(self) -> None:
        """Approve the hooks as a user would, on releases that ask for approval."""
        server = self._codex.app_server(experimental=True)
        try:
            entries = server.request("hooks/list", cwds=[self._codex.project.path])["data"]
        except Unsupported:
            entries = []
        server.stop()
        for hook in (hook for entry in entries for hook in entry["hooks"] if "currentHash" in hook):
            self._codex.configure(hooks={"state": {hook["key"]: {"trusted_hash": hook["currentHash"]}}})
