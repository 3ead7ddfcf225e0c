"""A turn with a command, a patch and an MCP call; one that needs approval; one that fails; and a compaction."""

from matrix.harness.fakes import reply
from matrix.harness.recording import work
from matrix.harness.recording.calls import record_call, record_messages
from matrix.harness.recording.costs import record_memory, record_prefix
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.files import record_home
from matrix.harness.recording.traffic import record_account, record_mcp, record_model
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    mcp = work.add_server(scene)
    scene.codex.configure(approvals_reviewer="user")
    server = scene.codex.app_server()
    thread = server.start_thread(sandbox="danger-full-access", approvalPolicy="never")
    work.script_a_turn(scene)
    thread.turn("opening prompt")
    work.record_work(recording, scene, mcp)
    record_memory(recording, scene, "app-server")
    scene.model.unhurried = False
    opening = scene.model.last
    thread.turn("later prompt")
    record_prefix(recording, "a second turn", opening, scene.model.last)

    guarded = server.start_thread(sandbox="read-only", approvalPolicy="on-request")
    scene.model.script(reply.run("touch approved", escalate=True), reply.patch("*** Add File: asked.txt\n+text"))
    guarded.turn("ask first", decision="accept")
    scene.model.script(reply.http_error(400))
    start = len(server.messages)
    guarded.start_turn("go wrong")
    server.end_of_turn(after=start)
    scene.codex.settle()
    record_call(recording, server, "thread/read", "includeTurns", params={"threadId": thread.id, "includeTurns": True})
    record_call(recording, server, "thread/compact/start", "", params={"threadId": thread.id})
    scene.codex.settle()
    for method in ("model/list", "account/read"):
        record_call(recording, server, method, "", params={})
    record_messages(recording, server.messages)
    recording.shape("reply:thread/start", thread.reply)
    server.stop()
    record_model(recording, scene)
    record_account(recording, scene)
    record_mcp(recording, mcp)
    record_home(recording, scene.codex)
