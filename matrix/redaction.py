"""A user's secrets: what counts as one, and their removal from whatever leaves this program.

Each input that can hold a secret is shown to a `learn_` function as it is read. All text on its way out, and all text
that is about to be cut short, goes through `redacted`.
"""

import base64
import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import quote, unquote

HIDDEN = "…"
# A shorter value is hidden only beside its name: alone, it would match inside words and numbers that are ours.
_SHORTEST_ALONE = 6
_SHORTEST_INSIDE_A_WORD = 10
_SECRET_NAME = re.compile(r"token|key|secret|pass|auth|credential|cookie|header", re.IGNORECASE)
_FREE_TEXT_NAME = re.compile(r"env|url|arg|command|query|^set$|notify", re.IGNORECASE)
_HARMLESS_VALUE = re.compile(r"[a-z][a-z_-]{0,23}|gpt-[\w.-]{1,20}|\d{1,16}(\.\d+)*")
_VERSION = re.compile(r"\d+\.\d+\.\d+(-[a-z]+(\.\d+)*)?")
_RANDOM_PART = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{8,}|[A-Za-z]{24,}")
_USER_IN_ADDRESS = re.compile(r"(?<=://)[^/\s\"]*@")
_PASSWORD_IN_ADDRESS = re.compile(r"://([^\s/:@]*):(?!\d+/)(\S+)@")
_PAIR = re.compile(r"""(?<![\w.-])(-{0,2}[A-Za-z_][\w."-]{0,200})=("[^"]*"|'[^']*'|\S+)""")
_AFTER_ITS_NAME = re.compile(r"(?i)(?:--[\w-]*(?:token|key|secret|password)|bearer) +([^\s'\"-][^\s'\"]*)")
_SECRET_IN_SOURCE = re.compile(
    rf"""((?:{_SECRET_NAME.pattern})[\w-]*["']?(?: *[=:,] *| +(?=[^\s=:-]))(?:["'`]?bearer )?|bearer )"""
    r"""(?:"[^"]*"|'[^']*'|[^\s"',]+)""",
    re.IGNORECASE,
)
_RANDOM_WORD = re.compile(r"(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{16,}|[A-Za-z]{32,}")

_replacements: dict[str, str] = {}


def redacted(text: str) -> str:
    if _replacements:
        text = _pattern(tuple(_replacements)).sub(lambda found: _replacements[found[0]], text)
    return _USER_IN_ADDRESS.sub(f"{HIDDEN}@", text) if "@" in text else text


def of_source(line: str) -> str:
    """A line of someone's code, without what follows a name such as `token`, and without what looks random."""
    learn_addresses([line])
    return redacted(_RANDOM_WORD.sub(HIDDEN, _SECRET_IN_SOURCE.sub(rf"\1{HIDDEN}", line)))


def redacted_data(data: object) -> object:
    """The same for every string in lists and dicts."""
    if isinstance(data, dict):
        return {redacted_data(key): redacted_data(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(redacted_data, data))
    return redacted(data) if isinstance(data, str) else data


def learn_addresses(texts: Iterable[str]) -> None:
    """The passwords of any addresses in these texts."""
    for user, password in (found for text in texts for found in _PASSWORD_IN_ADDRESS.findall(text)):
        _replacements[f"{user}:{password}@"] = f"{HIDDEN}@"
        learn_value(unquote(password))
        learn_value(base64.b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode())


def learn_command(words: Sequence[str]) -> None:
    """The values of `NAME=VALUE`, also within a shell's string, and of options such as `--api-key VALUE`."""
    learn_addresses(words)
    whole = [(name, value) for name, _, value in (word.partition("=") for word in words) if _PAIR.match(f"{name}=x")]
    for name, written in [*(pair for pair in whole if " " not in pair[0]), *_PAIR.findall("\n".join(words))]:
        value = written.strip("\"'")
        if name.startswith("-") and not _SECRET_NAME.search(name):
            learn_command([value])  # as in --config=KEY=VALUE
        elif value and (name.isupper() or name.startswith("-") or not is_harmless(name.split("."), value)):
            _replacements.update(dict.fromkeys(_spellings(f"{name}={written}"), f"{name}={HIDDEN}"))
            if not _PAIR.search(value) or _SECRET_NAME.search(name):
                learn_value(value)
    for value in _AFTER_ITS_NAME.findall(" ".join(words)):
        learn_value(value)


def learn_settings(settings: Mapping[str, object]) -> None:
    """The values of a config.toml, except plain words under harmless keys."""
    for key, value in values_of(settings):
        learn_addresses([value])
        if not is_harmless(key, value):
            learn_value(value)


def learn_lines(text: str) -> None:
    """The same for a config.toml that does not parse, and whose lines Codex will quote."""
    for name, _, written in (line.partition("=") for line in text.splitlines()):
        for value in (written.strip(), *re.split(r"[\"']", written)[1::2]):
            learn_settings({name: value.strip("\"'")})


def learn_value(value: str) -> None:
    """Codex may quote, escape or respace a value, so its other spellings and its random parts are hidden too."""
    if len(value) >= _SHORTEST_ALONE and not _VERSION.fullmatch(value):
        _replacements.update(dict.fromkeys([*_spellings(value), *_RANDOM_PART.findall(value)], HIDDEN))


def forget(public: Iterable[str]) -> None:
    """For Codex's own words, which a user's file may hold as a command's arguments, and which our sentences need."""
    for word in public:
        _replacements.pop(word, None)


def learnt() -> dict[str, str]:
    """What `adopt` takes, in a process that works for this one."""
    return dict(_replacements)


def adopt(replacements: Mapping[str, str]) -> None:
    _replacements.update(replacements)


def is_harmless(key: Sequence[str], value: str) -> bool:
    may_be_secret = any(_SECRET_NAME.search(name) or _FREE_TEXT_NAME.search(name) for name in key)
    return not may_be_secret and bool(_HARMLESS_VALUE.fullmatch(value))


def values_of(value: object, key: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string and number within `value`, with the keys that lead to it."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from values_of(inner, (*key, name))
    elif isinstance(value, list):
        for inner in value:
            yield from values_of(inner, key)
    elif not isinstance(value, bool):
        yield key, str(value)


def _spellings(value: str) -> set[str]:
    in_json = json.dumps(value)[1:-1]
    in_a_shell = value.replace("'", "'\"'\"'")
    in_an_address = quote(value, safe="", errors="replace")
    return {value, " ".join(value.split()), in_json, json.dumps(in_json)[1:-1], in_a_shell, in_an_address} - {""}


@functools.lru_cache(maxsize=1)
def _pattern(secrets: tuple[str, ...]) -> re.Pattern[str]:
    def of(secret: str) -> str:
        if len(secret) >= _SHORTEST_INSIDE_A_WORD or not secret[-1].isalnum():
            return re.escape(secret)
        return rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])){re.escape(secret)}(?![A-Za-z0-9])"

    return re.compile("|".join(map(of, sorted(secrets, key=len, reverse=True))))
