"""Whether a name is about Codex, or about another agent, whose flags and events are often much the same."""

import re

_AGENTS = re.compile(
    r"codex|claude|anthropic|gemini|copilot|opencode|aider|qwen|windsurf|kimi|kiro|goose|cline|droid|grok|hermes"
    r"|antigravity|cursor(?=[-_ ]?(?:agent|cli|hook|cmd|command|args|bin|adapter|provider))|^\W*cursor\W*$",
    re.IGNORECASE,
)
# The program's own name, a path to it, its package, or a variable such as CODEX_BIN.
_LITERAL = re.compile(r"(?:.*[/\\])?codex(?:\.exe|\.cmd|\.js)?|@openai/codex(?:@\S+)?")
_VARIABLE = re.compile(
    r"codex[a-z_]{0,12}?(?:bin(?:ary)?|cmd|command|exe(?:cutable)?|path|cli)?\b(?!['\"/-])", re.IGNORECASE
)
_NOT_THE_PROGRAM = re.compile(r"home|dir|config|args|flags|model|env|opts|options|version|prompt", re.IGNORECASE)


def names_codex(text: str) -> bool | None:
    """True if it names Codex and no other agent, False if it names another, and None if it names none."""
    agents = {agent.lower() for agent in _AGENTS.findall(text)}
    return agents == {"codex"} if agents else None


def is_the_program(text: str) -> bool:
    return bool(_LITERAL.fullmatch(text))


def holds_the_program(expression: str) -> bool:
    """Of a variable or a call, such as `$CODEX_BIN` or `findCodex()`."""
    found = _VARIABLE.search(expression.replace("_", "")) if len(expression) < 100 else None
    return bool(found and not _NOT_THE_PROGRAM.search(found[0])) and names_codex(expression) is True
