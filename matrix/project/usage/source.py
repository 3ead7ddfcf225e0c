"""What a file of source code mentions. It is parsed, so comments and docstrings do not count."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ast_grep_py import SgNode, SgRoot

from matrix.analysis.impact.mentions import UNKNOWN, ClosedEnum, Mentions, Tie, Word
from matrix.project.usage import nodes
from matrix.project.usage.arguments import command_lines
from matrix.project.usage.fields import field_at, struct_keys
from matrix.project.usage.guards import is_guarded
from matrix.project.usage.shell import read_shell
from matrix.project.usage.syntax import Grammar
from matrix.project.usage.toml_text import settings_in_text

_SLASH_COMMAND = re.compile(r"/[a-z][\w-]*(?![\w/.-])")
_ARGUMENT = re.compile(r"--?[a-z][\w-]*(=.*)?")
_COMMAND_TEXT = re.compile(
    rf"(?:^|&& |; |\| )(?:\w+=\S* |exec |npx (?:-y )?)*(?:@openai/)?codex(?:@\S+)? +[a-z{UNKNOWN}-]"
)
_RUNS_A_TEXT = re.compile(r"(?i)exec|spawn|run|system|popen|shell|send|command|cmd|launch|script")
_TELLS_PEOPLE = re.compile(
    r"(?i)log|print|warn|error|info|help|hint|usage|echo|write|message|example|desc|next|suggest|fix"
)
_TOML_LINE = re.compile(rf"^[ {UNKNOWN}]*(?:\[\[?[\w{UNKNOWN}\".-]+\]\]?|[\w.]+ = \S.*)[ {UNKNOWN}]*$", re.MULTILINE)
_SEARCHES = re.compile(r"\.(includes|contains|Contains|indexOf|search|test)$")
_CLOSED = re.compile(r"(?:\.enum|^Literal|picklist|\.Literal)$")
_OPEN_AFTER_ALL = re.compile(
    r"\.string\(\)\s*[,\])]|\.catch\(|\.(?:unknown|any)\(\)\s*[,\]]|\|\s*str\b|\bstr\s*[|,\]]|_missing_"
)
_JOINS_A_PATH = re.compile(r"(?i)(?:join|resolve|joinpath|Path)$")
_LONGEST_PHRASE = 300


def read_source(code: str, grammar: Grammar, mentions: Mentions, in_file: Tie | None, known: Collection[str]) -> bool:
    """Of plain names, only the `known` are kept. Returns whether it parsed."""
    root = SgRoot(code, grammar.language).root()
    reader = _Reader(grammar, mentions, in_file, known, validates="pydantic" in code or "msgspec" in code)
    for string in root.find_all(any=[{"kind": kind} for kind in grammar.strings]):
        reader.read_string(string)
    for kind in grammar.properties:
        for node in root.find_all(kind=kind):
            if (name := node.text()) in known:
                reader.read_name(node, name, mentions.properties)
    for node, name in struct_keys(root, grammar):
        if name in known:
            reader.read_name(node, name, mentions.properties)
    for kind in grammar.patterns:
        mentions.phrases += [Word(node.text(), nodes.line_of(node)) for node in root.find_all(kind=kind)]
    if in_file:
        mentions.command_lines += command_lines(reader.holders.values(), grammar, in_file)
    return not root.find(kind="ERROR")


@dataclass
class _Reader:
    """`holders` are the lists and calls that may hold arguments, and `read` the expressions that are done with.

    A Python file that `validates` holds its data to its types as it runs.
    """

    grammar: Grammar
    mentions: Mentions
    in_file: Tie | None
    known: Collection[str]
    validates: bool
    holders: dict[int, SgNode] = field(default_factory=dict)
    read: set[tuple[str, int]] = field(default_factory=set)

    def read_string(self, string: SgNode) -> None:
        parent = string.parent()
        if not parent or parent.kind() in ("expression_statement", "literal_type", "import_statement"):
            return
        text = nodes.text_of(string)
        if tag := re.match(r'json:"(\w+)', text):  # a field of a Go struct
            text = tag[1]
        if text in self.known or text.startswith("x-codex-"):
            self.read_name(string, text, self.mentions.texts)
            self._read_enum(string)
        if text in self.known or _ARGUMENT.fullmatch(text):
            self._read_argument(string, text)
        if text in ("vendor", "codex", "path", "bin") or "vendor/" in text:
            self._read_path(string, text)
        if typed := _SLASH_COMMAND.match(text):
            self.mentions.slash_commands.add(typed[0])
        if " " in text or "[" in text or "\\s" in text:
            self._read_longer_text(string, text)

    def read_name(self, node: SgNode, name: str, into: dict[str, list[Word]]) -> None:
        if nodes.tie_of(node, Tie.FILE):
            line = nodes.line_of(node)
            is_passed = (node.parent() or node).kind() == self.grammar.arguments
            into.setdefault(name, []).append(Word(name, line, "/" in name and is_guarded(node), is_passed))
            self.mentions.fields += field_at(node, name, self.grammar)

    def _read_argument(self, string: SgNode, text: str) -> None:
        outers = string.ancestors()[: 4 if self.grammar.language in ("go", "rust") else 1]
        holder = next(
            (outer for outer in outers if outer.kind() in (*self.grammar.lists, self.grammar.arguments)), None
        )
        is_compared = outers[0].kind() == "comparison_operator" and re.search(
            r" in .*help", outers[0].text(), re.IGNORECASE
        )
        if text.startswith("--") and (
            is_compared or (_SEARCHES.search(called := nodes.callee(string)) and "arg" not in called.lower())
        ):
            self.mentions.looked_for.add(text)
        elif holder:
            self.holders.setdefault(holder.range().start.index, holder)

    def _read_enum(self, string: SgNode) -> None:
        """zod's `enum`, and the `Literal` or the Enum of a pydantic model. A type of TypeScript's refuses nothing."""
        holder = string.parent() or string
        if self.grammar.language == "python":
            kinds = ("subscript", "generic_type", "class_definition")
            holder = next((outer for outer in string.ancestors()[:4] if outer.kind() in kinds), string)
            is_an_enum = re.match(r"(?:\w+\.)?Literal\[|class \w+\([^)]*Enum\)", holder.text()[:100])
            is_closed = bool(is_an_enum) and self.validates
        else:
            is_closed = holder.kind() in self.grammar.lists and bool(_CLOSED.search(nodes.callee(holder)))
        if is_closed and self._is_new("enum", holder):
            statement = next(
                (outer for outer in holder.ancestors() if "declarat" in outer.kind()), holder.parent() or holder
            )
            if not _OPEN_AFTER_ALL.search(statement.text() if holder.kind() != "class_definition" else holder.text()):
                strings = holder.find_all(any=[{"kind": kind} for kind in self.grammar.strings])
                self.mentions.enums.append(ClosedEnum(frozenset(map(nodes.text_of, strings)), nodes.line_of(holder)))

    def _read_path(self, string: SgNode, text: str) -> None:
        """The folders of a path, and not its last part, which is a file's name."""
        parent, line = string.parent() or string, nodes.line_of(string)
        if "vendor" in text:
            self.mentions.path_parts += [Word(part, line) for part in text.split("/")[:-1] or [text]]
        elif (_JOINS_A_PATH.search(nodes.callee(string)) and nodes.members(parent)[-1].range() != string.range()) or (
            parent.kind() == "binary_operator" and (outer := parent.parent()) and outer.kind() == "binary_operator"
        ):
            self.mentions.path_parts.append(Word(text, line))

    def _read_longer_text(self, string: SgNode, text: str) -> None:
        line = nodes.line_of(string)
        if len(text) < _LONGEST_PHRASE and self.in_file:
            self.mentions.phrases.append(Word(text, line))
        if "codex" in text and len(text) < 2000 and _COMMAND_TEXT.match(text):
            self._read_command_text(string, text, line)
        if self.in_file and _TOML_LINE.search(text):
            self._read_toml(string)

    def _read_command_text(self, string: SgNode, text: str, line: int) -> None:
        """It counts only where it is run or is kept as a command. Elsewhere it is advice for people."""
        holders = (outer.field("name") or outer.field("key") or outer.field("left") for outer in string.ancestors()[:2])
        name = next((holder.text() for holder in holders if holder), "") or nodes.callee(string).rpartition(".")[2]
        if _RUNS_A_TEXT.search(name) and not _TELLS_PEOPLE.search(name) and not is_guarded(string):
            read_shell(text, self.mentions, line)

    def _read_toml(self, string: SgNode) -> None:
        """With the texts that are added to it, or that stand in one list with it."""
        whole = string
        while (outer := whole.parent()) and re.match("binary_|concatenated_|array$|list$", outer.kind()):
            whole = outer
        tie = nodes.tie_of(whole, self.in_file)
        if tie and self._is_new("toml", whole) and not _is_only_searched_for(whole) and not is_guarded(whole):
            pieces = whole.find_all(any=[{"kind": kind} for kind in self.grammar.strings])
            joint = "\n" if whole.kind() in self.grammar.lists else ""
            texts = [nodes.text_of(piece) + joint for piece in pieces]
            lines = [
                nodes.line_of(piece) + min(more, piece.text().count("\n"))
                for piece, text in zip(pieces, texts, strict=True)
                for more in range(text.count("\n"))
            ]
            lines.append(nodes.line_of(pieces[-1]))
            found = list(settings_in_text("".join(texts), 0, tie))
            if any(setting.value not in ({}, [{}]) for setting in found):
                self.mentions.settings += [replace(setting, line=lines[setting.line]) for setting in found]

    def _is_new(self, purpose: str, node: SgNode) -> bool:
        key = purpose, node.range().start.index
        is_new = key not in self.read
        self.read.add(key)
        return is_new


def _is_only_searched_for(text: SgNode) -> bool:
    return bool(
        re.search(r"\.(includes|indexOf|startsWith|startswith|replace\w*|search|test|match|find)$", nodes.callee(text))
    )
