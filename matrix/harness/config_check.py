"""What one release makes of each setting in a user's config.toml."""

import re
import tomllib
from collections.abc import Sequence
from itertools import groupby
from typing import Any, Literal

import tomli_w
from msgspec.structs import replace

from matrix.harness.drivers.config_loader import (
    WRONG_FOR_ANY_KEY,
    ConfigLoader,
    Key,
    Load,
    Settings,
    admit,
    cause,
    dotted,
    flat,
    nested,
)
from matrix.harness.scene import Scene
from matrix.harness.tasks import ConfigResult, ConfigTask, SettingVerdict
from matrix.harness.verdict import Unsupported
from matrix.project.codex_config import is_windows_path
from matrix.redaction import HIDDEN, is_harmless, values_of
from matrix.text import one_line, printable

# Whatever could start a program or choose a provider stays out of the session that shows the warnings.
_ACTIVE = re.compile(
    r"mcp_servers|hooks|notify|plugins|marketplaces|otel|model_providers?|.*_url|.*command|.*credentials.*"
)
_WARNING = re.compile(
    r"^(?:\[[\d:T-]+\] )?(?:warning|deprecated)\b:? ?(.*(?:\n(?:  |Set |Enable |Use ).*)*)",
    re.IGNORECASE | re.MULTILINE,
)
_OUR_HOME = re.compile(r"user \(/home/\S*\): |/home/\w+/\.codex/")
_MISSING_FILE = re.compile(r"No such file or directory|does not exist")
_QUOTED_VALUE = re.compile(r'(?<=string ")(?:[^"\\]|\\.)+|(?<=unknown variant `).+?(?=`, (?:expected|there are))')
_ANY_FILE = "/etc/hosts"  # stands in for the user's files, which a cell does not have
_AS_ON_LINUX = " (This was judged as on Linux, where a Windows path is not absolute.)"
_Verdicts = dict[Key, SettingVerdict]


def check_config(scene: Scene, task: ConfigTask) -> ConfigResult:
    try:
        loader = ConfigLoader(scene.codex)
    except Unsupported as why:
        return ConfigResult(None, str(why))
    settings = flat(tomllib.loads(task.content.decode("utf-8-sig")))
    files = {key: task.files.get(str(value)) for key, value in settings.items() if key[-1].endswith("_file")}
    settings |= {key: _ANY_FILE for key, is_there in files.items() if is_there}
    accepted, refused = _sort_out(settings, loader.load)
    verdicts = {key: SettingVerdict(dotted(key), "refused", complaint) for key, complaint in refused.items()}
    verdicts |= _ignored(scene, loader, accepted)
    verdicts |= _in_a_session(scene, accepted)
    ordered = [
        _qualified(verdicts.get(key) or SettingVerdict(dotted(key), "accepted"), key, settings, files.get(key))
        for key in settings
    ]
    complaint = loader.load_bytes(task.content)
    real_refusals = [verdict.message for verdict in ordered if verdict.status == "refused"]
    if _MISSING_FILE.search(complaint) or not complaint:
        complaint = next((message for message in real_refusals if not message.startswith("with --profile")), "")
    elif any(message.endswith(_AS_ON_LINUX) for message in real_refusals):
        complaint += _AS_ON_LINUX
    shown = [replace(verdict, message=_shown(verdict.message, settings)) for verdict in ordered]
    if complaint:
        return ConfigResult("rejected", _shown(complaint, settings), shown)
    unjudged = [verdict.key for verdict in shown if verdict.status == "not judged"]
    status: Literal["accepted", "warned"] = "accepted" if all(one.status == "accepted" for one in shown) else "warned"
    return ConfigResult(status, one_line(f"not judged: {', '.join(unjudged)}") if unjudged else "", shown)


def _qualified(verdict: SettingVerdict, key: Key, settings: Settings, is_there: bool | None) -> SettingVerdict:
    """A cell has neither the user's files, nor their system, nor their account."""
    if verdict.status == "refused" and _MISSING_FILE.search(verdict.message) and is_there is not False:
        return replace(verdict, status="not judged", message="it names a file, which the sandbox does not have")
    texts = [*key, *(text for _, text in values_of(settings[key]))]
    if verdict.status == "refused" and any(map(is_windows_path, texts)):
        return replace(verdict, message=verdict.message + _AS_ON_LINUX)
    if verdict.status == "warned" and key[-1] == "model":
        return replace(verdict, message=f"{verdict.message} (The list of models that an account is sent may differ.)")
    return verdict


def _sort_out(settings: Settings, load: Load) -> tuple[dict[Key, Any], dict[Key, str]]:
    """The settings that load together, and the complaint about each other one.

    An entry such as `[mcp_servers.NAME]` is whole only with all its keys, and tables come before what names them.
    """
    by_entry = sorted(settings, key=lambda key: (len(key) == 1, key[:2]))
    groups = [{key: settings[key] for key in keys} for _, keys in groupby(by_entry, lambda key: key[:2])]
    accepted, complaints = admit(groups, load, {})
    refused: dict[Key, str] = {}
    leftovers = {key: value for index in complaints for key, value in groups[index].items()}
    if complaints and not load(accepted | leftovers):  # they needed one another
        return accepted | leftovers, {}
    for group in _interdependent([(groups[index], complaint) for index, complaint in complaints.items()]):
        kept, at_fault = _faults_within(group, accepted, load)
        accepted |= kept
        refused |= at_fault
    return accepted, refused


