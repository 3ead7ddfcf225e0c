"""The keys of config.toml, with their types and values; and what Codex does with ordinary settings."""

import json
import re
import tomllib
from typing import Any

import tomli_w
from msgspec.structs import replace

from matrix.facts.names import kind_of, name_of
from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.config_loader import (
    WRONG_FOR_ANY_KEY,
    ConfigLoader,
    Key,
    Load,
    Settings,
    admit,
    cause,
    flat,
    nested,
)
from matrix.harness.readers import Reader
from matrix.harness.readers._settings import EARLY_KEYS, ENTRIES, ENTRY_KEYS, SHAPES
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported
from matrix.results.items import ABSENT, Facts

# Early servers answer with a few chosen keys. This one is in every release, and was never chosen.
_SIGN_OF_ALL_KEYS = "project_doc_max_bytes"
_FRACTION = 1.5
_ANY_NAME = "NAME"
# Features are items of another kind, and a profile has the keys of the whole file.
_NO_ENTRIES = ("features", "profiles")
# The file has loaded, and the server cannot put it into its reply.
_ONLY_THE_REPLY = "failed to deserialize configuration"
_TYPES = {
    "string": "string|path",
    "boolean": "boolean",
    "integer": r"[iu]\d+|usize|integer",
    "array": "sequence",
    "table": "map|struct",
}
_SAMPLES: dict[str, object] = {"boolean": True, "integer": 100, "array": [], "table": {}, "string": "/etc/hosts"}


def read(scene: Scene, task: ReadingTask) -> ReadingResult:
    loader = ConfigLoader(scene.codex)
    known = [name_of(item) for item in task.spellings if kind_of(item) == "setting"]
    server, former = _parsing_server(scene), set(task.former)
    defaults = _defaults(scene, server) if server else {}
    load = _remembering(loader.load)
    parse = _remembering(_parser(scene, server)) if server else load
    elsewhere = {tuple(name_of(item).split(".")) for item in task.spellings if kind_of(item) == "config"}
    listed = _listed_keys(scene, server, defaults) if server and defaults else set()
    # `config/read` can show at the top a key that the file takes only within a table.
    only_shown = {key for key in listed if len(key) == 1 and not parse({key: WRONG_FOR_ANY_KEY})}
    within_tables, _ = _keys_among({(table, *key) for key in only_shown for table in defaults}, parse)
    listed = (listed - only_shown) | within_tables
    # `config/read` leaves some keys out, so a key is gone only once it has been tried.
    found, undecided = _keys_among({key for key in (*elsewhere, *EARLY_KEYS) if len(key) < 3} - listed, parse)
    keys = listed | found
    in_entries = _entry_keys(scene, server, keys, elsewhere, parse) if server else set()
    described = {
        key: facts
        for key in sorted({*keys, *ENTRY_KEYS, *in_entries, *(key for key in elsewhere if key[1:2] == (_ANY_NAME,))})
        if (
            facts := _describe(
                key, parse, flat(defaults).get(key), listed=key in keys | in_entries, is_new=_item(key) not in former
            )
        )
    }
    lines = {*known, *SHAPES, *(line for key, facts in described.items() for line in _sample_lines(key, facts))}
    items = _judge_lines(sorted(lines), load, parse)
    items |= {_item(key): ABSENT for key in elsewhere - undecided}
    items |= {_item(key): _without_refused_values(key, facts, items) for key, facts in described.items()}
    return ReadingResult(items, tuple(sorted(map(_item, undecided))))


def _remembering(load: Load) -> Load:
    """Many lines lead to the same question, and each costs Codex a whole load."""
    answers: dict[str, str] = {}

    def remembered(settings: Settings) -> str:
        if (asked := repr(settings)) not in answers:
            answers[asked] = load(settings)
        return answers[asked]

    return remembered


def _item(key: Key) -> str:
    return f"config:{'.'.join(key)}"


