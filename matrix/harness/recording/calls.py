"""Facts from a call to app-server."""

from typing import Any

from matrix.harness.drivers.app_server import AppServer
from matrix.harness.recording.facts import Recording, sentence
from matrix.results.items import Facts


def record_call(recording: Recording, server: AppServer, method: str, case: str, **envelope: Any) -> None:
    """Make the call, and record how it ended under the name `case`. A method that is not there leaves no fact."""
    answer = server.call(method, **envelope)
    name = f"call:{method} ({case})" if case else f"call:{method}"
    if not answer:
        recording.put(name, Facts(values=("no answer",)))
    elif "error" not in answer:
        recording.put(name, Facts(values=("ok",)))
        recording.shape(f"reply:{method}", answer["result"])
    elif f"unknown variant `{method}`" not in (message := str(answer["error"].get("message"))):
        recording.put(name, Facts(values=(f"error {answer['error'].get('code')}",), note=sentence(message)))
