from matrix import Codex, control, probe

UNSANDBOXED = "--sandbox=danger-full-access"


def edit(name: str, move_to: str | None = None) -> str:
    move = f"*** Move to: {move_to}\n" if move_to else ""
    return f"*** Update File: {name}\n{move}@@\n one\n-two\n+2\n three"


@probe(kind="bug", upstream=["openai/codex#4003"], fails_on="0.161.0", passes_on="0.162.0")
def test_patch_keeps_crlf(codex: Codex) -> None:
    """Patching a file with CRLF line endings keeps them."""
    codex.project.write("unix.txt", "one\ntwo\nthree\n")
    codex.project.write("windows.txt", "one\r\ntwo\r\nthree\r\n")

    codex.ask_to_patch(f"{edit('unix.txt')}\n{edit('windows.txt')}", UNSANDBOXED)

    control(codex.project.read("unix.txt") == "one\n2\nthree\n", "a file with LF endings is patched")
    patched = codex.project.read("windows.txt")
    assert patched == "one\r\n2\r\nthree\r\n", f"the CRLF file became {patched!r}"


@probe(kind="bug", upstream=["openai/codex#6358"], fails_on="0.158.0")
def test_patch_move_to_self_keeps_file(codex: Codex) -> None:
    """A patch that moves a file onto its own path does not delete the file."""
    codex.project.write("old.txt", "one\ntwo\nthree\n")
    codex.ask_to_patch(edit("old.txt", move_to="new.txt"), UNSANDBOXED)
    control(codex.project.exists("new.txt") and not codex.project.exists("old.txt"), "a move elsewhere works")

    codex.project.write("same.txt", "one\ntwo\nthree\n")
    codex.ask_to_patch(edit("same.txt", move_to="same.txt"), UNSANDBOXED)

    assert codex.project.exists("same.txt"), "the file was deleted"
