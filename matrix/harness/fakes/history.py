"""What requests leave out over a WebSocket, and in the first releases, because the server is to remember it."""

from typing import Any

from matrix.harness.fakes.request import input_items
from matrix.harness.fakes.response import Response
from matrix.sandbox.cell import CellError

Body = dict[str, Any]


class Conversations:
    """The conversation so far, by the id of each response."""

    def __init__(self) -> None:
        self._after: dict[str, Body] = {}

    def whole(self, sent: Body) -> Body:
        """The request as it would be over HTTP."""
        previous = sent.get("previous_response_id")
        if not previous:
            return sent
        if previous not in self._after:
            raise CellError(f"Codex goes on from the response {previous}, which the model never completed")
        earlier = self._after[previous]
        return earlier | sent | {"input": [*earlier["input"], *input_items(sent)]}

    def remember(self, body: Body, response: Response) -> None:
        if response.events and (response_id := response.events[-1].get("response", {}).get("id")):
            inherited = {key: body[key] for key in ("instructions", "tools") if key in body}
            self._after[response_id] = inherited | {"input": [*input_items(body), *response.output]}
