"""HTTP to the registry: credentials, proxies, redirects and retries."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urljoin, urlsplit

import requests
import tenacity

from matrix import __version__
from matrix.errors import FaultError, UsageError
from matrix.releases.npmrc import NpmConfig, basic_authorization, without_credentials

T = TypeVar("T")

_RETRIED_STATUSES = {408, 420, 429, *range(500, 600)}
_MAX_REDIRECTS = 10
_LONGEST_PAUSE = 60.0


class TransientError(Exception):
    """Another attempt may succeed."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class NotFoundError(FaultError):
    """The registry does not have the file."""


class RegistryHttp:
    """Fetches from one registry as npm would, by npm's settings."""

    def __init__(self, config: NpmConfig, registry: str, notify: Callable[[str], None]) -> None:
        self._config = config
        self._registry = urlsplit(registry)
        self._notify = notify
        self._attempts = 1 + int(self._number("fetch-retries", 4))
        self._back_off = tenacity.wait_exponential(multiplier=self._number("fetch-retry-mintimeout", 500) / 1000)
        self._timeout = self._number("fetch-timeout", 30_000) / 1000 or None

    def get(self, url: str, consume: Callable[[Iterator[bytes], int | None], T]) -> T:
        """Give `consume` the body and its length; start over when either side raises TransientError."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(self._attempts),
            wait=self._pause,
            before_sleep=lambda state: self._notify(
                f"{url}: {_failure(state)}; trying again in {state.upcoming_sleep:g} s"
            ),
            reraise=True,
        )
        try:
            result: T = retrying(self._get_once, url, consume)
        except TransientError as error:
            raise FaultError(
                f"Gave up on {url} after {self._attempts} attempts: {error}. "
                "Check the network and npm's registry setting, then try again."
            ) from None
        return result

    def _get_once(self, url: str, consume: Callable[[Iterator[bytes], int | None], T]) -> T:
        try:
            with requests.Session() as session, self._open(session, url) as response:
                length = response.headers.get("Content-Length", "")
                return consume(response.iter_content(1 << 20), int(length) if length.isdecimal() else None)
        except requests.exceptions.SSLError as error:
            raise FaultError(
                f"Cannot verify {url}: {_root_cause(error)}. Set npm's `cafile` to your CA's certificate."
            ) from None
        except requests.RequestException as error:
            raise TransientError(_root_cause(error)) from None

    def _pause(self, state: tenacity.RetryCallState) -> float:
        """The back-off, or longer if the registry asks for that."""
        return min(max(self._back_off(state), _failure(state).retry_after), _LONGEST_PAUSE)

    def _open(self, session: requests.Session, url: str) -> requests.Response:
        # Redirects are followed here so that each hop gets its own credentials, or none.
        for _ in range(_MAX_REDIRECTS):
            response = session.get(
                url,
                headers={"User-Agent": f"codex-matrix/{__version__}", "Accept": "application/json, */*"},
                auth=self._authorize,
                proxies=self._proxies(url),
                verify=self._verify,
                timeout=self._timeout,
                stream=True,
                allow_redirects=False,
            )
            if response.status_code == 200:
                return response
            response.close()
            if not response.is_redirect:
                raise _refusal(url, response)
            url = urljoin(url, response.headers["Location"])
        raise FaultError(f"{url} redirects in a loop. Check npm's registry setting.")

    @cached_property
    def _verify(self) -> bool | str:
        """What requests should check certificates against. It takes only a file."""
        if self._config.settings.get("strict-ssl") == "false":
            return False
        certificates, extra = self._config.certificates(), Path(os.environ.get("NODE_EXTRA_CA_CERTS", ""))
        if certificates is None and extra.is_file():
            usual = os.environ.get("REQUESTS_CA_BUNDLE") or requests.utils.DEFAULT_CA_BUNDLE_PATH
            certificates = "\n".join(path.read_text(errors="replace") for path in (Path(usual), extra))
        if certificates is None:
            return True
        descriptor, bundle = tempfile.mkstemp(suffix=".pem")
        weakref.finalize(self, os.unlink, bundle)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(certificates)
        return bundle

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        target, own = urlsplit(request.url or ""), self._registry
        if (target.scheme, own.scheme) == ("http", "https"):
            return request
        header = self._config.authorization(target.geturl())
        if not header and (target.hostname, target.port) == (own.hostname, own.port):
            # npm sends a registry's credentials to any path on its host, where some keep their tarballs.
            header = self._config.authorization(own.geturl())
            if not header and own.username:
                header = basic_authorization(unquote(own.username), unquote(own.password or ""))
        if header:
            request.headers["Authorization"] = header
        return request

    def _proxies(self, url: str) -> dict[str, str]:
        """What npm's settings add to the proxy variables that requests reads itself."""
        exempt = self._config.settings.get("noproxy") or os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        if exempt and requests.utils.should_bypass_proxies(url, exempt):
            return {"no_proxy": exempt}
        proxy = self._config.proxy()
        return {"http": proxy, "https": proxy} if proxy else {}

    def _number(self, setting: str, default: int) -> float:
        value = self._config.settings.get(setting, str(default))
        if not value.isdecimal():
            raise UsageError(f"npm's `{setting}` setting is {value!r}. Make it a whole number.")
        return float(value)


def _failure(state: tenacity.RetryCallState) -> TransientError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientError)  # nothing else is retried
    return error


def _refusal(url: str, response: requests.Response) -> Exception:
    status = response.status_code
    if status in _RETRIED_STATUSES:
        wait = response.headers.get("Retry-After", "")
        return TransientError(f"HTTP {status}", float(wait) if wait.isdecimal() else 0)
    if status in (401, 403):
        return FaultError(f"{url} answered HTTP {status}. Check this registry's token in .npmrc (`npm login`).")
    kind = NotFoundError if status in (404, 410) else FaultError
    return kind(f"{url} answered HTTP {status}. Check that the registry carries @openai/codex.")


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return without_credentials(str(error) or type(error).__name__)
