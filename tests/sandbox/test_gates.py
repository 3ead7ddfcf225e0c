"""A real release is broken in one way after another, and every gate that should notice has to."""

import json
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.conftest import unpacked
from tests.helpers import contents
from tests.sharing import made_once
from tools.fake_registry import BINARY, tarball

GOOD, BROKEN = "0.98.0", "0.98.1"
IS_TERMINAL = "[ -t 0 ] &&"
IS_EXEC = '[ "$1" = exec ] && [ "$2" != --help ] &&'
IS_APP_SERVER = '[ "$*" = app-server ] &&'
INITIALIZE = '{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "a", "version": "1"}}}'
# Each way into Codex, with a need, a probe and a command that rest on it.
USERS = {
    "exec": ("flag:exec --json", "exec-completes-a-turn", "codex exec --skip-git-repo-check hello"),
    "app-server": (
        "method:thread/start",
        "app-server-fork-branches-history",
        f"(echo '{INITIALIZE}'; sleep 2) | timeout 4 codex app-server | grep -q result",
    ),
    "terminal": ("start:terminal", "tui-completes-a-turn", "timeout 3 script -qec codex /dev/null | grep -aq 2004h"),
}


@dataclass(frozen=True)
class Fault:
    """`script` runs before the real binary does. A fault that `stops` a front end is the headline."""

    script: str
    need: str
    probe: str
    command: str
    stops: str = ""


def stopping(front_end, script):
    return Fault(script, *USERS[front_end], stops=front_end)


FAULTS = {
    "exec crashes": stopping("exec", f"{IS_EXEC} kill -SEGV $$"),
    "exec exits": stopping("exec", f"{IS_EXEC} echo 'Error: no luck' >&2 && exit 1"),
    "exec hangs": stopping("exec", f"{IS_EXEC} exec sleep 999"),
    "app-server crashes": stopping("app-server", f"{IS_APP_SERVER} kill -SEGV $$"),
    "app-server exits": stopping("app-server", '[ "$1" = app-server ] && exit 1'),
    "app-server hangs": stopping("app-server", f"{IS_APP_SERVER} exec sleep 999"),
    "terminal crashes": stopping("terminal", f"{IS_TERMINAL} kill -ABRT $$"),
    "terminal exits": stopping("terminal", f"{IS_TERMINAL} exit 1"),
    "terminal hangs": stopping("terminal", f"{IS_TERMINAL} exec sleep 999"),
    "a flag is refused": Fault(
        """
        case " $* " in
          *" --json "*) echo "error: unexpected argument '--json' found" >&2; exit 2;;
          " exec --help ") "$real" "$@" | grep -v -- --json; exit;;
        esac
        """,
        "flag:exec --json",
        "exec-json-reports-turn",
        "codex exec --skip-git-repo-check --json hello",
    ),
    "a key is refused": Fault(
        """
        if grep -qs '^model_reasoning_effort' "$CODEX_HOME/config.toml"; then
          echo 'Error loading configuration: `model_reasoning_effort` is no longer supported' >&2; exit 1
        fi
        """,
        "config:model_reasoning_effort",
        "",
        """sed -i '1i model_reasoning_effort = "high"' $CODEX_HOME/config.toml; codex exec --skip-git-repo-check hi""",
    ),
    "a method is refused": Fault(
        f"""{IS_APP_SERVER} exec "$real" "$@" < <(exec sed -u 's|"thread/start"|"thread/gone"|') """
        """> >(exec sed -u 's|thread/gone|thread/start|')""",
        "method:thread/start",
        "app-server-fork-branches-history",
        "",
    ),
}


@pytest.fixture
def real(cli):
    return Path(cli("fetch", GOOD).stdout.strip())


def wrapper(script):
    return f'#!/bin/bash\nreal=$(dirname "$(readlink -f "$0")")/real\n{textwrap.dedent(script)}\nexec "$real" "$@"\n'


def built(cli, real, script):
    """The arguments for a local build that wraps the real release."""
    path = cli.write("build/codex", wrapper(script), executable=True)
    shutil.copy(real, path.with_name("real"))
    return [path, f"--include={path.with_name('real')}"]


def publish(registry, real, version, script):
    files = {BINARY: wrapper(script).encode(), BINARY.replace("bin/codex", "bin/real"): real.read_bytes()}
    registry.publish(version, tarball(files, compression=0))


