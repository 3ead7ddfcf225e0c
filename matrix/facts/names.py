"""An item's name, such as `flag:exec --json` or `event:turn.completed usage @exec`, and its parts."""

import functools

from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS, RECORDED_KINDS

PROBE = "probe:"
_SCENARIO_MARK = " @"
_TERMINAL_COMMANDS = ("resume", "fork")

# Codex takes these, or once did, and no release's help has listed them.
HIDDEN_ALIASES = (
    "flag:--yolo",
    "flag:exec --yolo",
    "flag:--resume",
    "flag:--continue",
    "flag:exec --experimental-json",
)


def kind_of(item: str) -> str:
    return item.partition(":")[0]


def name_of(item: str) -> str:
    """What follows its kind."""
    return item.partition(":")[2]


def scope_of(item: str) -> str:
    """What a reader has to cover for this item to be known: its scenario, as `@NAME`, or else its kind."""
    kind = kind_of(item)
    return "@" + item.rpartition(_SCENARIO_MARK)[2] if kind in RECORDED_KINDS else kind


def in_scenario(fact: str, scenario: str) -> str:
    return f"{fact}{_SCENARIO_MARK}{scenario}"


def split_scenario(item: str) -> tuple[str, str]:
    """The item without its scenario, and that scenario. Only a recorded item has one."""
    fact, mark, scenario = item.rpartition(_SCENARIO_MARK)
    return (fact, scenario) if mark and kind_of(item) in RECORDED_KINDS else (item, "")


def parent_of(item: str) -> list[str]:
    """The items that this one is part of, nearest first. A field's is a method or a notification."""
    kind, _, name = item.partition(":")
    owner, _, last = name.rpartition(" ")
    if kind in ("command", "flag"):
        return [f"command:{owner}"] if owner else []
    if kind == "field":
        outer = [f"field:{owner} {last.rpartition('.')[0]}"] if "." in last else []
        return [*outer, f"method:{owner}", f"notification:{owner}"]
    return []


def reply_owners(item: str) -> tuple[str, ...]:
    """For a field of a reply: its method, and the reply as a whole."""
    owner, _, path = item.removeprefix("field:").partition(" ")
    is_reply = item.startswith("field:") and path.partition(".")[0] == "result"
    return (f"method:{owner}", f"field:{owner} result") if is_reply else ()


@functools.lru_cache  # the site asks about one item on release after release
def front_end_of(item: str) -> FrontEnd | None:
    """The front end without which the item is of no use, if there is just one.

    The name of a scenario that uses only one front end starts with that front end's.
    """
    fact, scenario = split_scenario(item)
    kind, first_word = kind_of(fact), name_of(fact).partition(" ")[0]
    if kind in KINDS and KINDS[kind].front_end:
        return KINDS[kind].front_end
    if scenario:
        return next((front_end for front_end in FrontEnd if scenario.startswith(front_end)), None)
    if kind in ("command", "flag") and first_word in _TERMINAL_COMMANDS:
        return FrontEnd.TERMINAL
    if kind == "start" or (kind in ("command", "flag") and first_word != FrontEnd.TERMINAL):
        return next((front_end for front_end in FrontEnd if first_word == front_end), None)
    return None


def provider_that_speaks(wire_api: str) -> str:
    """The line of config.toml with which a value of `wire_api` is tried, since a provider needs other keys too."""
    return f'model_providers.by-{wire_api} = {{ name = "x", base_url = "http://127.0.0.1:1", wire_api = "{wire_api}" }}'
