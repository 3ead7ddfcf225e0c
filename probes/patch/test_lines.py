from matrix import Codex, control, probe


@probe(
    kind="bug",
    upstream=["openai/codex#30946"],
    keywords="added lines land at the end of the file, edit in the wrong place, @@ context is ignored",
    fails_on="0.142.5",
)
def test_patch_inserts_at_its_context(codex: Codex) -> None:
    """In `exec` with full access, a hunk that only adds a line puts it after the line that its header names, or changes
    nothing.
    """
    original = "one\ntwo\nthree\n"
    codex.project.write("usual.txt", original)
    codex.ask_to_patch("*** Update File: usual.txt\n@@ one\n+added\n two", *codex.full_access)
    control(codex.project.read("usual.txt") == "one\nadded\ntwo\nthree\n", "a hunk with a line of context is placed")

    codex.project.write("bare.txt", original)
    codex.ask_to_patch("*** Update File: bare.txt\n@@ one\n+added", *codex.full_access)

    text = codex.project.read("bare.txt")
    assert text in ("one\nadded\ntwo\nthree\n", original), f"the file became {text!r}"


@probe(
    kind="bug",
    upstream=["openai/codex#21121"],
    keywords="blank line at the end of a file is removed, trailing newline, EOF, noisy diff",
    fails_on="0.128.0",
    passes_on="0.164.0",
    explained={
        "0.162.0": "It also passes with the default of `instant_interrupt` set back.",
    },
)
def test_patch_keeps_final_blank_line(codex: Codex) -> None:
    """In `exec` with full access, a patch to the first line of a file with LF line endings keeps the blank line at its
    end.

    On 0.148.0, setting `features.apply_patch_preserve_line_endings = true` beforehand keeps it.
    """
    codex.project.write("notes.txt", "one\ntwo\nthree\n\n")

    codex.ask_to_patch("*** Update File: notes.txt\n@@\n-one\n+1\n two", *codex.full_access)

    text = codex.project.read("notes.txt")
    control(text.startswith("1\ntwo\n"), "the file is patched")
    assert text == "1\ntwo\nthree\n\n", f"the file became {text!r}"
