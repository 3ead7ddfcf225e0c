import json

from matrix import Codex, Model, control, met_the_bug, probe, reply


def role(name: str) -> str:
    return f'name = "{name}"\ndescription = "A role."\ndeveloper_instructions = "Orders for the {name} role."\n'


@probe(
    kind="bug",
    upstream=["openai/codex#40131"],
    symptoms=["agent type is currently not available"],
    keywords="custom agent or sub-agent cannot be spawned, symlink, dotfiles, stow",
    workaround="Replace the link with a copy of the file.",
    fails_on="0.149.0",
    passes_on="0.148.0",
    explained={
        "0.115.0": "Codex begins to find roles in CODEX_HOME/agents by itself, but passes over links.",
        "0.122.0": "A linked file is now found as a regular one is.",
    },
)
def test_subagent_role_follows_symlink(codex: Codex, model: Model, workaround: bool) -> None:
    """In app-server with sub-agents on, an agent can be spawned in a role that is defined only by a symbolic link in
    CODEX_HOME/agents to a file elsewhere.
    """
    codex.require("feature:multi_agent")
    codex.require("string:agent role file")
    codex.configure(features={"multi_agent": True})
    codex.home.write("agents/plain.toml", role("plain"))
    codex.home.link("agents/linked.toml", codex.outside.write("linked.toml", role("linked")))

    def gets_its_orders(name: str) -> bool:
        server = codex.app_server()
        thread = server.start_thread()
        model.script(reply.look_for("spawn_agent"))
        thread.turn("hello")
        named = {"task_name": name} if "task_name" in json.dumps([tool.spec for tool in model.last.tools]) else {}
        model.script(reply.call("spawn_agent", {"message": "Count.", "agent_type": name, **named}))
        thread.turn("delegate")
        orders = f"Orders for the {name} role."
        arrived = codex.eventually(lambda: any(orders in request for request in model.requests), "the agent's request")
        codex.settle()
        server.stop()
        return arrived

    control(gets_its_orders("plain"), "a role in a regular file reaches its agent")
    if workaround:
        met_the_bug(not gets_its_orders("linked"))
        codex.shell(f"cp --remove-destination {codex.outside.locate('linked.toml')} {codex.home.locate('agents')}")
    assert gets_its_orders("linked"), "no agent got the instructions of the linked role"
