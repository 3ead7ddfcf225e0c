"""A command under sandboxes that people set up themselves: writable roots, built-in profiles and special paths."""

from collections.abc import Iterator
from typing import Any

from matrix.harness.drivers.config_file import CONFIG_FILE, merge_config
from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.output import last_output
from matrix.harness.recording.threads import server_with_threads, try_a_turn
from matrix.harness.recording.work import if_offered, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

# No release lists these names, so they are all that any has been seen to take.
_BUILT_IN = (":workspace", ":danger-no-sandbox", ":danger-full-access")
_FOR_THE_PROJECT = (":project_roots", ":workspace_roots")
_WORK = "echo > /dev/null && echo > written && echo worked-$((1+1))"

Config = dict[str, Any]


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.shell("git init -q; mkdir ../outside/real; ln -s real ../outside/link; touch ../outside/file")
    control("worked-2" in codex.shell(_WORK).stdout, "without Codex, the command works")
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}}, approval_policy="never")
    server, plain = server_with_threads(codex), codex.home.read(CONFIG_FILE)

    def works_with(config: Config) -> bool:
        codex.home.unrecorded.write(CONFIG_FILE, plain)
        merge_config(codex.home, config)
        scene.model.script(if_offered(reply.run(_WORK)))
        earlier = len(scene.model.requests)  # a turn that asks nothing must not pass on the last one's output
        try_a_turn(server, cwd=codex.project.path)
        return any("worked-2" in last_output(request) for request in scene.model.requests[earlier:])

    settings = dict(_workspace_write(scene))
    # Some releases read profiles without obeying them, and there any name would seem to work.
    if codex.knows_key("default_permissions") and not works_with(_profile({":root": "read"})):
        settings |= _profiles(scene)
    for setting, config in settings.items():
        what = f"a command that writes to /dev/null and the workspace can finish under {setting}"
        record_effect(recording, what, works_with(config))


def _workspace_write(scene: Scene) -> Iterator[tuple[str, Config]]:
    outside = scene.codex.outside
    tables = {
        "network access": {"network_access": True},
        "/dev as a writable root": {"writable_roots": ["/dev"]},
        "a link as a writable root": {"writable_roots": [outside.locate("link")]},
        "a file as a writable root": {"writable_roots": [outside.locate("file")]},
    }
    for name, table in tables.items():
        yield f"workspace-write with {name}", {"sandbox_mode": "workspace-write", "sandbox_workspace_write": table}


def _profiles(scene: Scene) -> Iterator[tuple[str, Config]]:
    for name in _BUILT_IN:
        yield f"the built-in profile `{name}`", {"default_permissions": name}
    for name in _FOR_THE_PROJECT:
        yield f"a permission profile that opens `{name}`", _profile({":root": "read", name: "write"})
    denying = _profile({":root": "write", scene.codex.outside.locate("real"): "none"})
    yield "a permission profile that opens `:root` and denies one folder", denying


def _profile(filesystem: dict[str, str]) -> Config:
    return {"default_permissions": "mine", "permissions": {"mine": {"filesystem": filesystem}}}
