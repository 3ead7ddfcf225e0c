"""The needs in what a file takes from Codex: the names that it reads, the words that it waits for, and paths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.deltas import Delta, slash_command_of
from matrix.analysis.changes.renames import renames
from matrix.analysis.impact.mentions import Mentions, Word
from matrix.analysis.impact.names import READ_KINDS, Names, is_telling, words_in
from matrix.analysis.impact.uses import Place, Use
from matrix.facts.names import name_of
from matrix.versions import Version

_NEAR = 15  # lines
_LEAST_SIGNS = 2
_SHORTEST_PHRASE = 14
_LEAST_OF_AN_ENUM = 0.6
_MOST_NOTIFICATIONS = 60
_COMMON_HEADERS = {"content-type", "content-length", "content-encoding", "user-agent", "x-request-id"}
# Their facts lie within named records. Those of the other kinds stand alone.
_IN_RECORDS = ("event", "rollout", "hook", "notify", "printed", "database")


@dataclass
class Readers:
    """Looks through files for what `changes` take away between `old` and `new`, or add to a closed list."""

    names: Names
    changes: Sequence[Delta]
    old: Version
    new: Version

    def lost(self, files: Sequence[Mentions]) -> Iterator[Use]:
        """A new form that another file knows may well be handled on the way to this one, so that is not sure."""
        for delta in self._removals:
            places = [
                Place(mentions.file, word.line)
                for mentions in files
                if (words := list(self._places(delta, mentions))) and not self._handles_the_new_form(delta, mentions)
                for word in words
            ]
            if places:
                is_handled = any(self._handles_the_new_form(delta, mentions) for mentions in files)
                yield from (Use(delta.fact, place, self._is_sure(delta) and not is_handled) for place in places)

    def outgrown(self, mentions: Mentions) -> Iterator[tuple[Delta, Place]]:
        """The closed enums that copy one of app-server's, and lack a value that it has gained."""
        grown = [delta for delta in self.changes if delta.kind == "schema" and delta.what == "values" and delta.come]
        for enum in mentions.enums:
            for delta in (delta for delta in grown if delta.after.flow != "sent"):
                shared = len(enum.values & {*delta.before.values})
                is_a_copy = shared >= max(3, _LEAST_OF_AN_ENUM * len(enum.values), len(delta.before.values) / 2)
                if is_a_copy and not enum.values.issuperset(delta.come):
                    yield delta, Place(mentions.file, enum.line)

    def kept(self, mentions: Mentions) -> Iterator[Use]:
        """The records and notifications that it reads, whether or not they change."""
        for kind in self.channels(mentions):
            records = (fact for fact in self.names.of_kind(kind) if " " not in fact and self.names.had(fact, self.old))
            for fact in records:
                words = words_in(fact) if kind != "notification" else [name_of(fact)]
                if is_telling(words[-1]) and all(word in mentions.texts for word in words):
                    yield Use(fact, Place(mentions.file, mentions.texts[words[-1]][0].line), is_sure=True)

    def channels(self, mentions: Mentions) -> list[str]:
        """The kinds of which it writes several telling names."""
        written = mentions.texts.keys()
        own_headers = {text for text in written if text.startswith("x-codex-")}
        counts = {
            kind: len(signs & written | (own_headers if kind == "header" else set()))
            for kind, signs in self._signs.items()
        }
        return [kind for kind, count in counts.items() if count >= _LEAST_SIGNS]

    @cached_property
    def _signs(self) -> dict[str, set[str]]:
        facts = self.names.of_kind
        signs = {kind: {word for fact in facts(kind) for word in words_in(fact)[:1]} for kind in READ_KINDS}
        signs["rollout"] |= {words_in(fact)[-1] for fact in facts("rollout") if " " not in fact}
        signs["notification"] = set(map(name_of, facts("notification")))
        return {kind: set(filter(is_telling, words)) - _COMMON_HEADERS for kind, words in signs.items()}

    @cached_property
    def _removals(self) -> list[Delta]:
        kinds = (*READ_KINDS, "notification", "field", "screen", "shows", "file")
        gone = (delta for delta in self.changes if delta.what == "removed" and delta.kind in kinds)
        return [
            delta
            for delta in gone
            if delta.kind != "field" or " result." in delta.fact or delta.before.flow == "received"
        ]

    @cached_property
    def _arrivals(self) -> dict[tuple[str, str], list[Delta]]:
        found = defaultdict(list)
        for delta in (delta for delta in self.changes if delta.what == "added"):
            found[delta.kind, delta.owner].append(delta)
        return found

    @cached_property
    def _words_still_there(self) -> dict[str, set[str]]:
        kinds = {delta.kind for delta in self._removals} & {*READ_KINDS, "field"}
        there = {kind: (fact for fact in self.names.of_kind(kind) if self.names.had(fact, self.new)) for kind in kinds}
        return {kind: {words_in(fact)[-1] for fact in facts} for kind, facts in there.items()}

    def _places(self, delta: Delta, mentions: Mentions) -> Iterable[Word]:
        match delta.kind:
            case "screen" | "shows":
                # The screens of slash commands share many words, so the file must have the command too.
                gets_there = delta.kind == "screen" or slash_command_of(delta) in mentions.slash_commands
                phrases = mentions.phrases if mentions.is_about_codex and gets_there else []
                return [word for word in phrases if _waits_for(word.text, delta.leaf)]
            case "file":
                return _path_to(delta.leaf, mentions) if self._has_moved(delta) else ()
            case "notification":
                handled = len(self._signs["notification"] & mentions.texts.keys())
                return mentions.texts.get(delta.leaf, ()) if handled < _MOST_NOTIFICATIONS else ()
        *outer, name = words_in(delta.fact) or [""]
        is_a_record = " " not in delta.fact
        if not is_a_record and name in self._words_still_there[delta.kind]:
            return ()  # the code may well read it from the other place
        if delta.kind == "field":
            return mentions.named(name) if is_telling(name) and outer[0] in mentions.texts else ()
        if delta.kind not in self.channels(mentions) or not mentions.is_about_codex:
            return ()
        words = mentions.texts.get(name, []) if is_a_record else mentions.named(name)
        if delta.kind in _IN_RECORDS and not all(mentions.named(word) for word in outer[:1]):
            return ()
        parents = mentions.named(outer[-1]) if outer else []
        return [
            word for word in words if is_telling(name) or any(abs(word.line - one.line) <= _NEAR for one in parents)
        ]

    def _has_moved(self, delta: Delta) -> bool:
        return "/" in delta.leaf and delta.leaf.rpartition("/")[2] in ("codex", "rg")

    def _handles_the_new_form(self, delta: Delta, mentions: Mentions) -> bool:
        """Whether the file has a name that came where this one went."""
        come = self._arrivals.get((delta.kind, delta.owner), [])
        if delta.kind == "shows":  # these have no owner, so those of every command arrive together
            come = [new for new in come if slash_command_of(new) == slash_command_of(delta)]
        if delta.kind in ("screen", "shows"):
            return any(_waits_for(word.text, new.leaf) for new in come for word in mentions.phrases)
        if delta.kind == "file":
            return any(
                _path_to(new.leaf, mentions)
                for new in come
                if new.leaf.rpartition("/")[2] == delta.leaf.rpartition("/")[2]
            )
        if renamed := renames([delta, *come]).get(delta.leaf):
            return bool(mentions.named(renamed))
        beside = (new for new in come if words_in(new.fact)[:-1] == words_in(delta.fact)[:-1])
        return delta.kind != "notification" and any(
            is_telling(name := words_in(new.fact)[-1]) and mentions.named(name) for new in beside
        )

    def _is_sure(self, delta: Delta) -> bool:
        """Code that reads a name may do well without it, so only a name that has plainly moved is sure."""
        come = self._arrivals.get((delta.kind, delta.owner), [])
        return delta.kind == "file" or (delta.kind == "header" and delta.leaf in renames([delta, *come]))


def _waits_for(written: str, label: str) -> bool:
    """Whether a text, or one alternative of a pattern, is a good part of a label on the screen."""
    plain = re.sub(r"\\s[+*]?", " ", written).lower()
    parts = (re.sub(r"^\W+|\W+$", "", part.replace("\\", "")) for part in re.split(r"\||\.[*+]", plain))
    return any(len(part) >= _SHORTEST_PHRASE and " " in part and part in label.lower() for part in parts)


def _path_to(file: str, mentions: Mentions) -> list[Word]:
    """The places that name the folder of a file in the package, near the package's `vendor`."""
    folder = file.split("/")[-2]
    vendors = [word.line for word in mentions.path_parts if word.text == "vendor"]
    return [
        word
        for word in mentions.path_parts
        if word.text == folder and any(abs(word.line - line) <= 4 * _NEAR for line in vendors)
    ]
