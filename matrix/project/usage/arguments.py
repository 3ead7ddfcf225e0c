"""Argument lists in source code, also where a function builds one piece by piece."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from ast_grep_py import SgNode

from matrix.analysis.impact.mentions import UNKNOWN, CommandLine, Tie, Word
from matrix.project.usage import nodes
from matrix.project.usage.agents import holds_the_program, is_the_program
from matrix.project.usage.guards import is_guarded
from matrix.project.usage.syntax import Grammar

_ADDS = re.compile(r"(?:^|\.)(push|unshift|append|extend|insert|concat|splice|args?)$")
_STARTS = re.compile(
    r"(?i)(?:^|[.:])(\w*spawn\w*|exec\w*|command\w*|run\w*|popen|check_\w+|call|create_subprocess_exec|new)$"
)
_RECEIVER = re.compile(
    r"\s*(?:(?:export|const|let|var|mut)\s+)*([\w.]+?)\s*(?::[^=]+?)?(?:[+:]?=(?!=)|\.\s*(?:push|unshift|append|extend|insert|splice|args?)\()"
)
_STATEMENTS = re.compile(r"statement$|declaration$|^variable_declarator$")
_ONLY_COMPARES = re.compile(r"(?:Set|frozenset|set|enum|Literal|choices|includes|has|add_argument|option)$")
_WRAPPERS = ("npx", "bunx", "env", "timeout", "node", "-y", "--yes")


@dataclass
class _Gathered:
    first: SgNode
    words: list[Word] = field(default_factory=list)
    is_for_codex: bool | None = None


def command_lines(holders: Iterable[SgNode], grammar: Grammar, in_file: Tie | None) -> Iterator[CommandLine]:
    """`holders` are the lists and calls that have a text which could be a flag or a subcommand."""
    gathered: list[_Gathered] = []
    by_variable: dict[Hashable, _Gathered] = {}
    for holder in holders:
        if _is_for_a_program(holder, grammar):
            variable = _variable(holder, grammar)
            if variable not in by_variable or _replaces_its_variable(holder):
                by_variable[variable] = _Gathered(holder)
                gathered.append(by_variable[variable])
            _add(by_variable[variable], holder, grammar)
    for own in gathered:
        if own.is_for_codex is not False and (
            tie := Tie.PROGRAM if own.is_for_codex else nodes.tie_of(own.first, in_file)
        ):
            yield CommandLine(own.words, tie)


def _is_for_a_program(holder: SgNode, grammar: Grammar) -> bool:
    called = nodes.callee(holder)
    if holder.kind() == grammar.arguments:
        return bool(_ADDS.search(called) or _STARTS.search(called))
    parent = holder.parent()
    is_searched = parent and parent.kind() in (
        "comparison_operator",
        "member_expression",
        "for_statement",
        "for_in_statement",
    )
    joins = parent and re.search(r"\]\s*\.(join|concat|filter)$", parent.text()[-12:])
    return not _ONLY_COMPARES.search(called) and (not is_searched or bool(joins))


def _variable(holder: SgNode, grammar: Grammar) -> Hashable:
    """What it is put into, within its function. A list that goes into none stands alone."""
    outers = holder.ancestors()
    statement = next((outer for outer in outers if _STATEMENTS.search(outer.kind())), holder)
    function = next(outer for outer in outers if outer.kind() in grammar.functions or not outer.parent())
    is_direct = not any(
        outer.kind() in grammar.pairs for outer in outers[: outers.index(statement) if statement in outers else 0]
    )
    if is_direct and not _STARTS.search(nodes.callee(holder)) and (receiver := _RECEIVER.match(statement.text()[:200])):
        return function.range().start.index, receiver[1], nodes.tie_of(holder, Tie.FILE)
    return statement.range().start.index if grammar.language == "rust" else holder.range().start.index, ""


def _replaces_its_variable(holder: SgNode) -> bool:
    """As `args = ["exec"]` does, and `args = [...args, "exec"]` does not."""
    parent = holder.parent()
    left = parent and parent.kind() in ("assignment", "assignment_expression") and parent.field("left")
    return bool(left and left.text() not in holder.text())


def _add(own: _Gathered, holder: SgNode, grammar: Grammar) -> None:
    elements = [_unwrapped(element, grammar) for element in nodes.members(holder)]
    words = [_word(element, grammar) for element in elements]
    leading = zip(elements[:4], words, strict=False)
    start = next((index for index, (element, word) in enumerate(leading) if _is_codex(element, word)), None)
    if start is not None and all(word.text in (UNKNOWN, *_WRAPPERS) for word in words[:start]):
        own.is_for_codex, words = True, words[start + 1 :]
    elif own.is_for_codex is None:
        own.is_for_codex = _program_beside(holder, grammar)
    own.words += [*words, Word(UNKNOWN, 0)] if len(words) > 1 else words


def _program_beside(holder: SgNode, grammar: Grammar) -> bool | None:
    """For `spawn(PROGRAM, [...])`, and for `Command::new(PROGRAM).args([...])`: whether that is Codex."""
    call = holder.parent()
    if grammar.language == "rust":
        chain = next((outer for outer in holder.ancestors() if _STATEMENTS.search(outer.kind())), holder)
        program = re.search(r"Command::new\(([^)]*)\)", chain.text()[:300])
        if program and program[1].startswith('"'):
            return is_the_program(program[1].strip('"'))
        return True if program and holds_the_program(program[1]) else None
    if not call or call.kind() != grammar.arguments or (first := nodes.members(call)[0]).range() == holder.range():
        return None
    word = _word(first, grammar)
    return True if _is_codex(first, word) else False if re.fullmatch(r"[\w/.-]+", word.text) else None


def _is_codex(element: SgNode, word: Word) -> bool:
    return is_the_program(word.text) or (word.text == UNKNOWN and holds_the_program(element.text()))


def _unwrapped(element: SgNode, grammar: Grammar) -> SgNode:
    """The text within Go's element of a list, or Rust's `"text".into()`."""
    if grammar.language in ("go", "rust") and element.kind() not in grammar.strings and element.text().startswith('"'):
        return element.find(any=[{"kind": kind} for kind in grammar.strings]) or element
    return element


def _word(element: SgNode, grammar: Grammar) -> Word:
    if element.kind() in grammar.strings:
        text = nodes.text_of(element)
    else:  # such as `"key=" + value`, or a call that formats one
        start = re.match(r"""(?:fmt\.Sprintf\(|&?format!\()?["'`]([\w.-]+=)""", element.text()[:100])
        text = f"{start[1] if start else ''}{UNKNOWN}"
    return Word(text, nodes.line_of(element), text != UNKNOWN and is_guarded(element))
