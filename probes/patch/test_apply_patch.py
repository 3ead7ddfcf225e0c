from matrix import Codex, control, met_the_bug, probe


def edit(name: str, move_to: str | None = None) -> str:
    move = f"*** Move to: {move_to}\n" if move_to else ""
    return f"*** Update File: {name}\n{move}@@\n one\n-two\n+2\n three"


@probe(
    kind="bug",
    upstream=["openai/codex#4003"],
    keywords="edit changes or mixes newlines, Windows line endings become LF, normalize, EOL, noisy diff",
    workaround=(
        "Set `features.apply_patch_preserve_line_endings = true`, and restore the files that have "
        "already lost their CRLF endings: the setting does not repair them."
    ),
    fails_on="0.161.0",
    passes_on="0.162.0",
    explained={
        "0.162.0": (
            "The feature `apply_patch_preserve_line_endings`, which keeps them from 0.148 if switched on, is "
            "removed, and they are kept without it. Switching `instant_interrupt` back off changes nothing."
        ),
    },
)
def test_patch_keeps_crlf(codex: Codex, workaround: bool) -> None:
    """In `exec` with full access, a patch that updates a line of a file with CRLF line endings keeps them.

    On 0.148.0 only the lines in the patch lose their CRLF, so a longer file ends up with mixed endings. A patch that
    writes over the file with `Add File` leaves LF endings, on 0.177.3 too.
    """

    def patched() -> str:
        codex.project.write("unix.txt", "one\ntwo\nthree\n")
        codex.project.write("windows.txt", "one\r\ntwo\r\nthree\r\n")
        codex.ask_to_patch(f"{edit('unix.txt')}\n{edit('windows.txt')}", *codex.full_access)
        control(codex.project.read("unix.txt") == "one\n2\nthree\n", "a file with LF endings is patched")
        return codex.project.read("windows.txt")

    wanted = "one\r\n2\r\nthree\r\n"
    if workaround:
        met_the_bug(patched() != wanted)
        codex.configure(features={"apply_patch_preserve_line_endings": True})
    text = patched()
    assert text == wanted, f"the CRLF file became {text!r}"


@probe(
    kind="bug",
    upstream=["openai/codex#6358"],
    keywords="edit reports success and the file is deleted, disappeared, rename to the same name, data loss",
    fails_on="0.158.0",
    passes_on="0.8.0",
    explained={
        "0.20.0": (
            "The file is deleted, and the model is told that it was modified. Earlier releases keep and patch "
            "it, though they report it as both modified and deleted."
        ),
    },
    faults={
        "The file is emptied.": "afterwards '[ -e same.txt ] && : > same.txt'",
    },
)
def test_patch_move_to_self_keeps_file(codex: Codex) -> None:
    """In `exec` with full access, a patch that moves a file onto its own path leaves the file with its text, patched or
    not.
    """
    codex.project.write("old.txt", "one\ntwo\nthree\n")
    codex.ask_to_patch(edit("old.txt", move_to="new.txt"), *codex.full_access)
    control(codex.project.exists("new.txt") and not codex.project.exists("old.txt"), "a move elsewhere works")

    codex.project.write("same.txt", "one\ntwo\nthree\n")
    codex.ask_to_patch(edit("same.txt", move_to="same.txt"), *codex.full_access)

    assert codex.project.exists("same.txt"), "the file was deleted"
    text = codex.project.read("same.txt")
    assert text in ("one\n2\nthree\n", "one\ntwo\nthree\n"), f"the file became {text!r}"
