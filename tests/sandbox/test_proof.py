"""What a verdict has to rest on, and what its evidence shows."""

import shutil

import pytest

from tests.conftest import ROOT


def statuses(cli, source, *arguments, status=0):
    rows = cli.results("--probes", cli.write("test_own.py", source), *arguments, status=status)
    return {name: (row["status"], row["message"]) for name, row in rows.items()}


def test_a_pass_needs_the_release_to_have_run_in_that_very_cell(cli):
    source = """
        def test_neighbour(codex):
            for _ in range(20):
                codex.shell("codex; sleep .05")

        def test_nothing(codex):
            codex.shell("sleep 1")

        def test_no_fixture():
            pass

        def test_by_its_path(codex):
            codex.shell(codex.binary)

        def test_only_looked_for(codex):
            codex.shell("command -v codex > /dev/null || true; exit 0")
    """
    found = statuses(cli, source, "--binary", cli.stand_in("true"), "--probe=n*,by-*", "--jobs=4", status=3)
    assert {name for name, (status, _) in found.items() if status == "pass"} == {"neighbour", "by-its-path"}
    assert "never started the release" in found["nothing"][1]
    alone = statuses(cli, source, "--binary", cli.stand_in("true"), "--probe=only-*", status=3)
    assert alone["only-looked-for"][0] == "error"


def test_a_probe_may_ask_about_crashes(cli):
    source = """
        from matrix import probe

        @probe(crashes=True)
        def test_crash(codex):
            assert codex.run().exit_code >= 0, "it crashed"
    """
    assert statuses(cli, source, "--binary", cli.stand_in("kill -SEGV $$")) == {"crash": ("fail", "it crashed")}


def test_a_probe_of_the_catalogue_must_reach_an_assert(cli):
    checkout = cli.folder / "checkout"
    shutil.copytree(ROOT / "matrix", checkout / "matrix")
    cli.env["PYTHONPATH"] = str(checkout)
    source = """
        from matrix import probe

        @probe(kind="bug", fails_on="0.1.0")
        def test_skips_it(codex):
            'It works.'
            if codex.run().exit_code:
                assert False, "it failed"
    """
    cli.write("checkout/probes/area/test_it.py", source)
    row = cli.results("--binary", cli.stand_in("true"), status=3)["skips-it"]
    assert "without reaching an assert" in row["message"]


def test_a_cell_that_takes_too_much_memory_is_an_error(cli):
    source = """
        def test_memory(codex):
            codex.run()
            codex.shell("python3 -c 'import time; held = b\\"x\\" * (4200 << 20); time.sleep(60)'")
    """
    found = statuses(cli, source, "--binary", cli.stand_in("true"), status=3)
    assert found["memory"] == ("error", "the cell reached its limit of 4096 MiB of memory")


REQUIRING = """
    def test_field(codex):
        codex.require("field:mcpServerStatus/list threadId")

    def test_key(codex):
        codex.require("config:mcp_optional_startup_grace_ms")

    def test_old_key(codex):
        codex.require("config:shell_environment_policy.inherit")

    def test_misspelt_field(codex):
        codex.require("field:mcpServerStatus/list threadID")

    def test_misspelt_key(codex):
        codex.require("config:project_doc_max_byte")

    def test_misspelt_flag(codex):
        codex.require("exec --ephemerall")
"""


@pytest.mark.parametrize(("version", "newer"), [("0.98.0", "unsupported"), ("0.177.3", "pass")])
def test_a_probe_can_require_a_field_or_a_config_key(cli, version, newer):
    found = statuses(cli, REQUIRING, "--version", version, status=3)
    assert [found[name][0] for name in ("field", "key", "old-key")] == [newer, newer, "pass"]
    for name, meant in (("field", "threadId"), ("key", "project_doc_max_bytes"), ("flag", "--ephemeral")):
        status, message = found[f"misspelt-{name}"]
        assert status == "error"
        assert f"{meant}'" in message.partition("Did you mean")[2]


def test_evidence_shows_the_command_the_trigger_and_the_judged_value(cli):
    source = """
        from matrix import reply

        def test_evidence(codex, model):
            codex.project.write("AGENTS.md", "Be brief.")
            codex.configure(hide_agent_reasoning=True)
            codex.env["EXTRA"] = "a b"
            model.script(reply.say("Yes."))
            codex.exec("hello")
            copies = model.last.count("Be brief.")
            assert copies == 1
            assert copies == 2, "too few"
    """
    assert cli.results("--probes", cli.write("test_it.py", source), "--version=0.158.0")["evidence"]["evidence"] == [
        "wrote ./AGENTS.md: 'Be brief.'",
        "config.toml: hide_agent_reasoning = true",
        "$ EXTRA='a b' codex exec --skip-git-repo-check hello",
        "the model answers request 1 with 'Yes.'",
        "exit 0, 1 model request",
        "holds: copies == 1 [1 == 1]",
        "does not hold: copies == 2 [1 == 2]",
    ]


def test_configuration_is_merged_into_the_file_on_disk(cli):
    source = """
        from matrix import probe

        @probe(partner="0.98.0")
        def test_merged(codex, hooks, partner):
            codex.run("mcp", "add", "added", "--", "true").check()
            codex.configure(hide_agent_reasoning=True)
            assert "added" in codex.config["mcp_servers"] and codex.config["features"]["hooks"]
    """
    assert statuses(cli, source, "--version=0.158.0") == {"merged": ("pass", "")}


def test_an_unanswered_approval_request_is_named(cli):
    source = """
        from matrix import reply

        def test_asks(codex, model):
            model.script(reply.run("true", escalate=True))
            codex.app_server().start_thread(sandbox="read-only", approvalPolicy="on-request").turn("go")
    """
    assert "item/commandExecution/requestApproval" in statuses(cli, source, "--version=0.158.0", status=3)["asks"][1]


def test_a_bubblewrap_without_size_works_and_says_what_is_lost(cli):
    real = shutil.copy(shutil.which("bwrap"), cli.folder / "real")
    # A copy with the option renamed refuses `--size` and leaves it out of its help, as 0.6 does.
    old = cli.write("bin/bwrap", "", executable=True)
    old.write_bytes(real.read_bytes().replace(b"--size", b"--sizf"))
    cli.env["PATH"] = f"{old.parent}:{cli.env['PATH']}"
    shown = cli("doctor", "--version=0.158.0").stdout
    assert "files are not limited in size" in shown
    assert "gives pass on 0.158.0" in shown


def test_output_is_never_a_workflow_command(cli):
    source = """
        def test_shouts(codex):
            codex.run()
            assert False, "::error::one ##[error]two"
    """
    arguments = ["probe", "--probes", cli.write("test_it.py", source), "--binary", cli.stand_in("true")]
    for shown in (cli(*arguments).stdout, cli(*arguments, "--markdown").stdout):
        assert "error]two" in shown
        assert "##[" not in shown
        assert " ::error" not in shown
    assert "##[" not in cli(*arguments, "--json").stdout
    assert cli.json(*arguments)["results"][0]["message"] == "::error::one ##[error]two"


def test_a_file_name_that_pytest_cannot_take_is_refused(cli):
    assert "Rename it" in cli("probes", "--probes", cli.write("repro [1].py", "def test_a(): pass"), status=2).stderr
