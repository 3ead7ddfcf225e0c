import json

from matrix import Account, Codex, Model, Request, control, not_measured, observe, probe, reply


def need_local_refresh(codex: Codex) -> None:
    if not codex.has("string:CODEX_REFRESH_TOKEN_URL_OVERRIDE"):
        not_measured("it refreshes tokens only at OpenAI's own address, which a cell cannot stand in for")


@probe(
    kind="bug",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#47034"],
    symptoms=["duplicate workspace in routing discovery"],
    keywords="cannot start after signing in, workspace listed twice",
    fails_on="0.156.0",
    passes_on="0.155.1",
    slow=True,
    explained={
        "0.156.0": "Codex now asks `accounts/check` for the list as it starts. The verdict is the same with "
        "`guardian_reuse_parent_compaction`, `realtime_conversation` and `worktrees` off."
    },
)
def test_auth_tolerates_duplicate_account(codex: Codex, account: Account) -> None:
    """Signed in with ChatGPT, the terminal interface starts in a trusted project when the account service lists the
    user's account twice.

    Releases that never ask for the list pass too.
    """
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    codex.with_homes(home="/home/listed-once").tui().quit()
    account.listed *= 2
    tui = codex.start_tui()
    ready = tui.becomes_ready()
    control(ready or "duplicate" in tui.text, "any refusal is about the duplicate")
    assert ready, "it does not start: duplicate workspace in routing discovery"


@probe(
    kind="change",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#47374", "ndycode/codex-multi-auth#700"],
    symptoms=["selected workspace missing from routing discovery"],
    fails_on="0.156.0",
    passes_on="0.155.1",
    slow=True,
    explained={
        "0.156.0": "Codex now asks `accounts/check` for the list as it starts. The verdict is the same with "
        "`guardian_reuse_parent_compaction`, `realtime_conversation` and `worktrees` off."
    },
)
def test_auth_tolerates_unlisted_account(codex: Codex, account: Account) -> None:
    """The terminal interface starts in a trusted project when the tokens are good, but the account service lists only
    another workspace.

    Releases that never ask for the list pass too. On 0.177.3, `exec` still works with such an account.
    """
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    codex.with_homes(home="/home/listed").tui().quit()
    account.listed[0]["id"] = "another-workspace"
    tui = codex.start_tui()
    ready = tui.becomes_ready()
    control(ready or "workspace missing" in tui.text, "any refusal is about the missing workspace")
    assert ready, "it does not start: selected workspace missing from routing discovery"


@probe(
    kind="bug",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#6498"],
    symptoms=["Your access token could not be refreshed because your refresh token was already used"],
    keywords="signed out in mid-turn, must log in again, two instances",
    fails_on="0.79.0",
    passes_on="0.80.0",
)
def test_auth_reloads_rotated_token(codex: Codex, model: Model, account: Account) -> None:
    """In `exec`, signed in with ChatGPT and over HTTP, a turn goes on when another Codex puts new tokens for the same
    account into auth.json in the middle of it.

    If auth.json then names another account, the turn ends on releases that pass this too.
    """
    need_local_refresh(codex)
    model.websocket = False  # a WebSocket shows its token only once

    def rotate_and_run(request: Request) -> reply.Response:
        account.rotate()
        return reply.run("true")(request)

    model.script(rotate_and_run)
    run = codex.try_exec("hello")
    control(account.refused or len(run.requests) > 1, "the old token is refused, or the new one is used at once")
    assert len(run.requests) == 2 and run.exit_code == 0, "the turn ended when its token was rotated"


@probe(
    kind="bug",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["openai/codex#10332"],
    keywords="signed out, must log in again, parallel instances, race",
    fails_on="0.158.0",
    explained={"0.80.0": "Both processes still redeem the token, but the one that is refused now completes its turn."},
)
def test_auth_refreshes_token_once(codex: Codex, account: Account) -> None:
    """Two `exec` processes that find the same expired token redeem its refresh token once between them.

    The fake account holds back its answer until both are idle, so the two always overlap.
    """
    need_local_refresh(codex)
    account.expire()
    codex.exec("hello")
    control(account.refreshes == ["granted"], "one process redeems it once")

    account.expire()
    account.unhurried = True
    runs = [codex.start_exec("one"), codex.start_exec("two")]
    observe(turns_completed=sum(run.wait().exit_code == 0 for run in runs))
    redeemed_again = "refused" in account.refreshes
    control(account.refreshes.count("granted") > 1, "the token is refreshed")
    assert not redeemed_again, "both processes redeemed the same refresh token"


@probe(
    kind="contract",
    setup="signed-in",
    only_in=["signed-in"],
    upstream=["https://developers.openai.com/codex/auth"],
    passes_on="0.158.0",
    mutation="auth.json says that another program manages the tokens.",
    faults={
        "The turn fails.": "[ -e /tmp/once ] && exit_with 1; touch /tmp/once",
        "The old tokens are put back.": ("cp $CODEX_HOME/auth.json /tmp; afterwards 'cp /tmp/auth.json $CODEX_HOME'"),
    },
)
def test_auth_refreshes_expired_token(codex: Codex, account: Account, guard_off: bool) -> None:
    """In `exec`, when the ChatGPT access token in auth.json has expired and its refresh token is good, Codex refreshes
    it, runs the turn and saves the new tokens.
    """
    need_local_refresh(codex)
    codex.exec("hello")
    account.expire()
    expired = json.loads(codex.home.read("auth.json"))
    if guard_off:
        codex.home.unrecorded.write("auth.json", json.dumps(expired | {"auth_mode": "chatgptAuthTokens"}))
    run = codex.try_exec("hello")
    assert account.refreshes == ["granted"], f"the refreshes were {account.refreshes}"
    assert run.exit_code == 0 and run.requests, f"the turn did not run: {run.error}"
    saved = json.loads(codex.home.read("auth.json"))["tokens"]["refresh_token"] != expired["tokens"]["refresh_token"]
    assert saved, "the new tokens were not saved"


@probe(
    kind="change",
    setup="signed-in",
    only_in=["signed-in"],
    about=["endpoint:account, GET /backend-api/wham/accounts/check"],
    keywords="cannot start behind a proxy or gateway, chatgpt_base_url, accounts/check is not found",
    fails_on="0.156.0",
    passes_on="0.155.1",
    slow=True,
    explained={"0.156.0": "Codex now asks `accounts/check` for the user's workspaces as it starts."},
)
def test_auth_tolerates_no_account_list(codex: Codex, account: Account) -> None:
    """Signed in with ChatGPT, the terminal interface starts in a trusted project when the server at `chatgpt_base_url`
    answers `accounts/check` with HTTP 404, as a proxy that does not know the route would.

    Releases that never ask for the list pass too.
    """
    codex.configure(projects={codex.project.path: {"trust_level": "trusted"}})
    flags = ["--no-daemon"] if codex.has("--no-daemon") else []
    codex.with_homes(home="/home/listed").tui(*flags).quit()
    account.has_a_list = False
    tui = codex.start_tui(*flags)
    ready = tui.becomes_ready()
    control(ready or "routing discovery" in tui.text, "any refusal is about the list")
    assert ready, "it does not start: workspace routing discovery failed"
