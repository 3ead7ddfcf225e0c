from matrix import Codex, Mcp, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#31573"],
    symptoms=["Authorization server response missing required issuer"],
    keywords="OAuth sign-in to an MCP server fails, iss parameter, RFC 9207",
    fails_on="0.143.0",
    passes_on="0.147.0",
    explained={
        "0.143.0": "It also fails with the default of `remote_plugin` set back.",
    },
)
def test_mcp_login_accepts_issuer_in_callback(codex: Codex, mcp: Mcp) -> None:
    """With the RMCP client on, where that is a setting, `codex mcp login` succeeds when the server's issuer announces
    `iss`, and puts it in the callback.
    """
    codex.require("mcp login")
    if codex.has("feature:rmcp_client"):
        codex.configure(features={"rmcp_client": True})
    elif codex.has("config:experimental_use_rmcp_client"):
        codex.configure(experimental_use_rmcp_client=True)
    plain = mcp.oauth_server("plain", "lookup")
    control(mcp.login(plain).exit_code == 0 and plain.granted, "it signs in with an issuer that sends no `iss`")

    named = mcp.oauth_server("named", "lookup")
    named.names_itself = True
    run = mcp.login(named)

    control(named.authorised, "the browser reached the issuer")
    assert run.exit_code == 0 and named.granted, f"signing in failed: {run.error}"


@probe(
    kind="bug",
    audience="config",
    upstream=["openai/codex#45432"],
    keywords="comments vanish from config.toml, file rewritten, formatting lost",
    fails_on="0.172.0",
    passes_on="0.177.3",
    explained={
        "0.177.3": (
            "It also passes with the new defaults of eight features set back. The feature `skill_search` can no "
            "longer be switched, so it was not ruled out as the cause."
        ),
    },
)
def test_mcp_add_keeps_comments(codex: Codex) -> None:
    """`codex mcp add`, given a new server's name and command, keeps a comment line above a key in another server's
    table of config.toml.
    """
    codex.require("mcp add")
    codex.home.write("config.toml", '\n[mcp_servers.old]\n# Ask before changing this.\ncommand = "true"\n', append=True)

    codex.run("mcp", "add", "new", "--", "true").check()

    control(codex.config["mcp_servers"].keys() == {"old", "new"}, "both servers are in config.toml")
    kept = "# Ask before changing this." in codex.home.read("config.toml")
    assert kept, "the comment in the other server's table was deleted"
