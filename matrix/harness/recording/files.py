"""Facts from what Codex left on disk: its files, its rollouts and its databases."""

import contextlib
import json
import re
import sqlite3
import tempfile
from pathlib import Path

from matrix.harness.drivers.codex import Codex
from matrix.harness.journal import normalise
from matrix.harness.recording.facts import Recording
from matrix.sandbox.folder import Folder

# These come and go with timing.
_FLEETING = re.compile(r"(^|/)(\.?tmp|log|shell_snapshots)/|-(wal|shm|journal)$|\.(lock|tmp|pid|sock)$|^\.tmp")


def record_home(recording: Recording, codex: Codex) -> None:
    home = codex.home
    listing = codex.spawn(["find", home.path, "-mindepth", "1", "-maxdepth", "2", "-printf", r"%P\n"], shown_as="")
    for name in listing.wait().stdout.splitlines():
        if not _FLEETING.search(name) and not name.startswith("sessions/"):
            recording.add(f"home:{normalise(name)}")
        if name.endswith(".sqlite"):
            _database(recording, home, name)
        elif name.endswith(".jsonl") and "/" not in name:
            for line in filter(None, home.read(name).split("\n")):
                recording.shape(f"home:{name}", json.loads(line))
    for name in (home / "sessions").list():
        if home.kind(f"sessions/{name}") == "file":
            recording.add(f"home:sessions/{normalise(name)}")
    record_rollouts(recording, codex)
    for name in codex.project.list():
        if name.startswith(".") and "/" not in name:
            recording.add(f"effect:the project has {name}")


def record_rollouts(recording: Recording, codex: Codex) -> None:
    for rollout in codex.rollouts.values():
        _rollout(recording, codex.home.read(rollout))


def _rollout(recording: Recording, text: str) -> None:
    for line in text.split("\n")[:-1]:
        record = json.loads(line)
        payload = record.get("payload") if isinstance(record.get("payload"), dict) else None
        kind = record.get("type") or record.get("record_type") or "header"
        if payload:
            recording.shape("rollout:every record", record, without=["type", "payload"])
        name = f"{kind}/{payload['type']}" if payload and isinstance(payload.get("type"), str) else kind
        recording.shape(f"rollout:{name}", payload or record, without=["type"])


def _database(recording: Recording, home: Folder, name: str) -> None:
    """Its tables and columns, from a copy. The number in a file's name is left to `home:`."""
    label = re.sub(r"_\d+(?=\.sqlite)", "", name)
    with tempfile.TemporaryDirectory() as scratch:
        for part in (f"{name}-wal", name):  # in this order, a log that is folded in meanwhile is not lost
            with contextlib.suppress(FileNotFoundError):
                Path(scratch, Path(part).name).write_bytes(home.read_bytes(part))
        with contextlib.closing(sqlite3.connect(Path(scratch, Path(name).name))) as database:
            query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
            for table, column in database.execute(query):
                if not table.startswith(("_", "sqlite_")):
                    for fact in (label, f"{label} {table}", f"{label} {table}.{column}"):
                        recording.add(f"database:{fact}")