def _without_refused_values(key: Key, facts: Facts, settings: dict[str, Facts]) -> Facts:
    """A release can go on listing a value that it refuses."""
    judged = {value: settings.get(f"setting:{_line(key, value)}", Facts()) for value in facts.values}
    return replace(facts, values=tuple(value for value in judged if judged[value].values != ("refused",)))


def _parsing_server(scene: Scene) -> AppServer | None:
    """A server whose `config/read` notices a wrong value."""
    scene.codex.home.unrecorded.write("config.toml", "")
    try:
        server = scene.codex.app_server(experimental=True)
        server.request("config/read", includeLayers=False)
    except Unsupported:
        return None
    return server if _parser(scene, server)({(_SIGN_OF_ALL_KEYS,): WRONG_FOR_ANY_KEY}) else None


def _defaults(scene: Scene, server: AppServer) -> dict[str, Any]:
    """What the server lists for an empty file, if it lists every key."""
    defaults: dict[str, Any] = _ask(scene, server, {})["result"]["config"]
    return defaults if _SIGN_OF_ALL_KEYS in defaults else {}


def _ask(scene: Scene, server: AppServer, settings: Settings) -> dict[str, Any]:
    scene.codex.home.unrecorded.write("config.toml", tomli_w.dumps(nested(settings)))
    return server.call("config/read", params={"includeLayers": False}) or {"error": {"message": "no answer"}}


def _parser(scene: Scene, server: AppServer) -> Load:
    """Ten times as fast as starting Codex, but it only parses: a setting that passes can still be refused."""
    return lambda settings: str(_ask(scene, server, settings).get("error", {}).get("message", ""))


def _listed_keys(scene: Scene, server: AppServer, defaults: dict[str, Any]) -> set[Key]:
    keys: set[Key] = {(name,) for name in defaults}
    for table in defaults.keys() - {"features"}:  # those are items of another kind
        inner = _ask(scene, server, {(table,): {}}).get("result", {}).get("config", {}).get(table)
        keys.update((table, name) for name in (inner if isinstance(inner, dict) else ()))
    return keys


def _keys_among(candidates: set[Key], parse: Load) -> tuple[set[Key], set[Key]]:
    """Those under which a value of the wrong type is noticed; and those in a table where any name would be."""
    tops = {top for top in {key[:1] for key in candidates} if parse({top: WRONG_FOR_ANY_KEY})}
    inner = {key for key in candidates if len(key) > 1 and key[:1] in tops}
    open_tables = {top for top in {key[:1] for key in inner} if parse({(*top, "made_up"): WRONG_FOR_ANY_KEY})}
    undecided = {key for key in inner if key[:1] in open_tables}
    return tops | {key for key in inner - undecided if parse({key: WRONG_FOR_ANY_KEY})}, undecided


def _entry_keys(scene: Scene, server: AppServer, keys: set[Key], elsewhere: set[Key], parse: Load) -> set[Key]:
    """The keys within tables of named entries. Nothing lists them, so every word that is a key somewhere is tried."""
    words = {key[-1] for key in (*keys, *elsewhere, *ENTRY_KEYS) if key[-1].isidentifier()}
    found: set[Key] = set()
    for (table,) in (key for key in keys if len(key) == 1 and key[0] not in _NO_ENTRIES):
        entry = (table, _ANY_NAME)
        if not parse({entry: WRONG_FOR_ANY_KEY}) or parse(beside := _least_entry(table)):
            continue
        config = _ask(scene, server, beside).get("result", {}).get("config", {})
        echoed = {key[2] for key in flat(config) if key[:2] == entry and len(key) > 2}
        if parse({**beside, (*entry, "made_up"): WRONG_FOR_ANY_KEY}):  # it refuses every word
            found |= {(*entry, word) for word in echoed}
            continue
        candidates = [(*entry, word) for word in sorted(words | echoed)]
        _, noticed = admit([{key: WRONG_FOR_ANY_KEY} for key in candidates], parse, beside)
        found |= {candidates[index] for index in noticed}
    return found


