"""Whether code runs only on some releases, or only as a fallback. Such code already handles both forms."""

import re

from ast_grep_py import SgNode

_BRANCHES = ("if_statement", "elif_clause", "if_expression", "ternary_expression", "conditional_expression")
_FALLBACKS = ("catch_clause", "except_clause")
_ABOUT_RELEASES = re.compile(
    r"version|semver|support|legacy|compat|capab|fallback|--help|help_?(text|out)|\bhelp\b", re.IGNORECASE
)
_NAMED_FOR_OLD_RELEASES = re.compile(r"legacy|fallback|deprecated|compat", re.IGNORECASE)


def is_guarded(node: SgNode) -> bool:
    for outer in node.ancestors():
        kind = outer.kind()
        if kind in _FALLBACKS or (kind in _BRANCHES and _ABOUT_RELEASES.search(_condition(outer))):
            return True
        name = outer.field("name") or (outer.field("left") if kind == "assignment" else None)
        if name and kind != "command" and _NAMED_FOR_OLD_RELEASES.search(name.text()):
            return True
    return False


def _condition(branch: SgNode) -> str:
    """Python's `a if test else b` has no name for its test, which comes second."""
    named = [child for child in branch.children() if child.is_named()]
    test = branch.field("condition") or (named[1] if branch.kind() == "conditional_expression" else named[0])
    return test.text()
