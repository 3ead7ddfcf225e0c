"""Small questions about a node of a parsed program."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from matrix.analysis.impact.mentions import UNKNOWN, Tie
from matrix.project.usage.agents import names_codex

_QUOTED = re.compile(r"""([A-Za-z]{0,2})#*(\"{3}|'{3}|["'`])(.*)\2#*""", re.DOTALL)
_FILLED_IN = re.compile(r"\$\{[^}]*\}")
_FORMATTED = re.compile(r"(?<!\{)\{[^{}]*\}|%[svdq]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "", '"': '"', "'": "'", "\\": "\\", "`": "`"}
_LINE_END = re.compile(r"(?i)eol|newline|\bnl\b|linesep")
_CALLS = ("call_expression", "call", "new_expression", "macro_invocation")
_LONGEST_NAME = 200


def text_of(string: SgNode) -> str:
    """A string's value, with UNKNOWN for each part that is filled in as the code runs."""
    source = string.text()
    if not (quoted := _QUOTED.fullmatch(source)):
        return source
    prefix, quote, text = quoted[1].lower(), quoted[2], quoted[3]
    if "{" in text or "%" in text:
        holes = _FILLED_IN if quote == "`" else _FORMATTED if "f" in prefix or "{}" in text or "%" in text else None
        text = holes.sub(lambda hole: "\n" if _LINE_END.search(hole[0]) else UNKNOWN, text) if holes else text
    if "\\" in text and "r" not in prefix:
        text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)
    return text


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def members(node: SgNode) -> list[SgNode]:
    return [child for child in node.children() if child.is_named() and "comment" not in child.kind()]


def callee(node: SgNode) -> str:
    """The end of what the nearest call around it calls, or nothing if there is none close by."""
    for outer in node.ancestors()[:4]:
        if outer.kind() in _CALLS:
            return members(outer)[0].text()[-60:]
    return ""


def tie_of(node: SgNode, in_file: Tie | None) -> Tie | None:
    """By the nearest name around it that names an agent. None if that is another agent."""
    verdicts = (names_codex(name) for name in _names_around(node) if len(name) < _LONGEST_NAME)
    verdict = next((one for one in verdicts if one is not None), None)
    return in_file if verdict is None else Tie.SCOPE if verdict else None


def _names_around(node: SgNode) -> Iterator[str]:
    inner = node
    for outer in node.ancestors():
        kind = outer.kind()
        labels = (
            "name",
            "key",
            "left",
            "pattern",
            "type" if kind == "impl_item" else "",
            "value" if "case" in kind else "",
        )
        yield from (part.text() for label in labels if label and (part := outer.field(label)) and part != inner)
        branch = outer.field("consequence")
        if branch and branch.range() == inner.range() and (test := outer.field("condition")) and "!" not in test.text():
            yield test.text()
        if kind in ("object", "dictionary"):  # such as {"id": "codex", "args": [...]}
            values = (pair.field("value") for pair in outer.children()[:12])
            yield from (
                value.text() for value in values if value and value.kind() == "string" and " " not in value.text()
            )
        inner = outer
