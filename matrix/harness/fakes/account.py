"""A ChatGPT account that exists only in the cell: its tokens, and the service that refreshes them."""

import base64
import json
import time
from datetime import UTC, datetime
from typing import Any

from matrix.harness.fakes.mcp import McpServer
from matrix.harness.wire.exchange import NOT_FOUND, Answer, Exchange, json_answer
from matrix.harness.wire.server import HttpServer
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import Folder

AUTH_FILE = "auth.json"
_ACCOUNT_ID = "made-up-account"
_DAY = 24 * 3600
_LIFETIME = 10 * _DAY


class Account:
    """The account that Codex is signed in to. Only its newest tokens work, and a refresh token works once.

    `listed` is what `accounts/check` answers, if it `has_a_list`. `refreshes` has the outcome of each attempt, and
    `refused` counts the requests to the model that got a 401. With `unhurried` set, a refresh waits for an idle cell.
    `documents` are further answers, by the end of their route, and `apps` offers the tools of the account's apps.
    """

    def __init__(self, cell: CellSandbox, home: Folder) -> None:
        routing = {"workspace_backend_origin": "https://127.0.0.1", "account_routing_override": "NO_CONSTRAINT"}
        self.listed: list[dict[str, Any]] = [{"id": _ACCOUNT_ID, **routing}]
        self.has_a_list = True
        self.documents: dict[str, object] = {}
        self.refreshes: list[str] = []
        self.refused = 0
        self.unhurried = False
        self._cell = cell
        self._home = home.unrecorded
        self._generation = 0
        self._access_token: str | None = None
        self._refresh_token: str | None = None
        self.apps = McpServer(cell, "apps", [])
        self._server = HttpServer(cell, "account", self._answer)
        self.url = self._server.url
        self._save(age=0)

    @property
    def exchanges(self) -> list[Exchange]:
        return self._server.exchanges

    def rotate(self) -> None:
        """Put new tokens into auth.json, as another Codex would. The old ones stop working."""
        self._save(age=0)
        self._cell.note("auth.json gets new tokens, and the old ones stop working")

    def expire(self) -> None:
        """Leave auth.json with an access token that has run out, and a refresh token that still works."""
        self._save(age=3 * _LIFETIME)
        self._access_token = None
        self._cell.note("the access token in auth.json has expired")

    def refuse(self, *, refresh_too: bool = False) -> None:
        """Answer the present access token with a 401, though it looks valid."""
        self._access_token = None
        if refresh_too:
            self._refresh_token = None
        self._cell.note(f"the account refuses its access token{' and its refresh token' if refresh_too else ''}")

    def accepts(self, exchange: Exchange) -> bool:
        if self._access_token and exchange.headers.get("authorization") == f"Bearer {self._access_token}":
            return True
        self.refused += 1
        return False

    def _issue(self, age: int) -> dict[str, str]:
        self._generation += 1
        claims = {
            "email": "user@example.test",
            "exp": int(time.time()) - age + _LIFETIME,
            "jti": str(self._generation),
            "https://api.openai.com/auth": {
                "chatgpt_plan_type": "pro",
                "chatgpt_account_id": _ACCOUNT_ID,
                "chatgpt_user_id": "made-up-user",
            },
        }
        token = self._access_token = unsigned_jwt(claims)
        refresh_token = self._refresh_token = f"made-up-refresh-{self._generation}"
        return {"id_token": token, "access_token": token, "refresh_token": refresh_token}

    def _save(self, age: int) -> None:
        tokens = self._issue(age) | {"account_id": _ACCOUNT_ID}
        refreshed = datetime.fromtimestamp(time.time() - age, UTC).isoformat()
        self._home.write(AUTH_FILE, json.dumps({"OPENAI_API_KEY": None, "tokens": tokens, "last_refresh": refreshed}))

    def _answer(self, exchange: Exchange) -> Answer:
        if exchange.route.endswith("/accounts/check"):
            return json_answer(200, {"accounts": self.listed}) if self.has_a_list else NOT_FOUND
        if found := next((body for end, body in self.documents.items() if exchange.route.endswith(end)), None):
            return json_answer(200, found)
        if exchange.route == "/oauth/token":
            return self._refresh(exchange)
        return self.apps.answer_http(exchange)

    def _refresh(self, exchange: Exchange) -> Answer:
        if self.unhurried:
            self._cell.hold_back()
        with self._cell.changed:
            granted = json.loads(exchange.body).get("refresh_token") == self._refresh_token
            self.refreshes.append("granted" if granted else "refused")
            self._cell.note(f"a token refresh is {self.refreshes[-1]}")
            if granted:
                return json_answer(200, self._issue(age=0))
        return json_answer(401, {"error": {"code": "refresh_token_reused", "message": "It was already used."}})


def unsigned_jwt(claims: dict[str, Any]) -> str:
    parts = (json.dumps({"alg": "none", "typ": "JWT"}), json.dumps(claims), "unsigned")
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)


def claims_of(token: str) -> dict[str, Any]:
    return dict(json.loads(base64.urlsafe_b64decode(f"{token.split('.')[1]}==")))
