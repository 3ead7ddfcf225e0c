"""An OAuth issuer in front of an MCP server. It lets everyone in, and asks nothing."""

import json
from http import HTTPStatus
from urllib.parse import parse_qsl, urlencode, urlsplit

from matrix.harness.fakes.mcp import Json, McpServer
from matrix.harness.wire.exchange import NOT_FOUND, Answer, Exchange, json_answer
from matrix.harness.wire.server import HttpServer
from matrix.sandbox.cell import CellSandbox

_TOKEN = "made-up-mcp-token"


class Issuer:
    """With `names_itself` it says so in its metadata, and adds `iss` to the callback, as RFC 9207 describes.

    Its sign-in page is at `page_origin`. `authorised` counts the visits to that page, and
    `granted` the tokens that it has given out.
    """

    def __init__(self, cell: CellSandbox, server: McpServer) -> None:
        self.server = server
        self.names_itself = False
        self.authorised = 0
        self.granted = 0
        self._cell = cell
        http = HttpServer(cell, "issuer", self._answer)
        self.url = self.page_origin = http.url
        self.exchanges = server.exchanges = http.exchanges

    def _answer(self, exchange: Exchange) -> Answer:
        route = exchange.route
        if route.startswith("/.well-known/oauth-protected-resource"):
            return json_answer(HTTPStatus.OK, {"resource": f"{self.url}/mcp", "authorization_servers": [self.url]})
        if route.startswith("/.well-known/oauth-authorization-server"):
            return json_answer(HTTPStatus.OK, self._metadata())
        if route == "/register":
            return json_answer(HTTPStatus.CREATED, json.loads(exchange.body) | {"client_id": "made-up-client"})
        if route == "/authorize":
            return self._send_back(dict(parse_qsl(urlsplit(exchange.path).query)))
        if route == "/token":
            self.granted += 1
            return json_answer(HTTPStatus.OK, {"access_token": _TOKEN, "token_type": "Bearer", "expires_in": 3600})
        if route != "/mcp":
            return NOT_FOUND
        if exchange.headers.get("authorization") == f"Bearer {_TOKEN}":
            return self.server.answer_http(exchange)
        challenge = f'Bearer resource_metadata="{self.url}/.well-known/oauth-protected-resource"'
        return Answer(HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": challenge})

    def _metadata(self) -> Json:
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.page_origin}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": self.names_itself,
        }

    def _send_back(self, asked: dict[str, str]) -> Answer:
        self.authorised += 1
        query = {"code": "made-up-code", "state": asked["state"]} | ({"iss": self.url} if self.names_itself else {})
        self._cell.note(f"the issuer sends the browser back with {', '.join(query)}")
        return Answer(HTTPStatus.FOUND, headers={"Location": f"{asked['redirect_uri']}?{urlencode(query)}"})
