"""What a used machine has, so that a walk's calls have something real to work on."""

import base64
import json
from typing import Any

from matrix.harness.drivers.extensions import Skills
from matrix.harness.recording.facts import MADE_UP
from matrix.harness.scene import Scene
from matrix.sandbox.folder import Folder

PLUGIN, MARKETPLACE = f"{MADE_UP}-plugin", f"{MADE_UP}-market"
MARKETPLACE_FILE = ".agents/plugins/marketplace.json"
PLUGIN_FILE = ".codex-plugin/plugin.json"
GIT = "git -c user.name=A -c user.email=a@example.test"
ONE_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"


def furnish(scene: Scene) -> None:
    """A trusted repository with a commit, a change and a picture; and a marketplace with one plugin."""
    codex = scene.codex
    codex.project.write("notes.txt", "The harbour is calm.\n")
    codex.project.write("picture.png", base64.b64decode(ONE_PIXEL))
    codex.shell(f"git init -q -b main; git add .; {GIT} commit -qm Start; echo More. >> notes.txt")
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    write_marketplace(marketplace_of(scene), {"name": PLUGIN, "version": "1.0.0", "description": "Words."})
    stay_on_loopback(scene)


def stay_on_loopback(scene: Scene) -> None:
    """A walk calls what nobody has seen yet, so any address but the cell's own leads to a closed port there."""
    proxy = f"http://127.0.0.1:{scene.cell.reserve_port()}"
    scene.codex.env |= {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost"}


def marketplace_of(scene: Scene) -> Folder:
    return scene.codex.outside / "market"


def write_marketplace(folder: Folder, manifest: dict[str, Any], **beside: Any) -> None:
    """With one plugin, which has a skill."""
    entry = {"name": PLUGIN, "source": {"source": "local", "path": f"./{PLUGIN}"}}
    folder.write(MARKETPLACE_FILE, json.dumps({"name": MARKETPLACE, "plugins": [entry], **beside}))
    (folder / PLUGIN).write(PLUGIN_FILE, json.dumps(manifest))
    (folder / PLUGIN).write(f"skills/{MADE_UP}-skill/SKILL.md", Skills.text(f"{MADE_UP}-skill"))
