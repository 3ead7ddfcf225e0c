"""config.toml, which Codex and the probe both write."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w

from matrix.harness.verdict import ControlFailed
from matrix.sandbox.folder import Folder

CONFIG_FILE = "config.toml"


def read_config(home: Folder) -> dict[str, Any]:
    try:
        return tomllib.loads(home.read(CONFIG_FILE))
    except FileNotFoundError:
        return {}
    except tomllib.TOMLDecodeError as error:
        raise ControlFailed(f"cannot read {home.locate(CONFIG_FILE)}: {error}") from None


def merge_config(home: Folder, settings: Mapping[str, Any]) -> None:
    """Merge into the file as it is now. Tables merge, and None removes a key."""
    home.unrecorded.write(CONFIG_FILE, tomli_w.dumps(_merged(read_config(home), settings)))


def described(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Each setting as `dotted.key = value`."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from described(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} unset" if value is None else f"{prefix}{key} = {json.dumps(value, default=str)}"


def _merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, Mapping):
            merged[key] = _merged(merged[key] if isinstance(merged.get(key), dict) else {}, value)
        else:
            merged[key] = value
    return merged
