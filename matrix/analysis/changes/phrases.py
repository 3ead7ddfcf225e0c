"""Small parts that the sentences about changes share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from matrix.analysis.changes.deltas import Delta
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS
from matrix.facts.scenarios import COMPACTION, CUSTOM_MODEL, DEFAULTS, WITH_THE_DEFAULT_MODEL, front_end_in

_LONGEST_MESSAGE = 200
_LESS_PLAIN_TURNS = "app-server-turns"
_STARTS_WITH_A_NAME = re.compile(r"app-server|config\.toml|\w+/")
_FOLLOW_THE_MODEL = ("request", "rollout", "parameter")
_WHERE = {
    FrontEnd.EXEC: "with `codex exec`",
    FrontEnd.APP_SERVER: "in app-server",
    FrontEnd.TERMINAL: "in the terminal",
}
# What the scenarios make up or call by a short name, and what stands for it in a sentence.
OUR_VALUES = {
    r'"/etc/hosts"': '"TEXT"',
    r"(?<= = )100\b": "NUMBER",
    r"(?i)made[-_ ]?up[\w-]*": "NAME",
    r"my-server(?=__)": "MY-SERVER",
    r"my_server(?=__)": "MY_SERVER",
    r"my[-_]server": "SERVER",
    r"`codex_matrix`": "the client's own name",
    r"look_up": "TOOL",
    r"in `a compaction`": "on the route `/responses/compact`",
    r"\b[Tt]he binary alone": "`codex`, copied without the rest of its package,",
    r"\bThe peak memory of\b": "On a first start, the sum of each process's peak memory in",
    r"(?<=now )keeps drawing": "draws for at least 3 s",
    r"(?<=while idle) at the effort": ", in true colour, at the effort",
    r"“after /quit”": "“after /quit, with no turn running”",
    r"(?:fake|listed|project)-model": "MODEL",
    r"/home/\w+/\.codex": "CODEX_HOME",
    r"/opt/alone/": "",
    r"\basks before a command leaves\b": "asks whether a command may leave",
    r"\basks before a patch leaves\b": "asks whether a patch may leave",
    r"/work/project\b": "PROJECT",
    r"\bThe (?=processes |times that )": "The number of ",
    r"(?<=`notify` fires in )a turn": "a session's first turn",
    r"\bAn MCP tool(?= is (now|no longer) called)": "An MCP tool with an `integer` parameter",
    r"\bThe only tool of an MCP server\b": "An MCP server's tool, even if it is the only one,",
    r"\bat  ": "@ ",
    r"\bA title\b": "TITLE",
    r"\bone of several hints\b": "a hint that is drawn at random",
    r"\bthe plain shape\b": "only the usual keys",
    r"\bthe (command|question) (?=OSC|CSI)": "the escape sequence ",
    r"\bthe mode 1049\b": "the alternate screen (mode 1049)",
    r"\bthe mode (?=100[0236]\b)": "the mouse mode ",
    r"“a profile that denies the usual places”": "a permission profile that denies /tmp, `.env` and `~/.ssh`",
    r"“a profile that allows the usual places”": "a permission profile that opens /tmp, `.git` and a folder outside",
    r"\bthe mode (?=\d)": "the DEC private mode ",
    r"http://(127\.0\.0\.1:1|localhost/mcp)\b": "URL",
}


@dataclass(frozen=True)
class Lists:
    """Spells lists of names. With `most`, a longer one is folded."""

    most: int | None = None

    def __call__(self, names: Sequence[str], word: str = "and", quote: str = "`") -> str:
        shown = names if self.most is None or len(names) <= self.most + 1 else names[: self.most]
        closing = "”" if quote == "“" else quote
        parts = [f"{quote}{name.replace('`', chr(39)) if quote == '`' else name}{closing}" for name in shown]
        if len(names) > len(shown):
            parts.append(f"{len(names) - len(shown)} more")
        return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]


def listed(names: Sequence[str], most: int = 12) -> str:
    return Lists(most)(names)


def seen_in(group: Sequence[Delta]) -> str:
    """Where it showed, unless that was everywhere. Codex sends a custom provider less than its own."""
    scenarios = {scenario for delta in group for scenario in delta.scenarios}
    if group[0].kind in ("request", "header") and scenarios & {CUSTOM_MODEL, *WITH_THE_DEFAULT_MODEL} == {DEFAULTS}:
        return " (seen with OpenAI's own provider, and not with a custom one)"
    if group[0].kind == "handling" and scenarios == {_LESS_PLAIN_TURNS}:
        return " (seen in app-server, signed in and with the default model)"
    is_a_requests = group[0].kind in ("endpoint", "request", "header")
    if is_a_requests and COMPACTION in scenarios and scenarios <= {COMPACTION, FrontEnd.APP_SERVER}:
        return " (seen in a session that is compacted, and tried only with OpenAI's own provider)"
    return _seen_in_front_ends(group, scenarios)


def _seen_in_front_ends(group: Sequence[Delta], scenarios: set[str]) -> str:
    """Nothing if all showed it, or only one can."""
    front_ends = set(map(front_end_in, scenarios))
    says_where = group[0].kind in ("effect", "handling") and re.search("terminal|--listen|--remote", group[0].fact)
    if front_ends == {FrontEnd.TERMINAL} and says_where:
        return " (seen with the default model)" if "drawing" in group[0].fact else ""
    if not front_ends or None in front_ends or KINDS[group[0].kind].front_end or front_ends == set(FrontEnd):
        return ""
    is_custom = CUSTOM_MODEL in scenarios and scenarios.isdisjoint(WITH_THE_DEFAULT_MODEL)
    if is_custom and front_ends == {FrontEnd.EXEC} and group[0].kind in _FOLLOW_THE_MODEL:
        return f" (seen {_WHERE[FrontEnd.EXEC]} and a model that Codex does not know, but others may be hit too)"
    return f" (seen {' and '.join(words for front_end, words in _WHERE.items() if front_end in front_ends)})"


def readable(message: str) -> str:
    """A long message is stored cut short, perhaps within a word."""
    return f"{message.rpartition(' ')[0]} …" if len(message) == _LONGEST_MESSAGE else message


def codex_says(note: str | None) -> str:
    said = re.sub(r"^(?:Error|ERROR|error|warning)(?: \w+ing [\w. ]+)?: ", "", readable(note or "")).rstrip(".")
    return f" Codex says: “{said}”." if said else ""


def without_our_values(text: str) -> str:
    for ours, stand_in in OUR_VALUES.items():
        text = re.sub(ours, stand_in, text)
    return text


def capitalised(text: str) -> str:
    return text if _STARTS_WITH_A_NAME.match(text) else text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return re.sub(r"^(?!Codex)[A-Z][a-z]* ", lambda word: word[0].lower(), text)
