"""What `@probe(...)` and the docstring say, and the rules for the project's own catalogue."""

import ast
import re
from typing import Any, Literal

import msgspec

from matrix.catalogue.fingerprint import is_probe_decorator
from matrix.facts.audiences import Audience
from matrix.results.model import REPORT, Kind, Setup
from matrix.versions import Version

_EXACT_PACKAGES = {
    "npm": (r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*@\d+\.\d+\.\d+(-[\w.-]+)?", "NAME@1.2.3"),
    "pypi": (r"[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?==\d[\w.!+]*", "NAME==1.2.3"),
}


class Declared(msgspec.Struct, forbid_unknown_fields=True):
    kind: Kind | None = None
    upstream: list[str] = []
    symptoms: list[str] = []
    keywords: str = ""
    about: list[str] = []
    audience: Audience | None = None
    level: Literal["breaking", "risky"] = "breaking"
    workaround: str = ""
    mutation: str = ""
    faults: dict[str, str] = {}
    tolerates: list[str] = []
    fails_on: str | None = None
    passes_on: str | None = None
    partner: str | None = None
    slow: bool = False
    crashes: bool = False
    setup: Setup = Setup.CUSTOM
    only_in: list[Setup] = []
    explained: dict[str, str] = {}
    npm: list[str] = []
    pypi: list[str] = []


def read_metadata(function: ast.FunctionDef, *, strict: bool) -> dict[str, Any]:
    """Fields for ProbeInfo and Probe. Raises ValueError with what is wrong and how to mend it."""
    declared = _declared(function)
    summary, _, notes = (ast.get_docstring(function) or "").partition("\n\n")
    _check(declared, {argument.arg for argument in function.args.args})
    if strict:
        _check_complete(declared, summary)
        if bare := [node.lineno for node in ast.walk(function) if isinstance(node, ast.Assert) and not node.msg]:
            raise ValueError(f"give the assert on line {bare[0]} a message: it becomes the cause that people read")
    return msgspec.structs.asdict(declared) | {
        "kind": declared.kind or "bug",
        "audience": declared.audience.value if declared.audience else "",
        "setup": declared.setup.value,
        "only_in": [setup.value for setup in declared.only_in],
        "behaviour": " ".join(summary.split()),
        "notes": " ".join(notes.split()),
    }


def _declared(function: ast.FunctionDef) -> Declared:
    for decorator in function.decorator_list:
        if "parametrize" in ast.unparse(decorator).partition("(")[0]:
            raise ValueError("a probe has one verdict, so it cannot be parametrized. Write one function a case")
        if isinstance(decorator, ast.Call) and is_probe_decorator(decorator):
            try:
                values = {keyword.arg: ast.literal_eval(keyword.value) for keyword in decorator.keywords}
            except ValueError:
                values = {None: None}
            if decorator.args or None in values:
                raise ValueError("@probe takes keyword arguments with literal values only")
            try:
                return msgspec.convert(values, Declared)
            except msgspec.ValidationError as error:
                raise ValueError(f"in @probe: {error}") from None
    return Declared()


def _check(declared: Declared, fixtures: set[str]) -> None:
    for version in filter(None, (declared.fails_on, declared.passes_on, declared.partner, *declared.explained)):
        Version.parse(version)
    if declared.only_in and declared.setup not in declared.only_in:
        raise ValueError(f"`only_in` must include the probe's own set-up, {declared.setup}")
    if declared.faults and not (declared.passes_on or (declared.fails_on and declared.workaround)):
        raise ValueError("`faults` need a run that passes without them. Give `passes_on`, or a workaround")
    for report in declared.upstream:
        if not re.fullmatch(REPORT, report):
            raise ValueError(f"write the upstream report {report!r} as owner/repo#number or an https URL")
    for registry, (exact, example) in _EXACT_PACKAGES.items():
        for package in getattr(declared, registry):
            if not re.fullmatch(exact, package):
                raise ValueError(f"give the {registry} package {package!r} at an exact version, as {example}")
    if bool(declared.npm or declared.pypi) != ("client" in fixtures):
        raise ValueError("`npm=` or `pypi=` in @probe and the `client` fixture go together. Add the missing one")
    for field, fixture in (("workaround", "workaround"), ("mutation", "guard_off"), ("partner", "partner")):
        if bool(getattr(declared, field)) != (fixture in fixtures):
            raise ValueError(f"`{field}=` in @probe and the `{fixture}` fixture go together. Add the missing one")


def _check_complete(declared: Declared, summary: str) -> None:
    if not declared.kind:
        raise ValueError("add @probe(kind=...): bug, change, contract or proposal")
    if not summary.endswith("."):
        raise ValueError("start the docstring with one sentence that states the correct behaviour")
    if not (declared.fails_on or ((declared.mutation or declared.faults) and declared.passes_on)):
        raise ValueError("show that it can fail: give `fails_on`, or `passes_on` with `faults` or a `mutation`")
    if not (declared.passes_on or declared.workaround or declared.kind != "contract"):
        raise ValueError("a contract needs `passes_on`")
