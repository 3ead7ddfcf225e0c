"""Plain sentences, with the subject first, for differences that belong together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from matrix.analysis.changes import outcome_wording
from matrix.analysis.changes.conditions import (
    is_a_default_of_the_model,
    is_a_default_policy,
    is_a_request_of_the_server,
    is_always_on,
    is_an_error_item,
    is_forced_on,
    is_only_in_walks,
    is_read,
    is_refused,
    is_sent,
)
from matrix.analysis.changes.deltas import Delta, Given, alias_target, slash_command_of, turns_refused
from matrix.analysis.changes.phrases import (
    Lists,
    capitalised,
    codex_says,
    readable,
    seen_in,
    uncapitalised,
    without_our_values,
)
from matrix.analysis.changes.renames import renames
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS, Use
from matrix.facts.names import name_of
from matrix.facts.outcomes import IGNORED, REFUSED_AS_A_FLAG
from matrix.facts.scenarios import CUSTOM_MODEL, DEFAULTS, HOOKS
from matrix.results.items import Facts

_DEFAULTS = {"model": "model", "effort": "reasoning effort", "service_tier": "service tier"}
_DESCRIPTION = re.compile(r"\((the mark .|braille dots|one of several hints|the terminal exits)\)$")
_NUMBER = re.compile(r"\bNs?\b", re.ASCII)
_VARIANT = re.compile(r"\[[^]]+]")
TOOL_MAY_RETURN = " Other settings may bring it back, or it may have a new name, or show only once the model searches."
FATE_UNKNOWN = " Whether what it did is now always on or gone was not measured."
# The limit of the recorder, for a new fact of these kinds.
WHAT_WE_SEE = {
    "logged": " Only the line's level is kept, so it may be about something else in that turn.",
    "helper": " We see only what it looks up on PATH, so it may have run it by another path before.",
}
# For kinds whose subject is who acts, and not a place.
PLACES = {
    **dict.fromkeys(("message", "follows", "method", "notification"), "app-server's messages"),
    **dict.fromkeys(("offered", "tool", "parameter"), "the model's tools"),
    "mcp": "what MCP servers are sent",
    "feature": "the features",
    "command": "the commands",
    "variable": "the variables that commands see",
}


def sentence(group: Sequence[Delta], lists: Lists) -> str:
    first = group[0]
    if first.kind == "start":
        name = FrontEnd(first.leaf).subject
        return (
            f"{name} does not start: {first.after.note.rstrip('.')}." if first.after.note else f"{name} starts again."
        )
    if first.kind == "cost" or (first.what == "values" and KINDS[first.kind].use is Use.OUTCOME):
        return without_our_values(outcome_wording.sentence(group, lists))
    parts = _by_model(group) if first.kind == "offered" else {}
    texts = [_Sentence(part, lists, who).text() for who, part in parts.items()] or [_Sentence(group, lists).text()]
    return " ".join(capitalised(without_our_values(text)) for text in texts)


def _by_model(group: Sequence[Delta]) -> dict[str, list[Delta]]:
    """Nothing, unless the tools change for the default model, and in another way or not at all for the custom one."""
    custom = [delta for delta in group if CUSTOM_MODEL in delta.scenarios and DEFAULTS not in delta.scenarios]
    default = [delta for delta in group if DEFAULTS in delta.scenarios and CUSTOM_MODEL not in delta.scenarios]
    if default and len(custom) + len(default) == len(group):
        return ({KINDS["tool"].subject: custom} if custom else {}) | {"The default model": default}
    return {}


def of_slash_screens(labels: Sequence[Delta], lists: Lists) -> list[str]:
    """A sentence for each command. Its screen can have dozens of labels, so fewer are shown than of other things."""
    lists, sentences = Lists(lists.most and 2), []
    for command in dict.fromkeys(map(slash_command_of, labels)):
        own = [delta for delta in labels if slash_command_of(delta) == command]
        clauses = [
            f"{adverb} shows {lists(names, word=word, quote='“')}"
            for what, adverb, word in (("removed", "no longer", "or"), ("added", "now", "and"))
            if (names := [delta.leaf.partition(") ")[2] for delta in own if delta.what == what])
        ]
        sentences.append(without_our_values(f"The terminal's answer to `{command}` {', and '.join(clauses)}."))
    return sentences


def other_places(first: Sequence[Delta], groups: Sequence[Sequence[Delta]], lists: Lists) -> str:
    """Where a change was seen besides the place of its `first` group, or nothing."""
    kinds = dict.fromkeys(group[0].kind for group in groups)
    whole = [[delta for group in groups if group[0].kind == kind for delta in group] for kind in kinds]
    own, *others = (PLACES.get(one[0].kind) or uncapitalised(_Sentence(one, lists).subject) for one in (first, *whole))
    names = [name for name in dict.fromkeys(others) if name != own]
    return lists(names, quote="") if names else ""


def other_spellings(first: Sequence[Delta], groups: Sequence[Sequence[Delta]]) -> list[str]:
    """How other types of the schema spell what came or went in `first`, such as `input_audio` for `inputAudio`."""
    if first[0].kind != "schema":
        return []
    joined_by = "removed" if any(delta.what == "removed" for delta in first) else first[0].what
    others = [delta for group in groups for delta in group if (delta.kind, delta.what) == ("schema", joined_by)]
    known = _changed_names(first)
    return [name for name in _changed_names(others) if name not in known]


def _changed_names(deltas: Sequence[Delta]) -> list[str]:
    """The values that came or went, or else each delta's own name."""
    own = ([*delta.gone, *delta.come] if delta.what == "values" else [delta.leaf] for delta in deltas)
    return list(dict.fromkeys(without_our_values(name) for names in own for name in names))