def _least_entry(table: str) -> Settings:
    least: Settings = {(table, _ANY_NAME, name): value for name, value in ENTRIES.get(table, {}).items()}
    return least or {(table, _ANY_NAME): {}}


def _describe(key: Key, parse: Load, default: object, *, listed: bool, is_new: bool) -> Facts | None:
    """From Codex's complaints about values that do not fit. None for a key that it does not know.

    A new key is tried with every type, since a value that older releases ignored may now stop Codex from starting.
    """
    beside = _least_entry(key[0]) if len(key) == 3 else {}
    complaint = parse({**beside, key: _FRACTION})
    if not listed and (not complaint or "unknown field" in complaint):
        return None
    expected = complaint.partition("expected")[2].partition(" in `")[0]
    types = [name for name, words in _TYPES.items() if re.search(rf"\b({words})\b", expected, re.IGNORECASE)]
    values: list[str] = []
    if complaint and (not types or "string only" in expected or is_new):
        answers = {name: parse({**beside, key: sample}) for name, sample in _SAMPLES.items()}
        values = re.findall(
            r"`([^`]+)`", answers["string"].partition("expected")[2].partition(" in `")[0].split("\n")[0]
        )
        taken = [name for name in answers if not answers[name] or (name == "string" and values)]
        if not types or "string only" in expected:
            types = taken
        elif types != ["table"]:  # Codex reads an empty array as an empty table, which gives the key no other type
            types = sorted({*types, *taken})
    shown = json.dumps(default) if isinstance(default, bool | int | str) and not str(default).startswith("/") else None
    return Facts(types=tuple(sorted(types)), values=tuple(sorted(values)), default_value=shown)


def _sample_lines(key: Key, facts: Facts) -> list[str]:
    if len(key) == 3:
        return []
    samples = facts.values or [_SAMPLES[name] for name in facts.types if name != "table"][:1]
    return [_line(key, sample) for sample in samples]


def _line(key: Key, value: object) -> str:
    return f"{'.'.join(key)} = {json.dumps(value)}"


def _judge_lines(lines: list[str], load: Load, parse: Load) -> dict[str, Facts]:
    """Lines that do not parse are found the quick way. The others are really loaded, in rounds of distinct keys."""
    parsed = {line: flat(tomllib.loads(line)) for line in lines}
    quick = {line: parse(parsed[line]) for line in lines if parse is not load}
    complaints = {line: said for line, said in quick.items() if said and not said.startswith(_ONLY_THE_REPLY)}
    waiting = [line for line in lines if line not in complaints]
    while waiting:
        batch: list[str] = []
        for line in waiting:
            if not any(_overlap(parsed[line], parsed[other]) for other in batch):
                batch.append(line)
        _, refused = admit([parsed[line] for line in batch], load, {})
        # Alone, so that the complaint does not depend on which other lines happen to be known.
        complaints |= {batch[index]: load(parsed[batch[index]]) for index in refused}
        waiting = [line for line in waiting if line not in batch]
    items = {}
    for line in lines:
        if complaints.get(line):
            facts = Facts(values=("refused",), note=cause(complaints[line])[:300])
        else:
            facts = Facts(values=("accepted" if _is_read(next(iter(parsed[line])), parse) else "ignored",))
        items[f"setting:{line}"] = facts
    return items


def _is_read(key: Key, parse: Load) -> bool:
    """Whether a wrong value is noticed. The questions whose answers are likely to be remembered come first."""
    if not parse({key[:1]: WRONG_FOR_ANY_KEY}):
        return False
    return bool(parse({key[:2]: _FRACTION}) or parse({key[:2]: WRONG_FOR_ANY_KEY}))


def _overlap(one: Settings, other: Settings) -> bool:
    return any(a[: len(b)] == b[: len(a)] or (len(a) > 2 and a[:2] == b[:2]) for a in one for b in other)


READER = Reader(kinds=("config", "setting"), revision=5, read=read)
