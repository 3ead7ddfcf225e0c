"""Parts of the probe API that no probe of the catalogue covers, on a real release."""

import pytest

from tests.conftest import Cli

PROBES = """
    import json

    from matrix import probe, reply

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

    def test_streaming(codex, model):
        model.script(reply.say("The harbour is calm."))
        server = codex.app_server("-c", "model=gpt-5.5")
        items = server.start_thread().turn("hi")
        pieces = [params["delta"] for params in server.notifications("item/agentMessage/delta")]
        assert pieces == ["The ", "harbour ", "is ", "calm."] and model.last.body["model"] == "gpt-5.5"
        assert [(item["type"], item.get("phase")) for item in items[1:]] == [
            ("reasoning", None), ("agentMessage", "final_answer")
        ]

    @probe(setup="signed-in")
    def test_rate_limits(codex, model):
        for model.websocket in (True, False):
            server = codex.app_server()
            server.start_thread().turn("hi")
            assert server.notifications("account/rateLimits/updated")[-1]["rateLimits"]["primary"]["usedPercent"] == 12

    @probe(setup="signed-in")
    def test_listed_models(codex, model):
        known = json.loads(codex.run("debug", "models", "--bundled").check().stdout)["models"][0]
        model.listed = [known | {"slug": "made-up-model", "visibility": "list"}]
        assert "made-up-model" in [one["id"] for one in codex.app_server().request("model/list")["data"]]

    def test_root_certificates(codex):
        codex.run("--version")
        assert int(codex.shell("grep -c BEGIN /etc/ssl/certs/ca-certificates.crt").stdout) > 50

    def test_managed_config(codex, model, host):
        host.managed.write("managed_config.toml", 'model = "managed-model"')
        codex.exec("hi")
        assert model.last.body["model"] == "managed-model"

    def test_signing_in_to_an_mcp_server(codex, mcp):
        issuer = mcp.oauth_server("srv", "lookup", required=True)
        mcp.login(issuer).check()
        assert "The tool ran." in codex.ask_to_call("lookup") and issuer.granted == 1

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


STATELESS = """
    def test_it(codex, mcp):
        server = mcp.server("srv", "lookup")
        server.stateless = True
        assert "The tool ran." in codex.ask_to_call("lookup")
        assert "server/discover" in server.methods and "initialize" not in server.methods, server.methods
"""


def test_an_mcp_server_can_speak_the_stateless_protocol(cli):
    (row,) = cli.results("--version=0.177.3", "--probes", cli.write("test_it.py", STATELESS)).values()
    assert (row["status"], row["message"], row["tried"]) == ("pass", "", ["exec", "unlisted project"])
