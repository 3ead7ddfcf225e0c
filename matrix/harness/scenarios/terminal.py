"""A turn in the terminal interface, from its start to `/quit`."""

import json

from matrix.harness.fakes.recorders import Recorders
from matrix.harness.recording import work
from matrix.harness.recording.costs import record_home_size, record_memory, record_processes
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.files import record_home
from matrix.harness.recording.races import start_sessions_last
from matrix.harness.recording.screens import record_screen
from matrix.harness.recording.traffic import record_account, record_model
from matrix.harness.recording.turns import record_notifications
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_LOG = "session.jsonl"


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex, server = scene.codex, work.add_server(scene)
    start_sessions_last(server)
    notifier = Recorders(scene.cell).command("notifier")
    codex.configure(notify=[notifier.command], sandbox_mode="danger-full-access", approval_policy="never")
    codex.env |= {"CODEX_TUI_RECORD_SESSION": "1", "CODEX_TUI_SESSION_LOG_PATH": codex.outside.locate(_LOG)}
    terminal = codex.tui()
    work.script_a_turn(scene)
    terminal.turn("opening prompt")
    codex.settle()
    record_notifications(recording, notifier.seen)
    record_memory(recording, scene, "the terminal")
    before = terminal.text
    terminal.quit()
    record_screen(recording, "after /quit", terminal.text, earlier=before)
    _record_session_log(recording, scene)
    record_effect(
        recording,
        "a process outlives the terminal interface",
        not codex.eventually(lambda: not scene.cell.call("occupied"), "its helpers to end"),
    )
    record_processes(recording, scene, "the processes left after `/quit`")
    record_home_size(recording, scene, "after a session in the terminal")
    work.record_work(recording, scene, server)
    record_model(recording, scene)
    record_account(recording, scene)
    record_home(recording, codex)


def _record_session_log(recording: Recording, scene: Scene) -> None:
    """Wrappers follow it to learn what the terminal is doing. Its `app_event` records are Codex's own business."""
    outside = scene.codex.outside
    for line in outside.read(_LOG).split("\n")[:-1] if outside.exists(_LOG) else ():
        record = json.loads(line)
        recording.add(f"home:(the session log) {record.get('kind')}")
        payload = record.get("payload")
        if isinstance(payload, dict) and (kind := payload.get("msg", payload).get("type")):
            recording.add(f"home:(the session log) {record.get('kind')}.{kind}")
