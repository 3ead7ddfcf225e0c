"""The needs in what a file gives to Codex: command lines, settings, and calls to app-server."""

import dataclasses
import re
import tomllib
from collections.abc import Iterator, Sequence

from matrix.analysis.impact.mentions import UNKNOWN, CommandLine, Mentions, Setting, Tie, Word
from matrix.analysis.impact.names import Names, is_telling
from matrix.analysis.impact.uses import FEATURE_FLAGS, Place, Use
from matrix.analysis.judge import PROFILES

ANY_ENTRY = "NAME"
_PROJECT_CONFIG = ".codex/config.toml"
_MAIN_COMMANDS = ("", "exec")
_ALIASES = {"e": "exec"}
# The help does not say reliably which flags take a value. These common ones take none.
_SWITCHES = re.compile(r"--(yolo|search|json|full-auto|oss|skip-git-repo-check|no-alt-screen|dangerously-.*|.*=.*)")
_MOST_METHODS = 60  # a file that names more, and does not pass them to a call, is a copy of the schema


def sent_uses(mentions: Mentions, names: Names, looked_for: set[str]) -> Iterator[Use]:
    for command_line in mentions.command_lines:
        yield from _CommandLine(command_line, mentions.file, names, looked_for).uses()
    for setting in mentions.settings:
        if setting.tie >= Tie.SCOPE or _is_plainly_for_codex(setting, names):
            yield from setting_uses(setting, mentions.file, names)
    yield from (Use(shape.text, Place(mentions.file, shape.line), is_sure=True) for shape in mentions.shapes)
    yield from _calls(mentions, names)
    if mentions.file == _PROJECT_CONFIG:
        yield from _of_a_projects_config(mentions, names)


def _of_a_projects_config(mentions: Mentions, names: Names) -> Iterator[Use]:
    """Codex takes fewer keys from a project's own file than from the user's."""
    first_lines = {setting.key[0]: setting.line for setting in reversed(mentions.settings)}
    for key, line in first_lines.items():
        if names.has(need := f"loads:a trusted project's config.toml with `{key}`"):
            yield Use(need, Place(mentions.file, line), is_sure=True)


def setting_uses(setting: Setting, file: str, names: Names) -> Iterator[Use]:
    def use(need: str) -> Use:
        return Use(need, Place(file, setting.line), setting.tie >= Tie.SCOPE)

    key, value = without_profile(setting.key), setting.value
    if key != setting.key and names.has(PROFILES):
        yield use(PROFILES)
    if key[0] == "features" and len(key) > 1:
        if UNKNOWN not in key[1]:
            feature = use(f"feature:{key[1]}")
            yield feature.given(is_on=value) if isinstance(value, bool) and len(key) == 2 else feature
        return
    if key == ("model",) and names.has(model := f"model:{value}"):
        yield use(model)
    if item := config_item(key, names):
        is_whole_key = item.count(".") == len(key) - 1
        yield use(
            f"{item}={value}" if is_whole_key and isinstance(value, str) and value in names.values(item) else item
        )
    for line, tried in names.tried_settings.get(key, ()):
        is_alike = tried == value or (isinstance(tried, bool) and isinstance(value, bool))
        if is_alike or (key[0] == "model_providers" and value == {}):
            yield use(line)


def without_profile(key: tuple[str, ...]) -> tuple[str, ...]:
    return key[2:] if key[0] == "profiles" and len(key) > 2 else key


def config_item(key: Sequence[str], names: Names) -> str | None:
    """The deepest key that the results know of."""
    paths = (path[:end] for end in range(len(key), 0, -1) for path in (key, (key[0], ANY_ENTRY, *key[2:])))
    return next((item for path in paths if names.has(item := f"config:{'.'.join(path)}")), None)


def _is_plainly_for_codex(setting: Setting, names: Names) -> bool:
    return is_telling(setting.key[0]) and names.has(f"config:{setting.key[0]}")


