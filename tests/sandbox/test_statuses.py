"""Only a probe's own assert says `fail`. Whatever else goes wrong is `error`."""

import pytest

from tests.conftest import Cli

CASES = {
    "returns": ("pass", "", "observe(size=3)"),
    "asserts": ("fail", "sent 2 times", "assert 2 == 1, 'sent 2 times'"),
    "asserts-bare": ("fail", "assert 2 == 1", "assert len('ab') == 1"),
    "lacks": ("unsupported", "no such flag", "unsupported('no such flag')"),
    "usage-error": ("unsupported", "unexpected argument", "codex.exec('usage')"),
    "control": ("error", "control failed: it ran", "control(False, 'it ran')"),
    "raises": ("error", "KeyError", "{}['key']"),
    "skips": ("error", "Skipped", "pytest.skip('not today')"),
    "exits": ("error", "SystemExit", "raise SystemExit(0)"),
    "library-assert": ("error", "AssertionError", "unittest.TestCase().assertTrue(False)"),
    "broken-model": ("error", "ZeroDivisionError", "model.script(lambda _: 1 / 0); codex.shell(ASK % model.url)"),
    "hangs": ("error", "deadline", "codex.shell('sleep 999')"),
    "spins": ("error", "deadline", "any(False for _ in itertools.count())"),
    "kills-its-worker": ("error", "worker crashed", "os._exit(1)"),
    "floods": ("error", "printed more than", "codex.shell('yes')"),
    "fills-the-disk": ("error", "filled /dev/shm", "codex.shell('cat /dev/zero > /dev/shm/x || true'); assert 0"),
    "fifo": ("error", "not a regular file", "codex.shell('mkfifo x'); codex.project.read('x')"),
    "device": ("error", "not a regular file", "codex.shell('ln -s /dev/zero x'); codex.project.read('x')"),
    "huge-file": ("error", "larger than", "codex.shell('truncate -s 100G x'); codex.project.read('x')"),
    "link-out": ("error", "FileNotFoundError", "codex.project.link('x', __file__); codex.project.read('x')"),
    "kills-the-agent": ("pass", "", "codex.shell('kill -9 1; kill -2 1'); codex.shell('true')"),
    "returns-false": ("error", "returned False", "return 1 == 2"),
    "returns-true": ("pass", "", "return 1 == 1"),
    "asserts-a-tuple": ("error", "always true", "assert (False, 'x')"),
    "asserts-in-a-thread": ("error", "thread of the probe", "threading.Thread(target=fails).start()"),
    "crash": ("error", "died of SIGSEGV", "assert codex.run('SEGV').exit_code != 0"),
    "killed": ("error", "died of SIGKILL", "assert codex.run('KILL').exit_code == 0"),
    "crash-nobody-waits-for": ("error", "died of SIGSEGV", "codex.start('SEGV'); codex.settle()"),
    "crash-in-a-shell": ("error", "died of SIGSEGV", "codex.spawn(['sh', '-c', 'codex SEGV; exit $?']).wait()"),
    "crash-of-a-daemon": ("error", "background died", "codex.shell('(sleep .2; exec codex SEGV) &'); time.sleep(2)"),
    "own-signal": ("pass", "", "run = codex.spawn(['sleep', '9']); run.signal(signal.SIGKILL); run.wait()"),
    "waits-on-the-dead": ("error", "every process ended", "model.wait_for_request(1)"),
    "forks": ("error", "limit of 512 processes", "codex.shell('for n in $(seq 600); do sleep 99 & done; wait')"),
    "long-error": ("error", "its last line", "raise ValueError('word ' * 9000 + 'its last line')"),
    "escapes": ("fail", "[red]x", "assert 0, '\\x1b[31m[red]x\\x07'"),
}
HEADER = """
import itertools, os, signal, threading, time, unittest, pytest
from matrix import control, observe, unsupported
def fails(): assert False
ASK = "python3 -c \\"import urllib.request as r; r.urlopen('%s/responses', b'{}')\\""
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("statuses"))
    functions = (
        f"def test_{name.replace('-', '_')}(codex, model):\n    codex.run()\n    {case[2]}\n"
        for name, case in CASES.items()
    )
    cli.write("probes/test_cases.py", HEADER + "\n".join(functions))
    cli.write("probes/test_unimportable.py", "import no_such_module\ndef test_unimportable(): pass")
    cli.write("probes/test_fixture.py", "def test_fixture(no_such_fixture): pass")
    binary = cli.stand_in(
        "case $1 in SEGV|KILL) kill -$1 $$;; esac; echo \"error: unexpected argument 'usage' found\" >&2; exit 2"
    )
    return cli.results("--binary", binary, "--probes", "probes", "--timeout=12", "--jobs=4", status=3)


def test_each_ending_has_its_status(results):
    expected = CASES | {"unimportable": ("error", "no_such_module"), "fixture": ("error", "no_such_fixture")}
    assert {name: row["status"] for name, row in results.items()} == {name: case[0] for name, case in expected.items()}
    for name, case in expected.items():
        assert case[1] in results[name]["message"], name
    assert results["returns"]["observed"] == {"size": 3}
    assert "\x1b" not in results["escapes"]["message"]


def test_a_probe_that_ends_a_run_without_workers_costs_only_its_own_cell(cli):
    probes = cli.write("test_two.py", "import os\ndef test_first(): os._exit(1)\ndef test_second(codex): codex.run()")
    rows = cli.results("--binary", cli.stand_in("true"), "--probes", probes, "--jobs=1", status=3)
    assert [row["status"] for row in rows.values()] == ["error", "pass"]


def test_a_file_that_ends_the_run_as_it_is_imported_costs_no_other_file(cli):
    cli.write("probes/test_bad.py", "import os\nos._exit(1)\ndef test_bad(): pass")
    cli.write("probes/test_good.py", "def test_good(codex): codex.run()")
    rows = cli.results("--binary", cli.stand_in("true"), "--probes", "probes", "--jobs=2", status=3)
    assert [row["status"] for row in rows.values()] == ["error", "pass"]


def test_a_busy_process_is_not_taken_for_a_hang(cli):
    source = """
        def test_busy(codex):
            quick = codex.run()
            assert codex.spawn(["timeout", "5", "sh", "-c", "while :; do :; done"]).exits(like=quick)
        def test_idle(codex):
            assert codex.spawn(["sleep", "99"]).exits(like=codex.run())
    """
    rows = cli.results("--binary", cli.stand_in("true"), "--probes", cli.write("test_wait.py", source), "--jobs=2")
    assert (rows["busy"]["status"], rows["idle"]["status"]) == ("pass", "fail")


def test_a_request_counts_even_if_it_arrives_before_the_worker_runs_again(cli):
    source = """
def test_early(codex, model, cell, monkeypatch):
    start = cell.in_background
    def descheduled(task):
        monkeypatch.undo()
        thread = start(task)
        model.wait_for_request(1)
        return thread

    codex.run()
    monkeypatch.setattr(cell, "in_background", descheduled)
    assert len(codex.shell(ASK % model.url).requests) == 1, "the request was not counted"
"""
    probes = cli.write("test_early.py", HEADER + source)
    row = cli.results("--binary", cli.stand_in("true"), "--probes", probes)["early"]
    assert (row["status"], row["message"]) == ("pass", "")


def test_a_deadline_that_passes_while_a_cell_is_reported_ends_no_run(cli):
    source = """
        import time, pytest
        def test_late(codex, request):
            class SlowReport:
                @pytest.hookimpl(tryfirst=True)
                def pytest_runtest_logreport(self, report):
                    time.sleep(6 * (report.when == "call"))
            request.config.pluginmanager.register(SlowReport())
            codex.run()
    """
    probes = cli.write("test_late.py", source)
    row = cli.results("--binary", cli.stand_in("true"), "--probes", probes, "--timeout=2")["late"]
    assert (row["status"], row["message"]) == ("pass", "")
