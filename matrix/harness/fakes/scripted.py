"""The fake model as a command in another language meets it: scripted from a file, and read over HTTP."""

import dataclasses
from http import HTTPStatus

from matrix.harness.fakes import reply
from matrix.harness.fakes.model import Model
from matrix.harness.fakes.reply import Reply, Response
from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import completed
from matrix.harness.wire.exchange import Answer, Exchange, json_answer
from matrix.harness.wire.server import HttpServer
from matrix.project.model_script import ScriptedReply, TokenUsage
from matrix.sandbox.cell import CellSandbox


def as_reply(scripted: ScriptedReply, model: Model) -> Reply:
    action = _action(scripted) or model.default
    return _with_usage(action, scripted.usage) if scripted.usage else action


def serve_requests(cell: CellSandbox, model: Model) -> str:
    """Returns the address at which the model's requests so far can be read."""

    def answer(_: Exchange) -> Answer:
        listed = [{"number": asked.number, "headers": asked.headers, "body": asked.body} for asked in model.requests]
        return json_answer(HTTPStatus.OK, listed)

    return HttpServer(cell, "requests-address", answer).url


def _action(scripted: ScriptedReply) -> Reply | None:
    if scripted.say is not None:
        return reply.say(scripted.say)
    if scripted.run is not None:
        return reply.run(scripted.run)
    if scripted.patch is not None:
        return reply.patch(scripted.patch.strip().removeprefix("*** Begin Patch").removesuffix("*** End Patch"))
    if scripted.call is not None:
        return reply.call(scripted.call, scripted.arguments)
    if scripted.http_error is not None:
        headers = {name: str(value) for name, value in scripted.headers.items()}
        details = {"code": scripted.code} if scripted.code else {}
        return reply.http_error(scripted.http_error, scripted.message, headers=headers, **details)
    return None


def _with_usage(action: Reply, usage: TokenUsage) -> Reply:
    def respond(request: Request) -> Response:
        response = action(request)
        counted = completed(
            f"resp_{request.number}",
            request.tokens if usage.input_tokens is None else usage.input_tokens,
            response.output,
            input_tokens_details={"cached_tokens": usage.cached_tokens},
            output_tokens=usage.output_tokens,
            output_tokens_details={"reasoning_tokens": usage.reasoning_tokens},
        )
        return dataclasses.replace(counted, then=response.then)

    return respond