@dataclass(frozen=True)
class _Sentence:
    group: Sequence[Delta]
    lists: Lists
    who: str = ""

    def text(self) -> str:
        first = self.group[0]
        if is_a_default_of_the_model(first) or is_a_default_policy(first):
            return self._of_a_default(first)
        if Given.FOR_A_TITLE in first.given:
            return self._of_a_title_request(first)
        if first.kind == "feature":
            return self._of_features(first)
        if first.what == "added" and all(map(is_an_error_item, self.group)):
            return f"{self.subject} now prints a warning as an item of type `error`, in a run that had no such item."
        if (first.kind, first.what) == ("output", "values") and first.after.values[0] in ("stdout", "stderr"):
            was, now = (" and ".join(facts.values) for facts in (first.before, first.after))
            return f"{self.subject} now prints {self._names(self._leaves())} on {now}, where it used {was}."
        if first.kind == "writes":
            return self._of_writes()
        if first.kind == "printed" and first.what == "values" and not first.owner:
            return self._of_a_stream(first)
        is_walked = (
            first.kind in ("reply", "follows") and first.what != "added" and all(map(is_only_in_walks, self.group))
        )
        doubt = " It was seen only in a walk, where it may follow from an earlier call." if is_walked else ""
        if first.what in ("removed", "added"):
            is_still_declared = Given.STILL_DECLARED in first.given and not first.owner
            where = " in some turns that had it, although its schema still has that" if is_still_declared else ""
            return f"{self._comings_and_goings()}{where}{seen_in(self.group)}.{self._afterword()}{doubt}"
        return f"{self._of_a_property(first)}{seen_in(self.group)}.{doubt}"

    @property
    def subject(self) -> str:
        kind = self.group[0].kind
        owners = self._owners
        if kind == "screen" and owners:
            return f"The terminal's screen {self.lists([owner.strip('()') for owner in owners], quote='“')}"
        if kind == "flag":
            return self.lists([f"codex {owner}".strip() for owner in owners or [""]])
        if kind == "schema" and owners:
            return (
                f"{'each of ' if owners[1:] else ''}app-server's type{'s' if owners[1:] else ''} {self.lists(owners)}"
            )
        if kind == "field" and owners:
            return f"app-server's {self.lists(owners)}"
        if kind == "reply" and owners:
            return f"app-server's reply to {self.lists(list(dict.fromkeys(owner.split()[0] for owner in owners)))}"
        if kind == "parameter" and owners:
            tools = list(dict.fromkeys(owner.split()[0] for owner in owners))
            return f"{'each of the tools' if tools[1:] else 'the tool'} {self.lists(tools)}"
        if kind == "printed" and owners:
            return self.lists(_commands_that_print(owners))
        return self.who or KINDS[kind].subject

    @property
    def within(self) -> str:
        kind, owners = self.group[0].kind, self._owners
        if not owners or kind in ("flag", "command", "schema", "field", "helper", "config"):
            return ""
        if kind in ("printed", "reply", "parameter"):
            paths = [path for owner in owners if (path := owner.partition(") " if kind == "printed" else " ")[2])]
            return f" in {self.lists(list(dict.fromkeys(paths)))}" if paths else ""
        if owners in (["every record"], ["every message"]):
            return f" at the top level of a {owners[0].removeprefix('every ')}"
        if kind == "screen":
            return ""
        names = [re.sub(r"^\((.*?)\)", r"\1", re.sub(r"^every \w+ ", "", owner)) for owner in owners]
        if kind == "database":  # its name may end in a number, which the recording leaves out
            names = [name.replace(".sqlite", "*.sqlite") for name in names]
        preposition = {"follows": "after", "served": "of the tool"}.get(kind, "in")
        return f" {preposition} {self.lists(names)}"

    @property
    def _owners(self) -> list[str]:
        owners = list(dict.fromkeys(name_of(delta.owner) for delta in self.group))
        return owners if self.group[0].kind == "flag" else list(filter(None, owners))

    def _verb(self, adverb: str, count: int) -> str:
        """Such as "no longer has the methods", or "is now offered"."""
        kind = KINDS[self.group[0].kind]
        first, *rest = kind.verb.split()
        if kind.name in ("flag", "printed", "field") and self.subject.count("`") > 2:
            first = {"has": "have"}.get(first, first.removesuffix("s"))
        if kind.name == "schema" and all(_VARIANT.fullmatch(delta.leaf) for delta in self.group):
            rest = ["the", "variant"]
        if kind.name == "header" and self._owners:
            rest = ["the", "key"]
        if count > 1 and rest[:1] == ["the"]:
            rest[-1] += "s"
        return " ".join([first, adverb, *rest] if first == "is" else [adverb, first, *rest])

    def _leaves(self, *whats: str) -> list[str]:
        def shown(delta: Delta) -> str:
            if delta.kind in ("command", "helper", "config"):
                return f"{'codex ' if delta.kind == 'command' else ''}{name_of(delta.fact)}"
            if delta.kind == "offered" and delta.leaf.startswith("calls."):
                return f"tools.{delta.leaf.removeprefix('calls.')}"  # as a script in code mode spells it
            if delta.kind == "warning":
                return without_our_values(readable(delta.leaf)).removeprefix("warning: ")
            is_a_label = delta.kind in ("screen", "shows")
            return (delta.leaf if is_a_label else re.sub(r"^\((.*?)\)", r"\1", delta.leaf)).replace("\n", ", ")

        return list(dict.fromkeys(shown(delta) for delta in self.group if not whats or delta.what in whats))

    def _names(self, leaves: Sequence[str], word: str = "and") -> str:
        is_prose = self.group[0].kind in ("screen", "shows", "warning") or all("“" in leaf for leaf in leaves)
        if self.group[0].kind == "endpoint":
            return self.lists(list(map(_endpoint, leaves)), word=word, quote="")
        if self.group[0].kind in ("logged", "control"):
            return self.lists(leaves, word=word, quote="")
        if is_prose:  # what stands in brackets is our description, such as of a mark
            quoted = [leaf[1:-1] if _DESCRIPTION.match(leaf) else f"“{leaf.strip('“”')}”" for leaf in leaves]
            return self.lists(quoted, word=word, quote="")
        return self.lists(leaves, word=word)

    def _comings_and_goings(self) -> str:
        renamed = renames(self.group)
        gone = [leaf for leaf in self._leaves("removed") if leaf not in renamed]
        namespaces = {name.rpartition(".")[0] for name in renamed.values()}
        come = [leaf for leaf in self._leaves("added") if leaf not in {*renamed.values(), *namespaces}]
        if (moved := {*gone} & {*come}) and moved != {*gone, *come}:  # it went from one run, and came in another
            gone, come = ([leaf for leaf in leaves if leaf not in moved] for leaves in (gone, come))
        now = "now also" if all(Given.SHOWN_ELSEWHERE in delta.given for delta in self.group) else "now"
        if not renamed and _is_split_into_variants(gone, come):
            split = f"{self.subject} now has the variant{'s' * (len(come) > 1)} {self._names(come)}{self.within}"
            return f"{split}, and no longer has {self._names(gone, 'or')} as a field of its own"
        if gone and not come and all(turns_refused(delta.before, delta.after) for delta in self.group):
            return f"{self.subject} now refuses {self._names(gone)}{self.within}, which it ignored"
        if self._leaves() == ["[]"]:
            values = sorted({value for delta in self.group for value in (*delta.before.values, *delta.after.values)})
            elements = self.lists(values, word="and" if come else "or") if values else "elements"
            return f"{self.subject} {self._verb(now if come else 'no longer', 1)} {elements}{self.within}"
        if gone and not come and all(map(is_a_request_of_the_server, self.group)) and self.group[0].kind == "method":
            return f"app-server no longer sends its client {self._names(gone, 'or')}"
        clauses = []
        if renamed:
            olds, news = self._names(list(renamed)), self._names(list(dict.fromkeys(renamed.values())))
            clauses.append(f"{self._verb('now', len(renamed))} {news} in place of {olds}")
        if gone:
            clauses.append(f"{self._verb('no longer', len(gone))} {self._names(gone, 'or')}")
        if come:
            clauses.append(f"{self._verb(now, len(come))} {self._names(come)}")
        clauses[0] += self.within
        return f"{self.subject} {('. It ' if self.group[0].kind == 'screen' else ', and ').join(clauses)}"

    def _afterword(self) -> str:
        first = self.group[0]
        if first.what == "added" and first.kind == "method" and first.after.flow == "received":
            return " It is a request to the client, which has to answer it. It may come only under some setting."
        if Given.NAMESAKE_OF_ANOTHER_TYPE in first.given:
            return f" It takes only {' or '.join(first.after.types)} values: any other, which was ignored, stops Codex."
        if first.kind == "offered" and {delta.scenarios for delta in self.group} == {(FrontEnd.TERMINAL,)}:
            return " It may concern only a request that the terminal makes beside the turn, such as for a title."
        if scripted := [delta.leaf for delta in self.group if Given.NOW_IN_A_SCRIPT in delta.given]:
            return f" It can still call {self.lists(list(dict.fromkeys(scripted)))}, but from a script."
        if first.kind in ("screen", "printed", "warning") and (legend := self._legend()):
            return legend
        if first.kind in ("offered", "parameter") and self._leaves("removed") and not self._leaves("added"):
            return TOOL_MAY_RETURN
        if all(Given.KEPT_ELSEWHERE in delta.given for delta in self.group):
            where = self.lists(sorted({scenario for delta in self.group for scenario in delta.scenarios}))
            return f" That is only in some of our scenarios ({where}), and it still does in the others."
        if first.what == "added" and first.kind == "helper" and first.owner:
            return " A version of that program which lacks such an option may refuse the call. That was not tried."
        if first.what == "added" and first.kind in WHAT_WE_SEE:
            return WHAT_WE_SEE[first.kind]
        if first.kind == "slash" and self._leaves("removed"):
            return " The menu can depend on the model, and the command was not typed in full."
        notes = {delta.after.note for delta in self.group if delta.what == "removed"}
        if first.kind == "config" and notes == {None}:
            return f" Codex treats {'them' if self._leaves('removed')[1:] else 'it'} like any unknown key."
        if notes == {IGNORED}:
            return f" Codex ignores {'them' if self._leaves('removed')[1:] else 'it'}."
        return codex_says(first.after.note) if len(notes) == 1 or turns_refused(first.before, first.after) else ""

    def _legend(self) -> str:
        """For words that are quoted from Codex's output."""
        leaves = self._leaves()
        is_provoked = {delta.scenarios for delta in self.group} == {(HOOKS,)}
        parts = {
            " N stands for a number.": any(map(_NUMBER.search, leaves)),
            " A mark is a lone sign anywhere on the screen.": any(leaf.startswith("(the mark") for leaf in leaves),
            " Only a hook that has the key or the value in question gets it.": is_provoked
            and self.group[0].what == "added",
            " Some of the older words may still be there, spaced or marked in another way.": any(
                new in old for new in self._leaves("added") for old in self._leaves("removed")
            ),
            " That screen also keeps what Codex printed as it started.": "(after /quit)" in self._owners,
            " It may only have had no cause to in our run.": Given.NOT_REWORDED in self.group[0].given,
        }
        return "".join(text for text, applies in parts.items() if applies)

    def _of_a_property(self, delta: Delta) -> str:
        before, after, names = delta.before, delta.after, self._names(self._leaves(delta.what))
        holder = f"{self.subject} {{}}{self.within}"
        lead = self._verb("now", 1) if delta.kind != "flag" else ""
        match delta.what:
            case "values" if delta.kind == "flag":
                return self._of_a_flags_values(delta, names)
            case "values":
                return self._of_values(delta, names)
            case "required" if is_sent(delta) and after.required and delta.kind in ("field", "schema"):
                return holder.format(f"now requires {names}") + ", says the schema. A call without it was not tried"
            case "required" if is_sent(delta) and (after.required or not is_read(delta)):
                return holder.format(f"{'now requires' if after.required else 'no longer requires'} {names}")
            case "required" if added := self._leaves("added"):
                return holder.format(f"may now leave out {names}, and now has {self._names(added)}")
            case "required":
                return holder.format(f"{'now always has' if after.required else 'may now leave out'} {names}")
            case "types":
                was, now = (" or ".join(facts.types) for facts in (before, after))
                return holder.format(f"{lead} {names} as {now}") + f", where it was {was}"
            case "default":
                return (
                    holder.format(f"{lead} {_default(after)} as the default of {names}")
                    + f" (it was {_default(before)})"
                )
            case "size":
                return f"The size of {delta.leaf} went from {before.size:,} to {after.size:,} bytes"
            case "opened":
                return f"app-server's schema no longer limits {names} to {self.lists(before.values, word='or')}"
            case "closed":
                return holder.format(f"{'now refuses' if after.closed else 'now takes'} unknown fields in {names}")
        return holder.format(f"now marks {names} as {_marks(after)}") + f" (it was {_marks(before)})"

    def _of_a_flags_values(self, delta: Delta, names: str) -> str:
        clauses = [
            f"{self._verb(adverb, 1)} {self.lists(values, word='or')}"
            for adverb, values in (("no longer", delta.gone), ("now", delta.come))
            if values
        ]
        return f"{self.subject} {', and '.join(clauses)} for {names}"

    def _of_values(self, delta: Delta, names: str) -> str:
        subject = (
            f"{names}{self.within}, in {uncapitalised(self.subject)},"
            if self.within
            else f"{names} in {uncapitalised(self.subject)}"
        )
        if self._leaves() == ["[]"] and self.within:
            subject = f"an element of{self.within.removeprefix(' in')}, in {uncapitalised(self.subject)},"
        if delta.kind == "schema" and not self._owners:
            subject = f"app-server's type {names}"
        if Given.NOW_AN_OBJECT in delta.given:
            now = f"{self.lists(delta.gone)} as the key of an object"
            return f"{subject} now has {now}, and no longer as a string, says the schema. The string was not tried"
        if delta.gone and delta.come:
            verb = "are" if len(self._leaves()) > 1 else "is"
            return f"{subject} {verb} now {self.lists(delta.come, word='or')} (was {self.lists(delta.gone, word='or')})"
        if delta.gone and delta.scenarios:  # other turns may still bring it
            return f"{subject} was no longer seen as {self.lists(delta.gone, word='or')}"
        can = "can no longer" if delta.gone else "can now also" if Given.SHOWN_ELSEWHERE in delta.given else "can now"
        return f"{subject} {can} be {self.lists(delta.come or delta.gone, word='or')}"

    def _of_a_default(self, delta: Delta) -> str:
        key, (now, was) = re.split("[ .:]", delta.fact)[-1], map(self.lists, (delta.come, delta.gone))
        if key in _DEFAULTS:
            model = "" if key == "model" else " That is with each release's own default model."
            return f"The default {_DEFAULTS[key]} is now {now} (was {was}){seen_in(self.group)}.{model}"
        who = seen_in(self.group).partition("(seen ")[2].rstrip(")").removeprefix("with ").removeprefix("in ")
        other = "A project that is marked untrusted can get another."
        return f"{capitalised(who or 'Codex')} now runs with {now} as its default `{key}` (was {was}). {other}"

    def _of_a_stream(self, delta: Delta) -> str:
        commands = _commands_that_print([one.leaf for one in self.group])
        stream = "stderr" if delta.leaf.endswith(", stderr)") else "stdout"
        was, now = (" or ".join(facts.values).replace("json", "JSON") for facts in (delta.before, delta.after))
        return f"{self.lists(commands, word='or')} now prints {now} on {stream}, where it printed {was}."

    def _of_writes(self) -> str:
        def told(delta: Delta) -> str:
            command, _, entry = delta.leaf.partition(" → ")
            adverb = "now" if delta.what == "added" else "no longer"
            return f"`codex {command}` {adverb} changes `{entry}` in CODEX_HOME."

        return " ".join(map(told, self.group))

    def _of_a_title_request(self, delta: Delta) -> str:
        subject = "A request that the terminal makes beside the turn, such as for a title or to warm a model up,"
        key = _DEFAULTS[re.split("[.:]", delta.fact)[-1]]
        if not delta.come:
            return f"{subject} no longer uses the {key} {self.lists(delta.gone)}."
        was = f" (was {self.lists(delta.gone)})" if delta.gone else ""
        return f"{subject} now uses the {key} {self.lists(delta.come)}{was}. That is when signed in with ChatGPT."

    def _of_features(self, delta: Delta) -> str:
        many = len(self._leaves()) > 1
        subject, verb = f"The feature{'s' * many} {self._names(self._leaves())}", "are" if many else "is"
        if delta.what == "removed" and any(one.after.stage and not one.after.note for one in self.group):
            state = f", and {verb} on by default" if is_always_on(delta) else ""
            doubt = "A setting can still change it in `codex features list`. Whether that has an effect was not tried."
            return f"{subject} {verb} now listed as removed{state}. {doubt}"
        if delta.what == "removed" and is_always_on(delta):
            if is_forced_on(delta):
                return f"{subject} {'were' if many else 'was'} off by default, and {verb} now always on."
            return (
                f"{subject} {verb} now always on. That hits only those who had set {'them' if many else 'it'} to false."
            )
        if delta.after.note == REFUSED_AS_A_FLAG:
            them = "them" if many else "it"
            flags = f"`--enable` and `--disable` now refuse {them}, so the command fails"
            return f"{subject} {verb} gone: {flags}. In config.toml and with `-c`, Codex ignores {them}."
        if delta.what == "removed" and is_refused(delta):
            return f"{subject} {verb} gone, and `-c features.NAME=…` now stops Codex. config.toml was not tried."
        if delta.what == "removed":
            doubt = FATE_UNKNOWN if delta.before.default else ""
            return f"{subject} can no longer be turned on or off.{self._afterword()}{doubt}"
        if delta.what == "added":
            return (
                f"{subject} {verb} new{', and on by default' if all(one.after.default for one in self.group) else ''}."
            )
        if delta.what == "default":
            return f"{subject} {verb} now {_default(delta.after)} by default."
        if Given.MERGED in delta.given:
            other = f"`{alias_target(delta)}`"
            return f"{subject} {verb} merged into {other}. Turning the old name off or on now does that to {other}."
        if delta.after.hidden:
            return f"{subject} {verb} no longer listed, but the name still works: {delta.after.note}."
        return f"{subject} {verb} now {_marks(delta.after)} (was {_marks(delta.before)})."


def _is_split_into_variants(gone: Sequence[str], come: Sequence[str]) -> bool:
    """The fields that went may then live on within a variant."""
    return bool(gone and come) and all(map(_VARIANT.fullmatch, come)) and not any("[" in leaf for leaf in gone)


def _commands_that_print(names: Sequence[str]) -> list[str]:
    """Each once, such as `codex mcp list` for `(mcp list, stderr)`."""
    return list(dict.fromkeys(f"codex {re.split('[,)]', name[1:])[0]}" for name in names))


def _endpoint(leaf: str) -> str:
    server, _, route = leaf.partition(", ")
    if route.startswith("a "):
        return f"the model for {route}, in a request of its own"
    return f"`{route}` at {'the provider' if server == 'model' else 'the account service'}"


def _default(facts: Facts) -> str:
    if facts.default is None:
        return f"`{facts.default_value}`" if facts.default_value else "unset"
    return "on" if facts.default else "off"


def _marks(facts: Facts) -> str:
    return facts.stage or ("hidden" if facts.hidden else "experimental" if facts.experimental else "listed")
