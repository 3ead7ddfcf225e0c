"""A project's own instructions, config, skills and hooks, in each kind of folder that a thread can start in."""

import json
from dataclasses import dataclass
from posixpath import normpath

from matrix.harness.drivers.extensions import Hooks, Skills
from matrix.harness.recording.calls import complaint
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.furniture import GIT
from matrix.harness.recording.threads import server_with_threads, try_a_turn
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup
from matrix.sandbox.folder import Folder

_WORDS = "words-of-the-project"
_HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"echo {_WORDS}"}]}]}})
# Each has the words by which a request shows that it was read.
_FILES = {
    "AGENTS.md": ("AGENTS.md", "MARK"),
    ".codex/config.toml": (".codex/config.toml", 'developer_instructions = "MARK"'),
    "skill in .codex/skills": (".codex/skills/a/SKILL.md", Skills.text("MARK")),
    "skill in .agents/skills": (".agents/skills/b/SKILL.md", Skills.text("MARK")),
}


@dataclass(frozen=True)
class _Layout:
    """`set_up` runs in a new folder, which has this `trust`. `files` and `cwd` are relative to that folder."""

    name: str
    set_up: str = "git init -q"
    trust: str | None = "trusted"
    files: str = ""
    cwd: str = ""


_WORKTREE = f"git init -q; {GIT} commit -q --allow-empty -m Start; git worktree add -q ../linked"
_LAYOUTS = (
    _Layout("a trusted repository"),
    _Layout("a trusted folder outside git", set_up="true"),
    _Layout("the thread in a subfolder", "git init -q; mkdir inner", cwd="/inner"),
    _Layout("both itself and the thread in a subfolder", files="/inner", cwd="/inner"),
    _Layout("both itself and the thread in a linked worktree", _WORKTREE, files="/../linked", cwd="/../linked"),
    _Layout("the thread's folder reached through a link", "git init -q; ln -s $PWD ../link", cwd="/../link"),
    _Layout("a repository that is marked as untrusted", trust="untrusted"),
    _Layout("a repository that config.toml does not list", trust=None),
)


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    if {"hooks", "codex_hooks"} & codex.features().keys():
        Hooks(codex)
    places = {layout: _lay_out(scene, layout, f"folder-{number}") for number, layout in enumerate(_LAYOUTS)}
    server = server_with_threads(codex)
    for layout, cwd in places.items():
        earlier = len(scene.model.requests)
        why = try_a_turn(server, cwd=cwd)
        control(len(scene.model.requests) > earlier, f"a turn with {layout.name} asks the model: {why}")
        read = {name: _mark(layout, name) in scene.model.last for name in _FILES}
        hooks = server.call("hooks/list", params={"cwds": [cwd]})
        if not complaint(hooks):
            read["file of hooks"] = _WORDS in str(hooks)
        for name, is_read in read.items():
            if layout.trust == "trusted":
                recording.outcome(f"loads:a project's {name} with {layout.name}", "loaded" if is_read else "ignored")
            else:  # some people rely on each answer
                recording.add(f"handling:the {name} of {layout.name}", "gets read" if is_read else "stays unread")


def _lay_out(scene: Scene, layout: _Layout, name: str) -> str:
    """Returns the folder to start in."""
    codex, top = scene.codex, (scene.codex.outside / name).make()
    codex.shell(f"cd {top}; {layout.set_up}")
    if layout.trust:
        codex.configure(projects={top.path: {"trust_level": layout.trust}})
    folder = Folder(scene.cell, normpath(top.path + layout.files)).unrecorded
    for shown, (file, content) in _FILES.items():
        folder.write(file, content.replace("MARK", _mark(layout, shown)))
    folder.write(".codex/hooks.json", _HOOKS)
    return normpath(top.path + layout.cwd)


def _mark(layout: _Layout, file: str) -> str:
    """Each has its own, so that what an earlier thread read cannot pass for this one's."""
    return f"{_WORDS}-{_LAYOUTS.index(layout)}-{list(_FILES).index(file)}"
