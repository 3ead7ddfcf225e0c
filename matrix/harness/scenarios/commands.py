"""Every subcommand in the help, with its operands made real, and again with `--json` where it has that."""

import re
from collections.abc import Iterator

from matrix.facts.walks import Reach, Walked
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.help_text import Help
from matrix.harness.drivers.protocol_schema import words_of
from matrix.harness.drivers.run import Run
from matrix.harness.fakes.account import AUTH_FILE
from matrix.harness.recording import furniture, order, work
from matrix.harness.recording.facts import MADE_UP, Recording
from matrix.harness.recording.output import record_text
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

# The first of a choice, such as (--url <URL> | -- <COMMAND>...); a flag; a required operand; an optional one.
_CHOICE = re.compile(r"\((.*?) \|.*?\)")
_OPERAND = re.compile(r"(--[\w-]+)|<([A-Z_]+)[^>]*>|\[([A-Z_]+)\](\.\.\.)?")
_SERVES = re.compile("server|remote|daemon")
# Any start of Codex may touch these.
_BOOKKEEPING = re.compile(r"sqlite|^\.?(tmp|log)|cache|snapshots|locks?$|^skills$|^installation_id$|^\.sandbox|migrat")


@scenario(Setup.SIGNED_IN, crashes=True)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    furniture.furnish(scene)
    codex.exec("hello")
    operands = _real_operands(scene)
    account = codex.home.read(AUTH_FILE) if codex.home.exists(AUTH_FILE) else None
    for page in sorted(_runnable(codex, ()), key=_place_in_line):
        name = " ".join(page.usage)
        if why := order.why_left_out(name):
            recording.walked(Walked.COMMAND, name, Reach.LEFT_OUT, why)
            continue
        # What removes something can work only once, and programs read its JSON.
        forms = [["--json"], []] if "--json" in page.flags else [[]]
        only_once = order.phase(name) > order.phase("list") or page.usage[0] == "exec"
        for flags in forms[:1] if only_once else forms:
            said = _visit(recording, scene, [*page.usage, *flags], list(_arguments(page, operands)))
        recording.walked(Walked.COMMAND, name, Reach.TRIED if said else Reach.AT_WORK, said)
        if account and not codex.home.exists(AUTH_FILE):  # `login` can remove it as it begins, and `logout` needs it
            recording.add(f"writes:{name} → {AUTH_FILE}")
            codex.home.write(AUTH_FILE, account)


def _place_in_line(page: Help) -> tuple[bool, bool, int, int]:
    """A server that is left running would take part in later commands, and most need the account."""
    top = page.usage[0]
    return top in ("login", "logout"), bool(_SERVES.search(top)), order.phase(" ".join(page.usage)), -len(page.usage)


def _runnable(codex: Codex, path: tuple[str, ...]) -> Iterator[Help]:
    page = codex.help(*path)
    if page and path and not (page.commands and "<COMMAND>" in page.operands):
        yield page
    for word in page.commands if page else ():
        yield from _runnable(codex, (*path, word))


def _arguments(page: Help, operands: dict[str, str]) -> Iterator[str]:
    for flag, required, optional, is_many in _OPERAND.findall(_CHOICE.sub(r"\1", page.operands)):
        if flag:
            yield flag
        elif (required or optional) == "COMMAND":
            yield from ("--", "echo", "hello") if required or is_many else ()
        elif real := next((operands[word] for word in words_of(required or optional) if word in operands), None):
            yield real
        elif required:
            yield MADE_UP


def _visit(recording: Recording, scene: Scene, command: list[str], arguments: list[str]) -> str:
    """Returns why it failed, or nothing."""
    name, before = " ".join(command), _files(scene)
    run = scene.codex.start(*command, *arguments)
    if not work.ends(scene, run):
        run.kill()
        recording.outcome(f"run:{name}", "keeps running")
        return ""
    said = _why_it_failed(run.wait())
    recording.outcome(f"run:{name}", f"exit {run.exit_code}", said if run.stderr.strip() else "")
    if not run.requests and (not said or "--json" in command):  # turns have scenarios of their own
        record_text(recording, f"printed:({name})", run.stdout)
        record_text(recording, f"printed:({name}, stderr)", run.stderr, shapes=False)
    changed = {line.partition(" ")[2].partition("/")[0] for line in before ^ _files(scene)}
    for entry in changed if not said and not run.requests else ():
        if not _BOOKKEEPING.search(entry):
            recording.add(f"writes:{' '.join(word for word in command if word != '--json')} → {entry}")
    return said


def _why_it_failed(run: Run) -> str:
    return (run.error if run.stderr.strip() else "it reports a fault") if run.exit_code else ""


def _files(scene: Scene) -> set[str]:
    """Each file under CODEX_HOME, after the time of its last change."""
    find = ["find", scene.codex.home.path, "-maxdepth", "5", "-type", "f", "-printf", r"%T@ %P\n"]
    return set(scene.codex.spawn(find, shown_as="").wait().stdout.splitlines())


def _real_operands(scene: Scene) -> dict[str, str]:
    """By a word of the operand's name."""
    codex = scene.codex
    session = next(iter(codex.rollouts), MADE_UP)
    features = codex.features()
    return {
        "session": session,
        "thread": session,
        "prompt": "hello",
        "message": "hello",
        "source": furniture.marketplace_of(scene).path,
        "plugin": f"{furniture.PLUGIN}@{furniture.MARKETPLACE}",
        "marketplace": furniture.MARKETPLACE,
        "url": f"http://127.0.0.1:{scene.cell.reserve_port()}/mcp",
        "dir": codex.outside.locate("out"),
        "feature": "shell_tool" if "shell_tool" in features else next(iter(features), MADE_UP),
    }
