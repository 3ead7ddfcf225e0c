"""The answer of `diff`, in each format."""

from rich.text import Text

from matrix.analysis.diff import SECTIONS, Diff
from matrix.report import markdown, terminal
from matrix.report.answers import DiffAnswer, problems
from matrix.report.markdown import MOST_ENTRIES, code
from matrix.report.terminal import say
from matrix.text import one_line


def show_diff(changes: Diff) -> None:
    say(f"From Codex {changes.old} to {changes.new}", "bold")
    for version, why in changes.start_failures.items():
        say(f"\nCodex {version} does not start: {why}", "bold red")
    for section, entries in changes.sections.items():
        if entries:
            say(f"\n{SECTIONS[section]} ({len(entries)})", "bold")
            terminal.table(["", ""], ([Text(f"  {one_line(entry.name)}"), entry.detail] for entry in entries))
    if not any(changes.sections.values()) and not changes.start_failures:
        say("\nNo difference was measured.")
    if changes.unknown:
        say(f"\nUnknown on one side, so not compared: {', '.join(changes.unknown)}")


def diff_markdown(changes: Diff, age: str) -> str:
    sections = [f"### Codex {version} does not start\n\n{code(why)}" for version, why in changes.start_failures.items()]
    for section, entries in changes.sections.items():
        lines = [f"- {code(entry.name)} {code(entry.detail)}".rstrip() for entry in entries[:MOST_ENTRIES]]
        if len(entries) > MOST_ENTRIES:
            lines.append(f"- and {len(entries) - MOST_ENTRIES} more, which `--json` lists")
        sections += [f"### {SECTIONS[section]} ({len(entries)})", "\n".join(lines)] if entries else []
    return markdown.document(
        f"## From Codex {changes.old} to {changes.new}",
        *(sections or ["No difference was measured."]),
        f"Unknown on one side, so not compared: {', '.join(map(code, changes.unknown))}" if changes.unknown else "",
        age,
    )


def diff_json(changes: Diff, measured: str | None) -> DiffAnswer:
    old, new = changes.old.name, changes.new.name
    return DiffAnswer(
        schema=1,
        old=old,
        new=new,
        **changes.sections,
        unknown=changes.unknown,
        start_failures=problems(changes.start_failures),
        measured=measured,
    )
