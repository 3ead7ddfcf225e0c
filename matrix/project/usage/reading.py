"""Choose a reader for each file of a project or of a CODEX_HOME, and gather what they find."""

import functools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from matrix.analysis.impact.mentions import Mentions, Tie, Word
from matrix.errors import UsageError
from matrix.project.typed_files import read_typed_file
from matrix.project.usage import documents, recipes
from matrix.project.usage.agents import names_codex
from matrix.project.usage.folder import own_files
from matrix.project.usage.shell import read_shell
from matrix.project.usage.source import read_source
from matrix.project.usage.syntax import GRAMMARS
from matrix.text import size

MAX_FILE_BYTES = 8_000_000
MAX_TOTAL_BYTES = 500_000_000
Reader = Callable[[str, Mentions], bool]

# A file that has none of these cannot be about Codex, and is not parsed.
_WORTH_PARSING = re.compile(r"(?i:codex)|thread/|turn/|event_msg|session_meta|item\.completed")
_GENERATED = re.compile(r"(?i)generated (code|by|from)|@generated|do not (edit|modify)|auto-?generated")
# By the end of a file's path. The first that matches reads it.
_READERS: dict[str, Reader] = {
    r"codex.*(config|profile)[^/]*\.toml$|codex\.toml$": documents.read_config,
    r"codex.*hooks[^/]*\.json$|hooks.*codex[^/]*\.json$": documents.read_hooks,
    r"\.codex-plugin/plugin\.json$": documents.read_plugin,
    r"(^|/)(SKILL|AGENTS|CLAUDE)\.md$|(^|/)(commands|prompts|agents|skills)/.*\.md$": documents.read_instructions,
    r"\.github/.*\.ya?ml$|(^|/)(action|\.gitlab-ci)\.ya?ml$": documents.read_workflow,
    r"(^|/)package\.json$": documents.read_package,
    r"mcp\.json$": documents.read_server_list,
    r"(^|/)((GNUm|[Mm])akefile|[Jj]ustfile)$|\.mk$": recipes.read_makefile,
    r"(^|/)(Docker|Container)file[^/]*$": recipes.read_dockerfile,
    r"\.(sh|bash)$": read_shell,
}
_SHEBANGS = {"node": ".js", "python": ".py", "bash": ".sh", "/sh": ".sh", " sh": ".sh"}
_UNREAD_LANGUAGES = (
    *(".java", ".kt", ".kts", ".scala", ".groovy", ".clj", ".swift", ".m", ".cs", ".fs", ".dart"),
    *(".c", ".cc", ".cpp", ".zig", ".nim", ".hs", ".ml", ".ex", ".exs", ".erl", ".jl", ".r", ".nix"),
    *(".rb", ".php", ".pl", ".lua", ".el", ".vim", ".ps1", ".bat", ".cmd", ".zsh", ".fish", ".nu", ".vue", ".svelte"),
)


@dataclass
class Reading:
    """`files` counts those that were looked at. `unread` says of each that could not be read why not."""

    mentions: list[Mentions] = field(default_factory=list)
    files: int = 0
    unread: dict[str, str] = field(default_factory=dict)

    def read(self, path: Path, name: str, reader: Reader, *, always: bool = False) -> None:
        self.files += 1
        try:
            text = read_typed_file(path, MAX_FILE_BYTES)
        except UsageError:
            self.unread[name] = f"it is unreadable, is not UTF-8, or is larger than {size(MAX_FILE_BYTES)}"
            return
        if always or _WORTH_PARSING.search(f"{name}\n{text}"):
            mentions = Mentions(name, is_about_codex="codex" in f"{name} {text}".lower())
            if not reader(text, mentions):
                self.unread[name] = (
                    "its language is not read" if path.suffix in _UNREAD_LANGUAGES else "some of it does not parse"
                )
            self.mentions.append(mentions)


def read_project(top: Path, known: Collection[str]) -> Reading:
    """`known` are the names that the results have, so that no other is kept."""
    names = {path: path.relative_to(top).as_posix() for path in own_files(top)}
    readers = {path: reader for path, name in names.items() if (reader := _reader_for(path, name, known))}
    if sum(min(path.stat().st_size, MAX_FILE_BYTES) for path in readers) > MAX_TOTAL_BYTES:
        raise UsageError(f"{top} has more than {size(MAX_TOTAL_BYTES)} of source. Give one project's folder.")
    reading = Reading()
    for path, reader in readers.items():
        reading.read(path, names[path], reader)
    return reading


def read_home(home: Path) -> Reading:
    """Only these files are ever opened: never auth.json, and no session."""
    reading = Reading()
    for pattern, reader in (
        ("config.toml", documents.read_config),
        ("*.config.toml", documents.read_config),
        ("hooks.json", documents.read_hooks),
        ("plugins/cache/*/*/*/hooks/hooks.json", documents.read_hooks),
        ("plugins/cache/*/*/*/.codex-plugin/plugin.json", documents.read_plugin),
        ("skills/[!.]*/SKILL.md", documents.read_skill_shape),
        ("prompts/*.md", _read_prompt),
    ):
        for path in sorted(home.glob(pattern)):
            reading.read(path, path.relative_to(home).as_posix(), reader, always=True)
    return reading


def _read_prompt(_: str, mentions: Mentions) -> bool:
    mentions.shapes.append(Word("loads:a prompt in prompts/", 1))
    return True


def _reader_for(path: Path, name: str, known: Collection[str]) -> Reader | None:
    suffix = path.suffix.lower() or _suffix_by_shebang(path)
    if suffix in GRAMMARS and not name.endswith((".d.ts", ".d.mts", ".d.cts")):
        return functools.partial(_read_code, suffix=suffix, known=known)
    if suffix in _UNREAD_LANGUAGES:
        return lambda text, _: "codex" not in text.lower()
    with_suffix = name if path.suffix else name + suffix
    return next((reader for ending, reader in _READERS.items() if re.search(ending, with_suffix)), None)


def _read_code(text: str, mentions: Mentions, *, suffix: str, known: Collection[str]) -> bool:
    if _GENERATED.search(text[:400]):  # such as a copy of app-server's types, which lists what nobody calls
        return True
    by_name = next(
        (one for part in reversed(mentions.file.split("/")[-2:]) if (one := names_codex(part)) is not None), None
    )
    if by_name is False:
        return True
    only_codex = by_name if "codex" in Path(mentions.file).name.lower() else names_codex(text)
    in_file = Tie.SCOPE if only_codex else Tie.FILE if mentions.is_about_codex else None
    return read_source(text, GRAMMARS[suffix], mentions, in_file, known)


def _suffix_by_shebang(path: Path) -> str:
    try:
        with path.open("rb") as file:
            first = file.readline(100).decode(errors="replace")
    except OSError:
        return ""
    return next((suffix for word, suffix in _SHEBANGS.items() if first.startswith("#!") and word in first), "")
