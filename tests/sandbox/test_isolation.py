"""Canaries of the test's own, each shown to be seen once its guard is off."""

import os
import signal
import tempfile
import uuid

import pytest

from matrix.errors import FaultError
from matrix.runs.doctor import check_isolation
from matrix.sandbox import bwrap
from matrix.sandbox import run as sandbox
from tests.helpers import running, until


def test_no_canary_shows_through():
    assert "reach no host file" in check_isolation()


def test_the_listener_is_seen_without_a_network_namespace(monkeypatch):
    monkeypatch.setattr(bwrap, "ISOLATE", tuple(word for word in bwrap.ISOLATE if word != "--unshare-net"))
    with pytest.raises(FaultError, match=r"leaks: probe code can reach a host listener\."):
        check_isolation()


def test_the_variable_is_seen_with_an_inherited_environment(monkeypatch):
    clean = sandbox.environment()
    monkeypatch.setattr(sandbox, "environment", lambda: os.environ | clean)
    with pytest.raises(FaultError, match=r"leaks: probe code can reach a host variable\."):
        check_isolation()


def test_the_file_is_seen_when_its_folder_is_mounted(monkeypatch, tmp_path):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    guarded = sandbox.command
    monkeypatch.setattr(sandbox, "command", lambda at, mounts, rest: guarded(at, {**mounts, tmp_path: tmp_path}, rest))
    with pytest.raises(FaultError, match=r"leaks: probe code can reach a host file\."):
        check_isolation()


def test_capabilities_are_seen_when_kept(monkeypatch):
    monkeypatch.setattr(bwrap, "ISOLATE", (*bwrap.ISOLATE, "--cap-add", "CAP_CHOWN"))
    with pytest.raises(FaultError, match=r"can reach capabilities|Unexpected capabilities"):
        check_isolation()


def test_probe_code_is_imported_only_inside_the_sandbox(cli):
    canary = cli.write("canary", "secret")
    source = f"""
        import os
        SEEN = os.path.exists({str(canary)!r})

        def test_import(codex):
            codex.run()
            assert not SEEN, "a host file leaked at import"
            assert not os.access(__file__, os.W_OK), "the probes are writable"
            assert codex.spawn(["test", "-e", __file__]).wait().exit_code == 1, "the cell can see the probes"
            assert codex.spawn(["test", "-w", codex.binary]).wait().exit_code == 1, "the release is writable"
    """
    probe = cli.write("test_import.py", source)
    assert cli.results("--binary", cli.stand_in("true"), "--probes", probe)["import"]["message"] == ""
    outside = {}
    exec(probe.read_text(), outside)
    assert outside["SEEN"]


@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        (None, "apt-get install bubblewrap"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_restrict_unprivileged_userns=0"),
        ("bwrap: Creating new namespace failed: Operation not permitted", "In Docker"),
    ],
)
def test_without_a_working_bubblewrap_nothing_runs(cli, said, remedy):
    binary = cli.stand_in(f"touch '{cli.folder}/ran'")
    cli.env["PATH"] = str(cli.folder / "bin")
    if said:
        cli.write("bin/bwrap", f"#!/bin/sh\necho '{said}' >&2; exit 1", executable=True)
    assert remedy in cli("doctor", status=3).stdout
    assert remedy in cli("probe", "--binary", binary, "--probe", "exec", status=3).stderr
    assert not (cli.folder / "ran").exists()


def test_another_system_is_told_what_works(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.raises(FaultError, match="only on Linux"):
        bwrap.find()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.long
def test_nothing_outlives_an_interrupted_run(cli, how):
    marker = f"9999.{uuid.uuid4().int % 10**12}"
    binary = cli.stand_in(f"setsid sleep {marker} & wait")
    arguments = ["probe", "--binary", binary, "--probe", "provider-retries-*", "--jobs=2"]
    with cli.start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        until(lambda: running(marker))
        process.send_signal(how)
        assert process.wait(30) == (-how if how == signal.SIGKILL else 130)
    until(lambda: not running(marker), 20)
    if how == signal.SIGKILL:  # only the next run can clear up after this one
        cli("probe", "--binary", cli.stand_in("true"), "--probe", "exec-completes-a-turn", status=3)
    assert list((cli.folder / "tmp").iterdir()) == []


def test_a_daemon_ends_with_its_cell(cli):
    marker = f"9999.{uuid.uuid4().int % 10**12}"
    source = f"""
        def test_daemon(codex):
            assert codex.run().exit_code == 0
            codex.settle()
            assert {marker!r} in codex.shell("cat /proc/[0-9]*/cmdline 2>&1 || true").stdout
    """
    binary = cli.stand_in(f"setsid sleep {marker} &")
    assert cli.results("--binary", binary, "--probes", cli.write("test_d.py", source))["daemon"]["status"] == "pass"
    assert not running(marker)