def _interdependent(refused: Sequence[tuple[Settings, str]]) -> list[Settings]:
    """The groups, with those joined whose complaints name each other, as a default and the table that it is from do."""
    joined: list[tuple[Settings, str]] = []
    for group, complaint in refused:
        partners = [other for other in joined if _is_named(other[0], complaint) and _is_named(group, other[1])]
        joined = [other for other in joined if other not in partners]
        whole = {key: value for part, _ in (*partners, (group, "")) for key, value in part.items()}
        joined.append((whole, " ".join([complaint, *(said for _, said in partners)])))
    return [group for group, _ in joined]


def _is_named(group: Settings, complaint: str) -> bool:
    return any(re.search(rf"(?<![\w.]){re.escape(key[0])}(?![\w.])", complaint) for key in group)


def _faults_within(group: Settings, beside: dict[Key, Any], load: Load) -> tuple[Settings, dict[Key, str]]:
    """Take out one key at a time while that changes the complaint. If the rest never loads, the entry is at fault."""
    kept, at_fault = dict(group), {}
    first = complaint = load(beside | kept)
    while complaint:
        trials = (
            {key: load(beside | {other: kept[other] for other in kept if other != key}) for key in kept}
            if len(kept) > 1
            else {}
        )
        changing = [key for key in trials if trials[key] != complaint]
        if not changing:
            return {}, dict.fromkeys(group, first)
        culprit = min(changing, key=lambda key: (bool(trials[key]), key[-1] not in complaint, "missing" in trials[key]))
        at_fault[culprit], complaint = complaint, trials[culprit]
        del kept[culprit]
    return kept, at_fault


def _ignored(scene: Scene, loader: ConfigLoader, accepted: Settings) -> _Verdicts:
    """A key is ignored if a value of the wrong type goes unnoticed there. Any name is taken for a feature."""
    features = scene.codex.features()
    ignored = {}
    for key in accepted:
        if len(key) == 2 and key[0] == "features" and features:
            stage = features[key[1]].stage if key[1] in features else "unknown"
            why = {"removed": "the feature is listed as removed", "unknown": "it lists no such feature"}.get(stage)
        else:
            why = None if loader.load({**accepted, key: WRONG_FOR_ANY_KEY}) else "it does not read this key"
        if why:
            ignored[key] = SettingVerdict(dotted(key), "ignored", why)
    return ignored


def _in_a_session(scene: Scene, accepted: Settings) -> _Verdicts:
    """What shows only once a turn starts: warnings, and refusals of a profile."""
    codex, ours = scene.codex, flat(scene.codex.config)
    passive = {key: value for key, value in accepted.items() if not any(map(_ACTIVE.fullmatch, key))}
    warnings: list[str] = []

    def turn(settings: Settings, *flags: str) -> str:
        codex.home.unrecorded.write("config.toml", tomli_w.dumps(nested(ours | dict(settings))))
        run = codex.try_exec(*flags, "hello")
        warnings.extend(_WARNING.findall(printable(run.output)))
        return "" if run.requests else cause(run.stderr[max(run.stderr.rfind("Error"), 0) :]) or run.error

    turn({})
    usual = set(warnings)
    passive, refused = _sort_out(passive, turn)
    verdicts = {key: SettingVerdict(dotted(key), "refused", complaint) for key, complaint in refused.items()}
    for profile in dict.fromkeys(key[1] for key in passive if key[0] == "profiles" and len(key) > 1):
        if complaint := turn(passive, "--profile", profile):
            own = (key for key in accepted if key[:2] == ("profiles", profile))
            verdicts |= {
                key: SettingVerdict(dotted(key), "refused", f"with --profile {profile}: {complaint}") for key in own
            }
    for warning in dict.fromkeys(warning for warning in warnings if warning not in usual):
        by_name = {key: about for key in passive if (about := _part_about(warning, key))}
        by_value = {key: cause(warning) for key, value in passive.items() if f"`{value}`" in warning}
        for key, about in (by_name or by_value).items():
            verdicts.setdefault(
                key, SettingVerdict(dotted(key), "ignored" if "is ignored" in about else "warned", about)
            )
    return verdicts


def _part_about(warning: str, key: Key) -> str:
    """The warning if it names this key, or the one line of a list that does."""
    names = re.compile(rf"`(?:[\w.\[\]]*[.\]])?{re.escape(key[-1])}(?:`| =)")
    first, *rest = warning.splitlines() or [""]
    return (
        cause(warning)
        if names.search(first)
        else next((cause(line) for line in rest if names.search(line) and line.startswith("  ")), "")
    )


def _shown(message: str, settings: Settings) -> str:
    """Where Codex quotes a value, even one too short to be looked for elsewhere is hidden, unless it is harmless."""
    values = list(values_of(nested(settings)))
    harmless = {text for _, text in values} - {text for key, text in values if not is_harmless(key, text)}
    message = _QUOTED_VALUE.sub(lambda quoted: quoted[0] if quoted[0] in harmless else HIDDEN, message)
    return one_line(_OUR_HOME.sub("", message), 500)
