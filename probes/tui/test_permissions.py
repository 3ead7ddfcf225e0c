import re

from matrix import Codex, Model, Terminal, control, met_the_bug, probe, reply, unsupported

FULL_ACCESS = re.compile(r"(\d)\. (?:Full Access|Agent \(full access\))")


def writes_outside(codex: Codex, model: Model, tui: Terminal, name: str) -> bool:
    """Whether a command can write beside the workspace, without the user being asked."""
    model.script(reply.run(f"touch {codex.outside}/{name}; echo ran-$((1+1))"))
    if tui.submit(f"write {name}").asks_for_approval():
        return False
    control("ran-2" in model.last.tool_output, "the command ran")
    return codex.outside.exists(name)


def check_resume_keeps_yolo(codex: Codex, model: Model, *, repeat_flag: bool) -> None:
    codex.require("resume")
    first = codex.tui("--yolo")
    control(writes_outside(codex, model, first, "first"), "under --yolo, a command writes outside the workspace")
    first.quit()
    session = next(iter(codex.rollouts))
    resumed = codex.tui("resume", session)
    still_can = writes_outside(codex, model, resumed, "second")
    if repeat_flag:
        met_the_bug(not still_can)
        (resumed.press("escape") if resumed.dialog else resumed).quit()
        still_can = writes_outside(codex, model, codex.tui("resume", session, "--yolo"), "third")
    control("write first" in model.last, "the history was resumed")
    assert still_can, "after `codex resume`, a command could no longer write outside the workspace"


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#25590"],
    keywords="full access is forgotten on resume, sandboxed again, bypass flag lost",
    workaround="Pass `--yolo` to `codex resume` again.",
    fails_on="0.162.1",
    passes_on="0.163.0",
    explained={
        "0.163.0": "The verdict is the same with `api_key_cyber_access_programs`, `cli_daybreak` and "
        "`code_mode_interrupt` off."
    },
)
def test_tui_resume_keeps_yolo(codex: Codex, model: Model, workaround: bool) -> None:
    """In the terminal, after `codex --yolo`, quitting and `codex resume ID`, a command can still write outside the
    workspace without the user being asked.

    The report is of the same symptom in the desktop app and in app-server.
    """
    check_resume_keeps_yolo(codex, model, repeat_flag=workaround)


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#25590"],
    workaround="Pass `--yolo` to `codex resume` again.",
    fails_on="0.162.1",
    passes_on="0.163.0",
    explained={
        "0.163.0": "The verdict is the same with `api_key_cyber_access_programs`, `cli_daybreak` and "
        "`code_mode_interrupt` off."
    },
)
def test_tui_resume_keeps_yolo_without_daemon(codex: Codex, model: Model, workaround: bool) -> None:
    """In a signed-in terminal with no daemon and no sandbox mode in config.toml, a session that began under `--yolo`
    can still write outside the workspace, without the user being asked, after `codex resume ID`.

    The report is of the same symptom in the desktop app.
    """
    if codex.has("feature:daemon_auto_start"):  # earlier releases start none
        codex.configure(features={"daemon_auto_start": False})
    check_resume_keeps_yolo(codex, model, repeat_flag=workaround)


def open_permissions(codex: Codex, model: Model) -> tuple[Terminal, str]:
    """A terminal that shows the menu of permissions, and this release's command for that menu."""
    for command in ("/permissions", "/approvals"):
        asked_before = len(model.requests)
        tui = codex.tui().submit(command)
        codex.settle()
        if "Unrecognized command" not in tui.text and len(model.requests) == asked_before:
            break
        tui.run.kill()
    else:
        unsupported("its terminal interface has neither `/permissions` nor `/approvals`")
    return tui.wait_for("Full Access"), command


@probe(
    kind="bug",
    setup="signed-in",
    upstream=["openai/codex#19196", "openai/codex#19346"],
    keywords="still sandboxed after changing the mode",
    fails_on="0.124.0",
    passes_on="0.125.0",
    explained={
        "0.124.0": "The verdict is the same with `codex_hooks` and `guardian_approval` off.",
    },
)
def test_tui_permissions_switch_applies(codex: Codex, model: Model) -> None:
    """In a signed-in terminal in a trusted project, choosing Full Access in `/permissions` (earlier `/approvals`)
    between turns lets the next turn's command write outside the workspace.
    """
    tui, command = open_permissions(codex, model)
    tui.press("escape")
    control(not writes_outside(codex, model, tui, "before"), "at first, a command cannot write outside")

    tui.submit(command).wait_for("Full Access")
    tui.press(FULL_ACCESS.findall(tui.text)[0])
    if FULL_ACCESS.search(tui.text):  # the first menus take no digits, and Full Access is below the present mode
        tui.press("down", "enter")
    if tui.dialog:
        tui.wait_for("continue anyway").press("enter")
    applied = writes_outside(codex, model, tui, "after")
    assert applied, "the sandbox stayed on after the switch to Full Access"
