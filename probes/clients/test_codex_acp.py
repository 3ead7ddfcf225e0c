import json
from typing import Any

from matrix import Client, Codex, Model, control, probe, reply

Message = dict[str, Any]


def cause(error: Message) -> str:
    """What Codex told the adapter, without the list of everything that it would have taken."""
    data = error.get("data")
    details = data.get("details") if isinstance(data, dict) else data
    return str(details or error.get("message") or "no answer").partition(", expected one of")[0]


class Editor:
    """The editor's end of the Agent Client Protocol: JSON-RPC, one message a line."""

    def __init__(self, codex: Codex, client: Client) -> None:
        self._codex = codex
        self._agent = client.start("codex-acp", open_stdin=True)
        self._last_id = 0

    def request(self, method: str, **params: object) -> Message:
        self._last_id += 1
        self._agent.write(
            json.dumps({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}) + "\n"
        )
        self._codex.eventually(self._response, f"the answer to `{method}`")
        response = self._response()
        failure = "" if "result" in response else cause(response.get("error", {}))
        assert not failure, f"`{method}` failed: {failure}"
        return dict(response["result"])

    def new_session(self) -> str:
        """Open a session with a title, or the adapter would ask the model for one, in a race with the first turn."""
        session = self.request("session/new", cwd=self._codex.project.path, mcpServers=[])["sessionId"]
        self.request("session/set_title", sessionId=session, title="Harbour")
        return str(session)

    def prompt(self, session: str, text: str) -> None:
        self.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": text}])

    def updates(self, *kinds: str) -> list[Message]:
        updates = [sent["params"]["update"] for sent in self._messages() if sent.get("method") == "session/update"]
        return [update for update in updates if update["sessionUpdate"] in kinds]

    def _messages(self) -> list[Message]:
        *whole_lines, _ = self._agent.stdout.split("\n")
        return [json.loads(line) for line in whole_lines]

    def _response(self) -> Message:
        responses = (sent for sent in self._messages() if "method" not in sent)
        return next((response for response in responses if response["id"] == self._last_id), {})


@probe(
    kind="contract",
    audience="app-server",
    npm=["@agentclientprotocol/codex-acp@2.13.0"],
    passes_on="0.158.0",
    faults={
        "No thread starts.": "edit_input 's|thread/start|thread/none|'",
        "An answer is altered.": "edit_output 's/harbour/sea/g'",
        "A command is said to fail.": 'edit_output \'/commandExecution/s/"status":"completed"/"status":"failed"/\'',
    },
)
def test_client_codex_acp_2_13(codex: Codex, client: Client, model: Model) -> None:
    """In its full-access mode, `@agentclientprotocol/codex-acp` 2.13.0 shows an editor a command and an answer, and
    continues the session with a second prompt.
    """
    server = codex.app_server()
    server.request("permissionProfile/list")  # The adapter calls it for each new session.
    server.stop()
    control(codex.exec("hello").requests, "Codex completes a turn without the adapter")
    codex.env.update(CODEX_PATH=codex.binary, INITIAL_AGENT_MODE="agent-full-access")
    model.script(reply.run("echo ahoy"), reply.say("The harbour is calm."), reply.say("The tide is out."))
    editor = Editor(codex, client)
    editor.request("initialize", protocolVersion=1, clientCapabilities={})
    session = editor.new_session()
    editor.prompt(session, "first")
    editor.prompt(session, "second")

    shown = "".join(update["content"]["text"] for update in editor.updates("agent_message_chunk"))
    answers_shown = [shown.count("The harbour is calm."), shown.count("The tide is out.")]
    assert answers_shown == [1, 1], f"the editor was shown the two answers {answers_shown} times"
    calls = editor.updates("tool_call", "tool_call_update")
    statuses = list({call["toolCallId"]: call["status"] for call in calls if "status" in call}.values())
    assert statuses == ["completed"], f"the editor was shown tool calls that ended as {statuses}"
    control("The harbour is calm." in model.last, "the second turn has the history")
