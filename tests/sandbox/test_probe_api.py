"""Parts of the probe API that no probe of the catalogue covers, on a real release."""

import pytest

from tests.conftest import Cli

PROBES = """
    from matrix import reply

    def test_stdin(codex, model):
        codex.start_exec("-", open_stdin=True).write("a prompt ").write(b"from stdin").close_stdin().check()
        assert "a prompt from stdin" in model.last

    def test_stdin_that_is_never_read(codex):
        codex.run("--version")
        codex.spawn(["sleep", "99"], open_stdin=True).write(bytes(1 << 20))

    def test_raw_items(codex, model):
        thought = {"type": "reasoning", "id": "r1", "summary": [{"type": "summary_text", "text": "Hmm."}]}
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Aha."}]}
        model.script(reply.items(thought, said, input_tokens=77))
        run = codex.exec("--json", "hi")
        assert [event["item"].get("text") for event in run.events("item.completed")][-2:] == ["Hmm.", "Aha."]
        assert run.events("turn.completed")[0]["usage"]["input_tokens"] == 77

    def asking_thread(codex, model):
        model.script(reply.run("touch approved", escalate=True))
        return codex.app_server().start_thread(approvalPolicy="on-request", sandbox="read-only")

    def test_approval_by_hand(codex, model):
        thread = asking_thread(codex, model)
        thread.start_turn("go")
        request = thread.server.wait_for_request("item/commandExecution/requestApproval")
        assert not codex.project.exists("approved")
        thread.server.respond(request, decision="accept")
        thread.server.end_of_turn()
        assert codex.project.exists("approved") and not thread.server.unanswered

    def test_approval_declined(codex, model):
        items = asking_thread(codex, model).turn("go", decision="decline")
        assert "declined" in [item.get("status") for item in items] and not codex.project.exists("approved")

    def test_restart(codex):
        server = codex.app_server()
        thread = server.start_thread()
        thread.turn("hi")
        assert server.restart().resume_thread(thread.id).id == thread.id
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("api"))
    return cli.results("--version=0.158.0", "--probes", cli.write("test_api.py", PROBES))


def test_every_probe_passes(results):
    assert len(results) == PROBES.count("def test_")
    assert {name: row["message"] for name, row in results.items() if row["status"] != "pass"} == {}