@pytest.mark.long
@pytest.mark.parametrize("name", FAULTS)
def test_every_gate_notices(cli, real, registry, tmp_path_factory, name):
    fault = FAULTS[name]
    publish(registry, real, GOOD, "")
    publish(registry, real, BROKEN, fault.script)
    probe, stored = f"--probe={fault.probe or 'exec-completes-a-turn'}", "--results=results"
    cli.trim(probes=[fault.probe or "exec-completes-a-turn"], scenarios=["exec", "app_server_calls", "terminal"])
    good = made_once(
        tmp_path_factory, "good", lambda path: cli("sweep", "--reading=*", f"--results={path}", f"--version={GOOD}")
    )
    shutil.copytree(good, cli.folder / "results")
    cli("sweep", stored, f"--version={GOOD}")
    cli("sweep", stored, "--timeout=25", "--jobs=12", "--summary=summary.md", status=(0, 3))
    needs = f"--needs={cli.write('needs.toml', f'uses = [{json.dumps(fault.need)}]')}"

    cli("check", needs, stored, f"--version={GOOD}")
    cli("check", needs, stored, f"--version={BROKEN}", status=1)
    cli("diff", GOOD, GOOD, stored, "--fail-on=info")
    cli("diff", GOOD, BROKEN, stored, "--fail-on=breaking", needs, status=1)
    compared = cli("diff", GOOD, BROKEN, stored, "--fail-on=breaking", status=1).stdout
    if fault.probe:  # where a front end has stopped, a probe has no verdict
        cli("probe", probe, stored, "--strict", "--timeout=5", f"--version={BROKEN}", status=3 if fault.stops else 1)
    if fault.command:
        options = ["--strict", "--fake-model", "--repeat=1", "--timeout=8", "--version=all"]
        found = cli.json("bisect", *options, "--", "sh", "-c", fault.command, status=1)
        assert [trial["outcome"] == "exit 0" for trial in found["results"]] == [True, False]
    if name == "a key is refused":
        config = ["config", cli.write("config.toml", 'model_reasoning_effort = "high"'), "--strict"]
        cli(*config, f"--version={GOOD}")
        cli(*config, f"--version={BROKEN}", status=1)
    if fault.stops:
        assert fault.stops in compared.splitlines()[1]
        assert compared.splitlines()[1].endswith("does not start.")
        audience = "app-server" if fault.stops == "app-server" else "scripts"
        cli("diff", GOOD, BROKEN, stored, f"--for={audience}", "--fail-on=info", status=1)
        cli("site", stored, "--out=pages")
        pages = contents(cli.folder / "pages") | {"summary": (cli.folder / "summary.md").read_bytes()}
        for page in ("summary", "index.html", "badge.svg", "feed.xml", "feeds/releases.xml", f"feeds/{audience}.xml"):
            assert b" cannot start " in pages[page], page


def test_a_release_with_no_linux_build_passes_no_gate(cli, frozen):
    named, stored = ["--version=0.153.1", "--version=0.177.3"], f"--results={frozen}"
    assert "unavailable" in cli("check", "--uses=command:exec", *named, stored, status=1).stdout
    assert "cannot be run" in cli("diff", "0.153.0", "0.153.1", "--fail-on=breaking", stored, status=2).stderr
    assert (
        "0.153.1 is unavailable" in cli("probe", *named, "--probe=exec-completes-a-turn", "--strict", status=1).stderr
    )
    assert "0.153.1 could not be run" in cli("bisect", *named, "--strict", "--", "codex", "--version", status=1).stderr


@pytest.mark.parametrize("head", [b"\xcf\xfa\xed\xfe", b"MZ", b"\x7fELF" + bytes(14) + b"\xf3\0"], ids=str)
def test_a_binary_for_another_system_is_refused_by_every_gate(cli, head):
    path = cli.write("codex", "", executable=True)
    path.write_bytes(head + bytes(2_000_000))
    for gate in (
        ["diff", GOOD, path, "--fail-on=breaking"],
        ["probe", "--strict", "--binary", path],
        ["check", "--uses=command:exec", "--binary", path],
    ):
        assert "cannot run here" in cli(*gate, status=2).stderr


@pytest.mark.long
def test_a_local_build_whose_app_server_dies_fails_each_gate(cli, real):
    cli.trim(probes=["exec-completes-a-turn"], scenarios=["exec", "app_server_calls"])
    build, include = built(cli, real, f"{IS_APP_SERVER} kill -SEGV $$")
    shown = cli("diff", GOOD, build, include, "--fail-on=breaking", status=1).stdout
    assert shown.splitlines()[:2] == [f"From Codex {GOOD} to local", "app-server does not start."]
    assert "died of SIGSEGV" in cli("check", "--uses=method:thread/start", "--binary", build, include, status=1).stdout
    cli("check", "--uses=flag:exec --json", "--binary", build, include)
    cli("probe", "--binary", build, include, f"--against={GOOD}", "--probe=exec-completes-a-turn", "--strict", status=1)


@pytest.mark.long
def test_a_probe_that_turns_to_unsupported_fails_a_strict_run(cli, real, tmp_path):
    options = ["--probe=exec-json-reports-turn", "--strict", f"--results={unpacked('1.1.0', tmp_path) / 'site/data'}"]
    build, include = built(cli, real, FAULTS["a flag is refused"].script)
    assert "unsupported on local" in cli("probe", "--binary", build, include, *options, status=1).stderr
    assert cli.results("--version=0.8.0", *options)["exec-json-reports-turn"]["status"] == "unsupported"


def test_a_release_with_one_probe_measured_is_not_called_unchanged(cli, frozen):
    results = shutil.copytree(frozen, cli.folder / "results")
    stored = json.loads((results / "0.158.0.json").read_text())
    stored["cells"] = {"exec-completes-a-turn": stored["cells"]["exec-completes-a-turn"]}
    (results / "0.158.0.json").write_text(json.dumps(stored))
    done = cli("diff", "0.158.0", "0.158.0", "--results=results", "--fail-on=breaking", status=1)
    assert "No difference was measured in what was compared (1 probe, " in done.stdout
    assert "this was not compared: `probe:" in done.stderr
