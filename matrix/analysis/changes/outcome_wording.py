"""Sentences for things that were tried and now end in another way, and for what Codex costs."""

import re
from collections import defaultdict
from collections.abc import Sequence

from matrix.analysis.changes.conditions import may_be_about_our_values
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.phrases import Lists, capitalised, codex_says, seen_in
from matrix.results.items import Facts

_PERMISSIONS = {
    "ran": "runs",
    "denied": "has its sandbox stop",
    "asked": "asks before it runs",
    "refused": "refuses",
    "hung": "hangs at",
    "failed": "fails to run",
}
_WAS = {"denied": "the sandbox stopped", "asked": "it asked about", "refused": "it refused", "hung": "made it hang"}
_ONLY_A_SAMPLE = "We try only a sample of commands, so others may be treated in the same way."
_AGENTS_FILE = "an agent's file"
_RUNS_ALONE = "the binary alone runs a command"
# The first verb of an effect's name, such as "a patch applies".
_AUXILIARY = re.compile(r" (is|are|can) ")
_VERB = re.compile(r" (?=(?:runs|applies|reaches|sends|sets|fires|keeps|gets|asks|takes|approves|outlives|has)\b)")


def sentence(group: Sequence[Delta], lists: Lists) -> str:
    first = group[0]
    if first.kind == "cost":
        return " ".join(map(_of_a_cost, group))
    (before,), (after,) = first.before.values[:1], first.after.values[:1]
    said = codex_says(first.after.note) if len({delta.after.note for delta in group}) == 1 else ""
    leaves = list(dict.fromkeys(delta.leaf.replace("\n", ", ") for delta in group))
    match first.kind:
        case "permission":
            return _of_permissions(group, lists) + said
        case "effect" if leaves[0].startswith(_RUNS_ALONE):  # they differ only in how the command is run
            modes = lists([leaf.removeprefix(_RUNS_ALONE).lstrip() for leaf in leaves], word="or", quote="")
            return f"{_of_an_effect([f'{_RUNS_ALONE} {modes}'], before, after, lists)} (seen with the default model)."
        case "effect":
            return " ".join(f"{_of_an_effect(own, before, after, lists)}{seen_in(group)}." for own in _alike(leaves))
        case "handling":
            subject = capitalised(lists([_with_every_name(own, lists) for own in _alike(leaves)], word="or", quote=""))
            return f"{subject} now {after}{seen_in(group)}. On the older release it {before}."
        case "exit":
            return f"`codex exec` now {_ends(after)} for {lists(leaves, quote='')}, where it {_ended(before)}.{said}"
        case "run":
            commands = [re.sub(r"^([^,]*)", r"`codex \1`", leaf).replace(", with", " with") for leaf in leaves]
            return f"{lists(commands, word='or', quote='')} now {_ends(after)}, where it {_ended(before)}.{said}"
        case "call":
            calls = [re.sub(r"^(\S+)", r"`\1`", leaf) for leaf in leaves]
            called = lists(calls, quote="")
            if before.startswith("error") and after.startswith("error"):
                return f"app-server now refuses {called} with {after} (was {before}).{said}"
            if before == "ok" and may_be_about_our_values(first):
                refused = f"app-server now refuses the params that we built from its schema for {called}"
                return f"{refused}, where it took them before. Yours may still work.{said}"
            return f"app-server now {_answer(after)} {called}, which it {_answered(before)} before.{said}"
        case "use":
            return f"A call to the tool {lists(leaves, word='or')} now {'works' if after == 'ok' else after}.{said}"
        case "stream":
            return f"A provider's stream with {lists(leaves, word='or', quote='')} is now {after}.{said}"
        case "loads":
            file, _, _ = leaves[0].partition(" with ")
            shapes = lists([leaf.partition(" with ")[2] for leaf in leaves], word="or", quote="")
            if file == _AGENTS_FILE and {before, after} == {"has its effect", "ignored"}:  # no agent is spawned
                told = f"{'no longer' if after == 'ignored' else 'now'} told of the role in {file}"
                return f"The model is {told}{_which_files(shapes, leaves)}. Whether the role applies was not tried."
            subject = (file if ".json" in file else capitalised(file)) + (f" with {shapes}" if shapes else "")
            return f"{subject} {_state(after, 'now ')} (it {_state(before, past=True)}).{said}"
    verb = "are" if len(leaves) > 1 else "is"
    ending = ", so Codex does not start" if after == "refused" else ""
    return f"{lists(leaves)} in config.toml {verb} now {after}{ending} (was {before}).{said}"


