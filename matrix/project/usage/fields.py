"""The keys of objects in source code, each with its value and the method of app-server that it is sent to."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from matrix.analysis.impact.mentions import Field
from matrix.project.usage import nodes
from matrix.project.usage.syntax import Grammar

_ENDS_IN_A_METHOD = re.compile(r"""["'`]([a-zA-Z]+/[a-zA-Z/]+)["'`]$""")
# What Go and Rust put around an object, or around its key or value.
_PACKAGING = ("literal_element", "composite_literal", "unary_expression", "macro_invocation")


def field_at(key: SgNode, name: str, grammar: Grammar) -> Iterator[Field]:
    """One field, if this name is a key."""
    parent = _around(key)
    if not parent:
        return
    if key.kind() == "shorthand_property_identifier":
        value, within = None, parent
    elif parent.kind() == "token_tree" and (colon := key.next()) and colon.text() == ":":  # in Rust's `json!`
        value, within = colon.next(), parent
    elif parent.kind() in grammar.pairs and parent.range().start.index == key.range().start.index:
        value, within = nodes.members(parent)[-1], parent.parent() or parent
    else:
        return
    if value and value.kind() == "literal_element":
        value = nodes.members(value)[0]
    text = nodes.text_of(value) if value and value.kind() in grammar.strings else ""
    yield Field(name, text, nodes.line_of(key), _method_beside(within, grammar))


def struct_keys(root: SgNode, grammar: Grammar) -> Iterator[tuple[SgNode, str]]:
    """Go has to capitalise the keys of a struct that it sends, so each comes with its usual name in JSON."""
    for pair in root.find_all(kind="keyed_element") if grammar.language == "go" else ():
        key = nodes.members(pair)[0]
        yield key, key.text()[:1].lower() + key.text()[1:]


def _method_beside(params: SgNode, grammar: Grammar) -> str:
    """In `request("thread/start", PARAMS)`, or in `{method: "thread/start", params: PARAMS}`."""
    outer = _around(params)
    if outer and outer.kind() in grammar.pairs:
        outer = outer.parent() if "params" in outer.text()[:10].lower() else None
    elif outer and outer.kind() == "token_tree" and outer.text().startswith("("):
        outer = _around(outer)
    elif outer and outer.kind() == "token_tree" and '"params"' not in [one.text() for one in params.prev_all()[:2]]:
        outer = None
    siblings = (_ENDS_IN_A_METHOD.search(one.text()[:80]) for one in (outer.children() if outer else ()))
    return next((found[1] for found in siblings if found), "")


def _around(node: SgNode) -> SgNode | None:
    outer = node.parent()
    while outer and outer.kind() in _PACKAGING:
        outer = outer.parent()
    return outer
