"""A hash of the code that decides a probe's verdict. Comments, docstrings and metadata do not count."""

import ast
import hashlib
from collections.abc import Iterable, Iterator

# Raise this when a change to the harness could change a verdict: every stored cell becomes stale.
HARNESS_REVISION = 1


def fingerprint(function: ast.FunctionDef, module: ast.Module, helpers: Iterable[ast.Module], extra: str) -> str:
    parts = [str(HARNESS_REVISION), extra, *map(_canonical, (*_needed(function, module), *helpers))]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def uses(function: ast.FunctionDef, module: ast.Module) -> list[ast.stmt]:
    """The function and the module's own definitions that it reaches, in the order of the file."""
    reached: list[ast.stmt] = [function]
    for statement in reached:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        names |= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}  # fixtures
        reached += [other for other in module.body if other not in reached and names & _defined(other)]
    return sorted(reached, key=lambda statement: statement.lineno)


def is_probe_decorator(node: object) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("probe", "matrix.probe")


def _needed(function: ast.FunctionDef, module: ast.Module) -> Iterator[ast.AST]:
    reached = uses(function, module)
    for statement in module.body:
        if isinstance(statement, ast.Import | ast.ImportFrom) or _is_docstring(statement):
            continue
        acts_unasked = not _defined(statement) or "autouse" in "".join(
            map(ast.unparse, getattr(statement, "decorator_list", ()))
        )
        if statement in reached or acts_unasked:
            yield statement


def _defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
        case ast.Assign(targets=targets):
            return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return set()


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _canonical(node: object) -> str:
    """Like `ast.dump`, but the same on every Python: newer ones add fields and drop empty ones."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return "f" + _canonical([part for part in node.values if getattr(part, "value", None) != ""])
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        shown = (f"{name}={text}" for name, value in fields if (text := _canonical(value)) != "[]")
        return f"{type(node).__name__}({','.join(shown)})"
    if isinstance(node, list):
        kept = (item for item in node if not _is_docstring(item) and not is_probe_decorator(item))
        return f"[{','.join(map(_canonical, kept))}]"
    return ascii(node)
