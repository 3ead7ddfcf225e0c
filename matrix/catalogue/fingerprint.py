"""A hash of the code that decides a probe's verdict or a scenario's facts, without comments and metadata."""

import ast
import functools
import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

# Raise this when a change to the harness could change a verdict: every stored cell becomes stale.
HARNESS_REVISION = 3
_PYTEST_CALLS = re.compile(r"pytest|(setup|teardown)_?(module|function)", re.IGNORECASE)


def fingerprint(function: ast.FunctionDef, module: ast.Module, helpers: Iterable[ast.Module], extra: str) -> str:
    parts = [str(HARNESS_REVISION), extra, *map(_canonical, (*_needed(function, module), *helpers))]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def module_fingerprint(path: Path, package: str, folder: Path) -> str:
    """For a whole file, with the modules that it imports, directly or not, from the `package` in `folder`."""
    paths, parts = [path], [str(HARNESS_REVISION)]
    for reached in paths:
        code, imported = _code_and_imports(reached.read_bytes())
        parts.append(code)
        names = (name.removeprefix(f"{package}.") for name in imported if name.rpartition(".")[0] == package)
        paths += [helper for name in names if (helper := folder / f"{name}.py") not in paths]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


@functools.cache
def _code_and_imports(source: bytes) -> tuple[str, list[str]]:
    """Where a name is imported from is no part of the code, so moving a driver makes nothing stale."""
    body = ast.parse(source).body
    imports = [statement for statement in body if isinstance(statement, ast.ImportFrom)]
    names = {name for one in imports for alias in one.names for name in (str(one.module), f"{one.module}.{alias.name}")}
    return _canonical([statement for statement in body if statement not in imports]), sorted(names)


def uses(function: ast.stmt, module: ast.Module) -> list[ast.stmt]:
    """The function and the module's own definitions that it reaches, in the order of the file."""
    reached: list[ast.stmt] = [function]
    for statement in reached:
        names = set(_mentioned(statement))
        reached += [other for other in module.body if other not in reached and names & _defined(other)]
    return sorted(reached, key=lambda statement: statement.lineno)


def is_probe_decorator(node: object) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("probe", "matrix.probe")


def _needed(function: ast.FunctionDef, module: ast.Module) -> list[ast.stmt]:
    """Whatever in its file can affect a probe: what it reaches, what acts unasked, and what that reaches in turn."""
    roots = [function, *filter(_acts_unasked, module.body)]
    reached = {statement for root in roots for statement in uses(root, module)}
    return [statement for statement in module.body if statement in reached and not _is_docstring(statement)]


def _acts_unasked(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Import):
        return any(alias.asname for alias in statement.names)
    if isinstance(statement, ast.ImportFrom):  # a name from `matrix` can mean only one thing
        return statement.module not in ("matrix", "typing") or any(alias.asname for alias in statement.names)
    decorators = "".join(map(ast.unparse, getattr(statement, "decorator_list", ())))
    names = _defined(statement)
    if isinstance(statement, ast.Assign | ast.AnnAssign) and not _only_binds_names(statement):
        return True
    return not names or "autouse" in decorators or _is_named_fixture(decorators) or any(map(_PYTEST_CALLS.match, names))


def _is_named_fixture(decorators: str) -> bool:
    return "fixture(" in decorators and "name=" in decorators


def _only_binds_names(assignment: ast.Assign | ast.AnnAssign) -> bool:
    """False for `os.environ[NAME] = ...`, and for `_ = LIST.pop()`."""
    targets = assignment.targets if isinstance(assignment, ast.Assign) else [assignment.target]
    changes_an_object = any(isinstance(target, ast.Attribute | ast.Subscript) for target in targets)
    return not changes_an_object and not any(isinstance(node, ast.Call) for node in ast.walk(assignment))


def _mentioned(statement: ast.stmt) -> Iterator[str]:
    """Its names, and also its arguments and strings: those ask for fixtures, as in `usefixtures`."""
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name) | ast.arg(arg=name) | ast.Constant(value=str(name)):
                yield name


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
