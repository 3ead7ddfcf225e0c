"""npm's configuration, read in npm's order: environment, project, user, global."""

import base64
import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from matrix import redaction
from matrix.errors import FaultError, UsageError
from matrix.project.pins.workspace import package_folder, workspace_root

_REMEDY = "Pass --registry URL, set npm_config_registry, or install npm."
_CREDENTIAL_KEYS = ("_authToken", "_auth", "_password")


@dataclass(frozen=True, repr=False)
class NpmConfig:
    """npm's settings. The members of a list, such as `ca[]`, are joined by commas."""

    settings: Mapping[str, str]

    @classmethod
    def load(cls) -> "NpmConfig":
        settings = dict(_from_environment())
        settings = _read(_project_root() / ".npmrc") | settings
        settings = _read(_path(settings.get("userconfig", "~/.npmrc"))) | settings
        if global_file := _global_file(settings):
            settings = _read(global_file) | settings
        redaction.learn_addresses(settings.values())
        redaction.learn_settings({key: value for key, value in settings.items() if key.endswith(_CREDENTIAL_KEYS)})
        return cls(settings)

    def registry(self, option: str | None = None) -> str:
        url = option or self.settings.get("@openai:registry") or self.settings.get("registry") or _ask_npm()
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise UsageError(
                f"The registry {without_credentials(url)!r} is not an http(s) URL. "
                "Correct --registry or npm's `registry` setting."
            )
        return url.rstrip("/") + "/"

    def authorization(self, url: str) -> str | None:
        """The header for `url`, from the credentials whose `//host/path/` is its longest prefix."""
        parts = urlsplit(url)
        default_port = ":443" if parts.scheme == "https" else ":80"
        host = parts.netloc.rpartition("@")[2].lower().removesuffix(default_port)
        scope = f"//{host}{parts.path}"
        while len(scope) > len("//"):
            if token := self.settings.get(f"{scope}:_authToken"):
                return f"Bearer {token}"
            if pair := self.settings.get(f"{scope}:_auth"):
                return f"Basic {pair}"
            user, password = (self.settings.get(f"{scope}:{key}") for key in ("username", "_password"))
            if user and password:
                return basic_authorization(user, _decode_password(password))
            scope = re.sub(r"([^/]+|/)$", "", scope)
        return None

    def proxy(self) -> str | None:
        chosen = self.settings.get("https-proxy") or self.settings.get("proxy")
        return None if chosen in (None, "false", "null") else chosen

    def certificates(self) -> str | None:
        """The authorities to trust in place of the usual ones, as PEM."""
        cafile, inline = (self.settings.get(name, "") for name in ("cafile", "ca"))
        if cafile not in ("", "null"):
            with contextlib.suppress(FileNotFoundError):  # which npm passes over too
                return _path(cafile).read_text(errors="replace")
        return inline.replace("\\n", "\n").replace(",", "\n") if inline not in ("", "null") else None


def basic_authorization(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def registry_variables(url: str) -> dict[str, str]:
    """The environment in which npm uses this registry. Its arguments show in `ps` and in its debug log."""
    parts, address = urlsplit(url), without_credentials(url).rstrip("/") + "/"
    variables = {"npm_config_registry": address}
    if parts.username:
        pair = basic_authorization(unquote(parts.username), unquote(parts.password or "")).removeprefix("Basic ")
        variables[f"npm_config_{address.partition(':')[2]}:_auth"] = pair
    return variables


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=//)[^/\s]*@", "", text)


def _decode_password(encoded: str) -> str:
    try:
        return base64.b64decode(encoded + "==").decode()
    except ValueError:
        raise UsageError("A `_password` in .npmrc is not base64. Encode it, as npm requires.") from None


def _from_environment() -> Iterator[tuple[str, str]]:
    for name, value in sorted(os.environ.items()):
        if name.lower().startswith("npm_config_") and value:
            key = name[len("npm_config_") :]
            yield (key if key.startswith("//") else re.sub(r"(?!^)_", "-", key).lower()), value


def _project_root() -> Path:
    package = package_folder(Path.cwd())
    try:
        return workspace_root(package, pnpm=False)
    except UsageError:  # a package.json above us that cannot be read is no workspace, to npm either
        return package


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib raises for a user with no home)


def _global_file(settings: Mapping[str, str]) -> Path | None:
    if "globalconfig" in settings:
        return _path(settings["globalconfig"])
    if "prefix" in settings:
        return _path(settings["prefix"]) / "etc/npmrc"
    node = shutil.which("node")
    return Path(node).resolve().parent.parent / "etc/npmrc" if node else None


def _read(path: Path) -> dict[str, str]:
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError:
        return {}
    settings: dict[str, str] = {}
    for line in map(str.strip, lines):
        key, equals, value = line.partition("=")
        if equals and not line.startswith(("#", ";")):
            name, value = _expand(_unquote(key)), _expand(_unquote(value))
            if name.endswith("[]"):
                name = name.removesuffix("[]")
                value = ",".join(filter(None, [settings.get(name), value]))
            settings[name] = value
    return settings


def _unquote(text: str) -> str:
    if quoted := re.match(r"""\s*(["'])(.*)\1\s*(?:[#;].*)?$""", text):
        return quoted[2]
    return re.split(r"(?<!\\)[#;]", text)[0].strip().replace("\\#", "#").replace("\\;", ";")


def _expand(text: str) -> str:
    return re.sub(r"\$\{([^${}?]+)(\?)?\}", lambda use: os.environ.get(use[1], "" if use[2] else use[0]), text)


def _ask_npm() -> str:
    """npm knows its built-in default; this project does not."""
    command = ["npm", "config", "get", "registry", "--global"]  # in a workspace member, it refuses without
    try:
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=30)
    except FileNotFoundError:
        raise FaultError(f"No npm registry is configured, and npm is not here to ask. {_REMEDY}") from None
    except (OSError, subprocess.SubprocessError) as error:
        raise FaultError(f"`{' '.join(command)}` failed: {error} {_REMEDY}") from None
    return answer.stdout.decode(errors="replace").strip()