@dataclasses.dataclass
class _CommandLine:
    given: CommandLine
    file: str
    names: Names
    looked_for: set[str]

    def uses(self) -> Iterator[Use]:
        words = self.given.words
        commands = self._commands()
        if not self._is_plausible(commands):
            return
        is_whole = bool(commands) or (self.given.tie is Tie.PROGRAM and not any(UNKNOWN in word.text for word in words))
        for path, word in commands:
            if not word.guarded:
                yield self._use(f"command:{path}", word)
        for word, following in zip(words, [*words[1:], Word("", 0)], strict=False):
            if word.text == "--":
                return
            if re.match(r"--?[a-z]\S*", word.text, re.IGNORECASE) and not word.guarded:
                before = [path for path, command in commands if words.index(command) < words.index(word)]
                yield from self._flag(word, following, before[-1:] or ([""] if is_whole else _MAIN_COMMANDS))

    def _commands(self) -> list[tuple[str, Word]]:
        """A subcommand is the first word that is neither a flag nor the value of one."""
        found: list[tuple[str, Word]] = []
        for before, word in zip([Word("", 0), *self.given.words], self.given.words, strict=False):
            path = " ".join([*(path for path, _ in found[-1:]), _ALIASES.get(word.text, word.text)])
            may_be_a_value = before.text.startswith("-") and not _SWITCHES.fullmatch(before.text)
            if self.names.has(f"command:{path}") and (not may_be_a_value or word.text in ("exec", "resume")):
                found.append((path, word))
            elif not (word.text.startswith(("-", UNKNOWN)) or before.text.startswith("-")):
                break
        return found

    def _is_plausible(self, commands: Sequence[tuple[str, Word]]) -> bool:
        """Where Codex is not seen to get them, the words themselves have to show that they are its own."""
        if self.given.tie is Tie.PROGRAM:
            return True
        texts = [word.text for word in self.given.words if word.text != UNKNOWN]
        flags = [text.partition("=")[0] for text in texts if text.startswith("--")]
        known = [flag for flag in flags if flag in self.names.commands_by_flag]
        if not texts or not (texts[0].startswith("-") or commands) or 2 * len(known) < len(flags):
            return False
        if commands:
            has_its_flag = any(commands[-1][0] in self.names.commands_by_flag[flag] for flag in known)
            return (
                len(commands) > 1
                or is_telling(commands[0][0])
                or (commands[0][0] == "exec" and bool(known))
                or (has_its_flag and len(known) > 1)
            )
        return len(flags) < len(texts) or len(flags) < 5  # a long list of bare flags is one to check arguments against

    def _flag(self, word: Word, following: Word, commands: Sequence[str]) -> Iterator[Use]:
        flag, _, attached = word.text.partition("=")
        value = Word(attached, word.line) if attached else following
        items = [item for command in commands if self.names.has(item := f"flag:{command} {flag}".replace(": ", ":"))]
        if not items or flag in self.looked_for:
            return
        has_a_known_value = any(value.text in self.names.values(item) for item in items)
        if (
            self.given.tie is Tie.PROGRAM
            or has_a_known_value
            or (flag.startswith("--") and (self.given.tie is Tie.SCOPE or is_telling(flag)))
        ):
            first, *others = (
                f"{item}={value.text}" if has_a_known_value and not value.guarded else item for item in items
            )
            yield dataclasses.replace(self._use(first, value if has_a_known_value else word), others=tuple(others))
        if flag in ("-m", "--model") and self.given.tie >= Tie.SCOPE and self.names.has(f"model:{value.text}"):
            yield self._use(f"model:{value.text}", value)
        if flag in FEATURE_FLAGS and not value.guarded and self.names.has(f"feature:{value.text}"):
            feature = self._use(f"feature:{value.text}", value).given(is_on=flag == "--enable")
            yield dataclasses.replace(feature, by_flag=flag)
        if flag in ("-c", "--config") and not value.guarded and (setting := _override(value, self.given.tie)):
            yield from (dataclasses.replace(use, by_flag=flag) for use in self._of_an_override(setting, value))

    def _of_an_override(self, setting: Setting, word: Word) -> Iterator[Use]:
        top, *within = setting.key
        yield from setting_uses(setting, self.file, self.names)
        if top == "model_providers" and within[1:] == ["base_url"]:  # it has no header to stand for the provider
            yield from setting_uses(dataclasses.replace(setting, key=setting.key[:2], value={}), self.file, self.names)
        if re.fullmatch(r"\w+", top) and top not in ("features", "profiles") and not self.names.has(f"config:{top}"):
            yield self._use(f"config:{top}", word)

    def _use(self, need: str, word: Word) -> Use:
        return Use(need, Place(self.file, word.line), self.given.tie >= Tie.SCOPE)


def _override(word: Word, tie: Tie) -> Setting | None:
    """Codex takes a value that is not TOML for a string."""
    key, equals, written = word.text.partition("=")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        value = None if UNKNOWN in written else written.strip().strip("\"'")
    return Setting(tuple(key.strip().split(".")), value, word.line, tie) if equals and key else None


def _calls(mentions: Mentions, names: Names) -> Iterator[Use]:
    methods = [text for text in mentions.texts if names.has(f"method:{text}") and is_telling(text)]
    if len(methods) > _MOST_METHODS:
        methods = [method for method in methods if any(word.is_passed_to_a_call for word in mentions.texts[method])]
    if not any("/" in method for method in methods) and len(methods) < 3:
        return
    for method in methods:
        words = mentions.texts[method]
        if not any(word.guarded for word in words):
            yield from (Use(f"method:{method}", Place(mentions.file, word.line), "/" in method) for word in words)
    for field in mentions.fields:
        candidates = [field.method] if field.method else methods if is_telling(field.key) else []
        items = [item for method in candidates if names.has(item := f"field:{method} {field.key}")]
        if not (items or field.method):
            items = [item for method in candidates for item in names.inner_params.get((method, field.key), ())]
        if items:
            first, *others = (f"{item}={field.value}" if field.value in names.values(item) else item for item in items)
            yield Use(first, Place(mentions.file, field.line), bool(field.method), others=tuple(others))
