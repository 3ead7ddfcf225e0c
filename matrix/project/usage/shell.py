"""The commands in shell code that start Codex."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode, SgRoot

from matrix.analysis.impact.mentions import UNKNOWN, CommandLine, Mentions, Tie, Word
from matrix.project.usage.agents import holds_the_program, is_the_program, names_codex
from matrix.project.usage.guards import is_guarded
from matrix.project.usage.toml_text import settings_in_text

# They start the command that follows them.
_WRAPPERS = re.compile(
    r"(?:.*/)?(exec|env|timeout|gtimeout|time|nohup|sudo|nice|xargs|command|stdbuf|setsid"
    r"|npx|bunx|pnpx|npm|pnpm|yarn|bun|cross-env|dotenv|uv|poetry)"
)
_FOR_A_WRAPPER = re.compile(rf"-.*|\d.*|\w+=.*|.*{UNKNOWN}.*|run|dlx|x", re.DOTALL)
_RUNS_ITS_ARGUMENT = re.compile(r"(?:.*/)?(bash|sh|zsh|eval|ssh|tmux|script|su)")
_SEARCHES = re.compile(r"[ef]?grep|rg")
_EXPANSION = re.compile(r"\$\{\{.*?\}\}|\$\([^)]*\)|\$\{[^}]*\}|\$\w+")


def read_shell(code: str, mentions: Mentions, first_line: int = 1, tie: Tie = Tie.PROGRAM) -> bool:
    """Add its commands, and the config.toml that it writes. Returns whether it parsed."""
    root = SgRoot(re.sub(r"\$\{\{.*?\}\}", "$X", code).replace(UNKNOWN, "$X"), "bash").root()
    lists = _lists(root, first_line)
    for command in root.find_all(kind="command"):
        parts = [node for node in (command.field("name"), *command.field_children("argument")) if node]
        words = [_word(node, first_line) for node in parts]
        start = next((index for index, node in enumerate(parts) if _is_codex(node)), None)
        if start is not None and _only_wrap(words[:start]):
            arguments = [word for node in parts[start + 1 :] for word in _expanded(node, lists, first_line)]
            mentions.command_lines.append(CommandLine(arguments, tie))
        elif words and _SEARCHES.fullmatch(words[0].text):
            mentions.looked_for.update(word.text for word in words)
        elif words and words[0].text == "jq":
            _read_jq(words[1:], mentions)
        elif words and _RUNS_ITS_ARGUMENT.fullmatch(words[0].text):
            for word in (word for word in words[1:] if "codex " in word.text):
                read_shell(word.text, mentions, word.line, tie)
    for document in root.find_all(kind="heredoc_body"):
        statement = (document.parent() or document).parent() or document
        if re.search(r"codex.*\.toml", statement.text().partition("\n")[0], re.IGNORECASE):
            text = _EXPANSION.sub(UNKNOWN, document.text())
            mentions.settings += settings_in_text(text, _line(document, first_line), Tie.PROGRAM)
    mentions.command_lines += [CommandLine(words, Tie.SCOPE) for name, words in lists.items() if names_codex(name)]
    return not root.find(kind="ERROR")


def _only_wrap(words: Sequence[Word]) -> bool:
    """Whether these words start what follows them. In `sudo git -C codex`, that is only a folder."""
    if words and not _WRAPPERS.fullmatch(words[0].text):
        return False
    return all(
        _WRAPPERS.fullmatch(word.text) or _FOR_A_WRAPPER.fullmatch(word.text) or before.text.startswith("-")
        for before, word in itertools.pairwise(words)
    )


def _read_jq(arguments: Sequence[Word], mentions: Mentions) -> None:
    """The names that its filter picks out, or compares with."""
    for argument in arguments:
        for line, text in enumerate(argument.text.split("\n"), argument.line):
            for pattern, names in ((r'"([\w./-]+)"', mentions.texts), (r"\.(\w+)", mentions.properties)):
                for name in re.findall(pattern, text):
                    names.setdefault(name, []).append(Word(name, line))


def _is_codex(node: SgNode) -> bool:
    text = node.text().strip("\"'")
    return is_the_program(text) or (text.startswith("$") and " " not in text and holds_the_program(text))


def _lists(root: SgNode, first_line: int) -> dict[str, list[Word]]:
    """The arguments that each variable gathers, in an array or in a text."""
    lists: dict[str, list[Word]] = defaultdict(list)
    for assignment in root.find_all(kind="variable_assignment"):
        name, value = assignment.field("name"), assignment.field("value")
        if name and value and value.kind() == "array":
            lists[name.text()] += [_word(node, first_line) for node in value.children() if node.is_named()]
        elif name and value and (word := _word(value, first_line)).text.lstrip(f"{UNKNOWN} ").startswith("-"):
            lists[name.text()] += [Word(text, word.line, word.guarded) for text in word.text.split()]
    return lists


def _expanded(node: SgNode, lists: dict[str, list[Word]], first_line: int) -> Iterator[Word]:
    variable = re.fullmatch(r'"?\$\{?(\w+)(?:\[@\])?\}?"?', node.text())
    yield from lists[variable[1]] if variable and variable[1] in lists else [_word(node, first_line)]


def _word(node: SgNode, first_line: int) -> Word:
    text = node.text()
    if text[:1] in "\"'" and text[-1:] == text[:1]:
        text = text[1:-1]
    text = _EXPANSION.sub(UNKNOWN, text).replace('\\"', '"')
    return Word(text, _line(node, first_line), text.startswith("-") and is_guarded(node))


def _line(node: SgNode, first_line: int) -> int:
    return node.range().start.line + first_line
