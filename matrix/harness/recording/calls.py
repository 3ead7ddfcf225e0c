"""Facts from a call to app-server."""

from typing import Any

from matrix.harness.drivers.app_server import ENDS_OF_TURN, AppServer, Message, Thread
from matrix.harness.drivers.protocol_schema import Schema, declared
from matrix.harness.recording.facts import Recording, sentence
from matrix.harness.recording.samples import Samples

_WARNINGS = ("warning", "configWarning", "deprecationNotice")


class Answerer:
    """Answers whatever app-server asks of its client, with the first answer that the schema allows."""

    def __init__(self, bundle: Schema) -> None:
        self._replies = {message.name: message.reply for message in declared(bundle)}
        self._samples = Samples({}, bundle)

    def answer(self, server: AppServer) -> None:
        for request in server.unanswered:
            server.respond(request, **self._samples.of({"$ref": self._replies.get(request["method"])}) or {})

    def through_a_turn(self, thread: Thread, **params: Any) -> None:
        server, start = thread.server, len(thread.server.messages)
        thread.start_turn("hello", **params)

        def has_ended() -> bool:
            """A sub-agent's turns end on the same connection."""
            ends = (message for message in server.messages[start:] if message.get("method") in ENDS_OF_TURN)
            return any(
                thread.id in (end["params"].get("threadId"), end["params"].get("conversationId")) for end in ends
            )

        while not has_ended():
            server.wait_until(lambda: server.unanswered or has_ended(), "the turn to end")
            self.answer(server)


def record_call(recording: Recording, server: AppServer, method: str, case: str, **envelope: Any) -> None:
    """Make the call, and record how it ended under the name `case`. A method that is not there leaves no fact."""
    answer = server.call(method, **envelope)
    if not is_unknown(method, answer):
        record_answer(recording, f"call:{method} ({case})" if case else f"call:{method}", method, answer)


def record_answer(recording: Recording, name: str, method: str, answer: Message | None) -> None:
    if not answer:
        recording.outcome(name, "no answer")
    elif "error" in answer:
        recording.outcome(name, f"error {answer['error'].get('code')}", complaint(answer))
    else:
        recording.outcome(name, "ok")
        recording.shape(f"reply:{method}", answer["result"])


def complaint(answer: Message | None) -> str:
    """Nothing if the call had a result."""
    return str(answer.get("error", {}).get("message", "")) if answer else "no answer"


def is_unknown(method: str, answer: Message | None) -> bool:
    return f"unknown variant `{method}`" in complaint(answer)


def record_messages(recording: Recording, messages: list[Message]) -> None:
    """The notifications and requests among them."""
    for message in messages:
        if method := message.get("method"):
            params = message.get("params") or {}
            recording.shape(f"message:{method}", params)
            recording.shape("message:every message", message, without=["id", "method", "params"])
            if method in _WARNINGS:
                recording.add(f"warning:{sentence(str(params.get('message') or params.get('summary')))}")
