"""Record how a user's command calls Codex: its command lines, its settings, its messages, and Codex's errors."""

import contextlib
import json
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from matrix.harness import journal
from matrix.harness.drivers.config_loader import flat
from matrix.harness.scene import Scene
from matrix.harness.tasks import ScriptTask
from matrix.redaction import redacted
from matrix.results.usage import CodexCall, Usage, UsedSetting
from matrix.sandbox.folder import TOOLS, Folder
from matrix.text import last_line, one_line, printable

_LOGS = "/work/usage"
_END_OF_CALL = "\x1e\0"
_LONGEST_WORD = 2000
_DEEPEST_FIELD = 3
_COPYING_SECONDS = 0.2
_MOST_CALLS = 200
_KEPT_OUTPUT = 20_000
_COULD_BE_LISTED = re.compile(r"[\w-]{1,40}")
_ERROR = re.compile(r"^(?:\[[\d:T-]+\] )?error\b.*|^thread .* panicked.*\n?.*", re.IGNORECASE | re.MULTILINE)
_RECORDER = r"""#!/bin/bash
printf '%s\0' $$ "$@" $'\x1e' >>{logs}/calls
copy() {{ trap '' PIPE; PATH=/usr/bin:/bin exec tee -a "{logs}/$1" 2>/dev/null; }}
for file in "${{CODEX_HOME:-$HOME/.codex}}/config.toml" .codex/config.toml; do
    [[ -f $file ]] && printf '%s\0' "$(<"$file")" >>{logs}/configs
done
[[ " $* " == *" app-server "* ]] && exec < <(copy messages)
{taps}
exec {binary} "$@"
"""
# The copy can reach the command after Codex has exited, so a run that has these never decides an outcome.
_TAPS = """[[ -t 1 ]] || exec > >(copy $$.out)
[[ -t 2 ]] || exec 2> >(copy $$.err >&2)"""


@dataclass(frozen=True)
class CallLogger:
    """A script at `path` that leaves Codex the same process. `ours` are the settings that are not the user's."""

    scene: Scene
    path: str
    ours: Mapping[tuple[str, ...], Any]

    @staticmethod
    def put_on_path(scene: Scene, script: ScriptTask) -> "CallLogger":
        logs = Folder(scene.cell, _LOGS).unrecorded
        for name in ("calls", "messages", "configs"):
            logs.write(name, "")
        scene.codex.spawn(["rm", f"{TOOLS}/codex"], shown_as="").check()
        text = _RECORDER.format(logs=_LOGS, binary=shlex.quote(scene.codex.binary), taps=_TAPS * script.explains)
        path = Folder(scene.cell, TOOLS).unrecorded.write("codex", text, executable=True)
        theirs = _settings_in(script.config or "")
        ours = flat(scene.codex.config) if script.setup else {}
        return CallLogger(scene, path, {key: value for key, value in ours.items() if theirs.get(key) != value})

    def usage(self) -> Usage:
        logs = Folder(self.scene.cell, _LOGS)
        command_lines = {tuple(word[:_LONGEST_WORD] for word in words) for _, words in self._calls()}
        files = map(_settings_in, set(logs.read("configs").split("\0")))
        settings = [pair for file in files for pair in file.items() if self.ours.get(pair[0]) != pair[1]]
        fields: dict[str, set[str]] = {}
        for message in _messages(logs.read("messages")):
            if isinstance(method := message.get("method"), str):
                params = message.get("params")
                fields.setdefault(method, set()).update(_paths(params, ()))
                if isinstance(params, dict) and isinstance(params.get("config"), dict):
                    settings += [((*key[0].split("."), *key[1:]), one) for key, one in flat(params["config"]).items()]
        used = {UsedSetting(key, _if_it_could_be_listed(value)) for key, value in settings}
        return Usage(sorted(command_lines), {method: sorted(paths) for method, paths in fields.items()}, sorted(used))

    def calls(self) -> tuple[list[CodexCall], str]:
        """The last calls, each with Codex's last error, and a transcript of them."""
        self.scene.cell.wait(lambda: False, "the copies of its output", _COPYING_SECONDS)
        logs, calls, transcripts = Folder(self.scene.cell, _LOGS), [], []
        for process, words in self._calls()[-_MOST_CALLS:]:
            out, err = (printable(logs.read(name)) if logs.exists(name) else "" for name in _streams(process))
            command = shlex.join(["codex", *words])
            calls.append(CodexCall(one_line(command, 500), journal.normalise(_last_error(out, err), 500)))
            transcripts.append(f"$ {command}\n--- stdout\n{_tail(out)}\n--- stderr\n{_tail(err)}\n")
        return calls, "\n".join(transcripts).encode(errors="replace").decode()

    def _calls(self) -> list[tuple[str, list[str]]]:
        """Each one's process id and arguments."""
        calls = (
            call.split("\0")[:-1] for call in Folder(self.scene.cell, _LOGS).read("calls").split(_END_OF_CALL)[:-1]
        )
        return [(call[0], call[1:]) for call in calls if call and call[0].isdecimal()]


def _streams(process: str) -> tuple[str, str]:
    return f"{process}.out", f"{process}.err"


def _tail(text: str) -> str:
    return redacted(text)[-_KEPT_OUTPUT:]


def _last_error(out: str, err: str) -> str:
    """`exec --json` and app-server report an error as a message, and everything else as a line of text."""
    for message in reversed(list(_messages(out))):
        holder = message.get("params", message) if message.get("method") == "error" else message
        error = message if message.get("type") == "error" else holder.get("error") if isinstance(holder, dict) else None
        if isinstance(error, dict) and error.get("message"):
            return str(error["message"])
    found = [*_ERROR.finditer(err)]
    if found and found[-1][0].rstrip().endswith(":"):  # the cause follows
        return err[found[-1].start() :]
    return found[-1][0] if found else last_line("\n".join(_ERROR.findall(out)))


def _messages(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        with contextlib.suppress(ValueError, RecursionError):  # either side may send anything
            if isinstance(message := json.loads(line), dict):
                yield message


def _settings_in(text: str) -> dict[tuple[str, ...], Any]:
    try:
        return flat(tomllib.loads(text.removeprefix("\ufeff")))
    except (tomllib.TOMLDecodeError, RecursionError):  # Codex took nothing from it either
        return {}


def _if_it_could_be_listed(value: object) -> str:
    """Only a short word can be one of an enum's values. Anything else is the user's, and stays in the cell."""
    return value if isinstance(value, str) and _COULD_BE_LISTED.fullmatch(value) else ""


def _paths(value: object, above: tuple[str, ...]) -> Iterator[str]:
    """The keys that hold a value, spelled as items spell fields, and `KEY=WORD` too. A list adds nothing to a path."""
    if isinstance(value, list):
        for element in value:
            yield from _paths(element, above)
    elif isinstance(value, dict) and len(above) < _DEEPEST_FIELD:
        for key, inner in value.items():
            if inner is not None:
                yield ".".join([*above, key])
                yield from _paths(inner, (*above, key))
    elif above and (word := _if_it_could_be_listed(value)):
        yield f"{'.'.join(above)}={word}"