def _of_permissions(group: Sequence[Delta], lists: Lists) -> str:
    """Commands that changed under the same settings are told together."""
    (before,), (after,) = group[0].before.values, group[0].after.values
    settings_by_command = defaultdict(list)
    for delta in group:
        setting, _, command = delta.leaf.partition(": ")
        settings_by_command[command].append(setting)
    commands_by_settings = defaultdict(list)
    for command, own in settings_by_command.items():
        commands_by_settings[tuple(own)].append(command)
    sentences = []
    for settings, commands in commands_by_settings.items():
        who = "`codex exec`" if settings[0].startswith("exec") else "app-server"
        under = lists([f"“{setting.partition(', ')[2]}”" for setting in settings], word="or", quote="")
        if commands == [""]:
            sentences.append(
                f"{who} {'now starts a' if after == 'ok' else 'no longer starts a'} session under {under}."
            )
        else:
            was = _WAS.get(before, before)
            sentences.append(f"{who} under {under} now {_PERMISSIONS[after]} {lists(commands)}, which {was} before.")
    sample = [_ONLY_A_SAMPLE] if any(settings_by_command) else []
    return " ".join([*sentences, *sample])


def _alike(leaves: Sequence[str]) -> list[list[str]]:
    """Those together that differ only in the name that stands in backticks."""
    groups = defaultdict(list)
    for leaf in leaves:
        groups[re.sub("`[^`]*`", "", leaf)].append(leaf)
    return list(groups.values())


def _with_every_name(leaves: Sequence[str], lists: Lists) -> str:
    """One phrase for leaves that are alike."""
    names = [found[1] for leaf in leaves if (found := re.search("`([^`]*)`", leaf))]
    return re.sub("`[^`]*`", lambda _: lists(names, word="or"), leaves[0], count=1)


def _of_an_effect(leaves: Sequence[str], before: str, after: str, lists: Lists) -> str:
    what = _with_every_name(leaves, lists)
    if after not in ("yes", "no"):
        return f"{capitalised(what)} went from {before} to {after}"
    adverb = "now" if after == "yes" else "no longer"
    if (auxiliary := _AUXILIARY.search(what)) and not _VERB.search(what[: auxiliary.start()] + " "):
        return capitalised(f"{what[: auxiliary.end()]}{adverb} {what[auxiliary.end() :]}")
    return (
        capitalised(_VERB.sub(f" {adverb} ", what, count=1)) if _VERB.search(what) else f"This {adverb} holds: {what}"
    )


def _which_files(shapes: str, leaves: Sequence[str]) -> str:
    """The words that say which shapes of a file are meant, or nothing if even the plainest is."""
    return "" if any(leaf.endswith("the plain shape") for leaf in leaves) else f" with {shapes}"


def _of_a_cost(delta: Delta) -> str:
    text = f"{capitalised(delta.leaf)} went from {_amount(delta.before)} to {_amount(delta.after)}."
    # The recording stores no smaller home.
    return text.replace(" 20 MB", " at most 20 MB") if "CODEX_HOME" in delta.leaf else text


def _amount(facts: Facts) -> str:
    return f"{facts.size // 1_000_000} MB" if facts.size else facts.values[0]


def _ends(outcome: str) -> str:
    return outcome.replace("exit ", "exits with ")


def _ended(outcome: str) -> str:
    return outcome.replace("exit ", "exited with ").replace("exits", "exited").replace("keeps", "kept")


def _answer(outcome: str) -> str:
    return {"ok": "answers", "no answer": "never answers", "ends the server": "exits on"}.get(outcome, "refuses")


def _answered(outcome: str) -> str:
    return {"ok": "answered", "no answer": "never answered", "ends the server": "exited on"}.get(outcome, "refused")


def _state(outcome: str, adverb: str = "", *, past: bool = False) -> str:
    if outcome == "has its effect":
        return "had its effect" if past else f"{adverb}{outcome}"
    return f"was {outcome}" if past else f"is {adverb}{outcome}"
