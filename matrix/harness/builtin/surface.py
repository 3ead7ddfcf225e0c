"""Ask a release what it offers."""

import json
from collections.abc import Callable, Iterator, Sequence

import pytest
from msgspec.structs import replace

from matrix import Codex, Folder, Model, control
from matrix.harness import journal
from matrix.harness.fixtures import PLAN
from matrix.harness.helptext import Help
from matrix.harness.protocol_schema import protocol_items
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.results.surface import ABSENT, Facts, Surface, parent_of
from matrix.sandbox.cell import Cell

Items = dict[str, Facts]


def test_surface(codex: Codex, model: Model, cell: Cell, request: pytest.FixtureRequest) -> None:
    items: Items = {}
    unknown: list[str] = []
    failures = []
    readers: dict[tuple[str, ...], Callable[[], Items]] = {
        ("command", "flag"): lambda: dict(commands(codex, (), request.config.stash[PLAN].spellings, unknown)),
        ("method", "notification", "field"): lambda: protocol(codex),
        ("feature",): lambda: features(codex),
        ("tool",): lambda: tools(codex, model),
        ("file",): lambda: files(Folder(cell, "/opt/codex")),
    }
    for kinds, read in readers.items():
        try:
            items |= read()
        except Unsupported:
            unknown += kinds
        except (ControlFailed, OSError, LookupError, TypeError, ValueError) as error:
            unknown += kinds
            failures.append(f"{kinds[0]}: {error}")
    journal.current.get().data = Surface(items=items, unknown=tuple(sorted(unknown)))
    control(not failures, f"the surface can be read ({'; '.join(failures)})")


def commands(
    codex: Codex, path: tuple[str, ...], spellings: Sequence[str], unknown: list[str]
) -> Iterator[tuple[str, Facts]]:
    """The flags and subcommands below `path`. Spellings known from other releases are tried if unlisted."""
    page = codex.help(*path)
    if not page:
        raise ControlFailed(f"`codex {' '.join(path)}` is listed, and has no help of its own")
    owner = [f"command:{' '.join(path)}"] if path else []
    elsewhere = [item.rpartition(" ")[2].split(":")[-1] for item in spellings if parent_of(item) == owner]

    def named(kind: str, word: str) -> str:
        return f"{kind}:{' '.join([*path, word])}"

    yield from ((named("flag", name), Facts(values=flag.values)) for name, flag in page.flags.items())
    if unlisted := [word for word in elsewhere if word.startswith("-") and word not in page.flags]:
        if accepts(codex, path, "--no-such-flag"):
            unknown += (named("flag", flag) for flag in unlisted)
        else:
            yield from (
                (named("flag", f), Facts(hidden=True) if accepts(codex, path, f) else ABSENT)
                for f in unlisted
            )

    aliases = {alias for names in page.commands.values() for alias in names}
    yield from ((named("command", alias), Facts()) for alias in aliases)
    for word in dict.fromkeys([*page.commands, *elsewhere]):
        if word.startswith("-") or word in aliases:
            continue
        if word in page.commands or codex.help(*path, word):
            yield named("command", word), Facts(hidden=word not in page.commands)
            yield from commands(codex, (*path, word), spellings, unknown)
        else:
            yield named("command", word), Facts(hidden=True) if is_alias(codex, path, word, page) else ABSENT


def accepts(codex: Codex, path: Sequence[str], flag: str) -> bool:
    """clap reads arguments in order, so `--help` is reached only if the flag was understood."""
    run = codex.spawn([codex.binary, *path, flag, "--help", "--help"], shown_as="").wait()
    control(run.exit_code in (0, 2), f"`{flag} --help` ends in help or in a usage error")
    return f"unexpected argument '{flag}'" not in (run.usage_error or "")


def is_alias(codex: Codex, path: Sequence[str], word: str, parent: Help) -> bool:
    """An unlisted alias prints the help of another command, where a stray word prints its parent's."""
    page = codex.help_page(*path, word)
    return bool(page and page.usage != parent.usage)


def protocol(codex: Codex) -> Items:
    if not codex.help("app-server"):
        return {}
    codex.require("app-server generate-json-schema")

    def generate(name: str, *flags: str) -> Items:
        folder = codex.outside / name
        codex.start("app-server", "generate-json-schema", "--out", folder.path, *flags).check()
        return protocol_items(json.loads(folder.read("codex_app_server_protocol.schemas.json")))

    stable = generate("stable")
    control("method:initialize" in stable, "the schema describes `initialize`")
    try:
        codex.require("app-server generate-json-schema --experimental")
    except Unsupported:
        return stable
    everything = generate("everything", "--experimental")
    return {name: replace(facts, experimental=True) for name, facts in everything.items()} | stable


def features(codex: Codex) -> Items:
    codex.require("features list")
    control(codex.features(), "`features list` lists something")
    return {
        f"feature:{name}": Facts(stage=one.stage, default=one.default)
        for name, one in codex.features().items()
    }


def tools(codex: Codex, model: Model) -> Items:
    codex.exec("hello")
    control(model.last.tools, "the model is offered some tool")
    return {
        f"tool:{'.'.join(filter(None, (tool.namespace, tool.name)))}": Facts() for tool in model.last.tools
    }


def files(package: Folder) -> Items:
    return {
        f"file:{name}": Facts() for name in package.list() if "/" in name and package.kind(name) != "folder"
    }
