"""The file that scripts the fake model for a command in any language."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from matrix.errors import UsageError, did_you_mean
from matrix.project.typed_files import parse_table, parse_toml, read_typed_file

_ACTIONS = ("say", "run", "patch", "call", "http_error")
_GOES_WITH = {"arguments": "call", "message": "http_error", "code": "http_error", "headers": "http_error"}
_EXAMPLE = 'Write [[reply]] tables in TOML, or a list in JSON, such as [{"run": "ls"}, {"say": "Done."}].'
HeaderName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9-]+\Z")]
HeaderValue = Annotated[str, Meta(pattern=r"\A[!-~]([ -~]*[!-~])?\Z")]
Count = Annotated[int, Meta(ge=0)]


class TokenUsage(Struct, frozen=True, forbid_unknown_fields=True):
    """The tokens that a reply reports. With no `input_tokens`, they follow from the request's size."""

    input_tokens: Count | None = None
    output_tokens: Count = 5
    cached_tokens: Count = 0
    reasoning_tokens: Count = 0


class ScriptedReply(Struct, frozen=True):
    """One answer of the model. It has at most one of the actions; with none, it says the usual sentence."""

    say: str | None = None
    run: str | None = None
    patch: str | None = None
    call: str | None = None
    arguments: dict[str, Any] = {}
    http_error: Annotated[int, Meta(ge=400, le=599)] | None = None
    message: str = ""
    code: str | None = None
    headers: dict[HeaderName, HeaderValue | int] = {}
    usage: TokenUsage | None = None


def read_model_script(path: Path) -> list[ScriptedReply]:
    text = read_typed_file(path)
    if path.suffix.lower() == ".toml":
        table = parse_toml(text, path)
    elif path.suffix.lower() == ".json":
        table = parse_table(text, path, "JSON", _json_as_table)
    else:
        raise UsageError(f"--model-script {path}: its name must end in .toml or .json. {_EXAMPLE}")
    name, entries = next(iter(table.items()), ("", None))
    if len(table) != 1 or name.lower() not in ("reply", "replies") or not isinstance(entries, list) or not entries:
        raise UsageError(f"{path} does not hold one list of replies. {_EXAMPLE}")
    replies = []
    for number, entry in enumerate(entries, 1):
        try:
            replies.append(_reply(entry))
        except ValueError as error:
            raise UsageError(f"{path}: reply {number}: {error}") from None
    return replies


def _json_as_table(text: str) -> object:
    document = json.loads(text)
    return {"reply": document} if isinstance(document, list) else document


def _reply(entry: object) -> ScriptedReply:
    if not isinstance(entry, dict):
        raise ValueError(f"it is not a table of keys. {_EXAMPLE}")
    keys = {key.lower().replace("-", "_"): value for key, value in entry.items() if value is not None}
    known = ScriptedReply.__struct_fields__
    for key in keys:
        if key not in known:
            raise ValueError(f"{key!r} is none of {', '.join(known)}.{did_you_mean(key, known)}")
        if key in _GOES_WITH and _GOES_WITH[key] not in keys:
            raise ValueError(f"`{key}` goes with `{_GOES_WITH[key]}`. Add that, or take it out.")
    actions = [action for action in _ACTIONS if action in keys]
    if len(actions) > 1 or not keys:
        raise ValueError(f"give it one of {', '.join(_ACTIONS)}. Each answer of the model is a reply of its own.")
    if "usage" in keys and "http_error" in keys:
        raise ValueError("an HTTP error reports no usage. Take `usage` out.")
    try:
        msgspec.json.encode(keys)  # JSON's escapes can spell what is no text
        return msgspec.convert(keys, ScriptedReply)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise ValueError(f"{error}. Mend that value.") from None
