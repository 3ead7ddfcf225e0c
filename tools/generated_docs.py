"""The parts of docs/ that follow from the code. Run as a module, this writes them."""

from collections.abc import Iterator
from pathlib import Path

from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.rules import RULES, Example, Rule
from matrix.facts.kinds import KINDS
from matrix.files import write_atomically
from matrix.harness.scenarios import all_scenarios
from matrix.report.formats import markdown
from matrix.report.formats.schemas import json_schemas
from matrix.results.items import Facts

DOCS = Path(__file__).parent.parent / "docs"
_NOTICE = "<!-- `./nox -s schemas` writes this page from {}. -->"
_MEANINGS = {
    Level.BREAKING: "Something that worked on the older release does not on the newer.",
    Level.RISKY: "Something changed that troubles some who use it, such as a strict reader or whoever kept a default.",
    Level.INFO: "Everything else.",
}
_ABOUT_FACTS = """\
Use this page to look up a name that `diff` printed, or to find the name of something that you want to list as a
[need](needs.md). A *fact* is one thing that is known of a release, such as a flag that it takes or a field that it
writes. Some facts are read from the release's help and schema. The others come from *scenarios*, which are ordinary
uses of Codex that we [record](changes.md#recordings).

For example, `event:turn.completed usage @exec` is a fact of the kind `event` that the scenario `exec` showed. It means
that `codex exec --json` prints `usage` in its event `turn.completed`. This command lists the releases that do so:

```console
$ codex-matrix check --uses "event:turn.completed usage @exec"
```"""
_ABOUT_KINDS = """\
A fact's kind is the word before the colon in its name. Its origin says how we learn of it. A `listed` fact comes from
asking the release, and the site has a list of all such facts. A `detail` is learned in the same way, but the site does
not list it. A `recorded` fact comes from a scenario, and an `experiment` from
[setting a changed default back](changes.md#one-entry-for-each-cause)."""


def generated() -> dict[str, bytes]:
    """Each file's content, by its path within docs/."""
    pages = {"rules.md": markdown.document(*_rules()), "facts.md": markdown.document(*_facts())}
    schemas = {f"schema/{name}": text for name, text in json_schemas().items()}
    return schemas | {name: text.encode() for name, text in pages.items()}


def _rules() -> Iterator[str]:
    yield "# How changes are graded"
    yield _NOTICE.format("the table of rules")
    yield (
        "Each change that [`diff`](changes.md) reports has a level, which it takes from one of these rules. "
        "In `--json`, `rule` holds the rule's id."
    )
    for level in Level:
        rows = (
            [f"`{rule.id}`", rule.why, _example(rule.example), _mirror(rule)] for rule in RULES if rule.level is level
        )
        yield from (f"## {level.capitalize()}", _MEANINGS[level])
        yield markdown.table(["Rule", "Why", "Example", "The other way round"], rows)


def _example(example: Example) -> str:
    return f"`{example.fact}`: {_state(example.before)} → {_state(example.after)}"


def _state(facts: Facts) -> str:
    if facts.size:
        return f"{facts.size} bytes"
    return "absent" if facts.rejected else str(facts).removeprefix("values: ") or "there"


def _mirror(rule: Rule) -> str:
    return "The same" if rule.mirror == rule.id else rule.no_mirror or f"`{rule.mirror}`"


def _facts() -> Iterator[str]:
    yield "# Scenarios, and the kinds of fact"
    yield _NOTICE.format("the scenarios and the table of kinds")
    yield _ABOUT_FACTS
    yield "## Scenarios"
    scenarios = ([f"`{name}`", f"`{one.setup}`", one.description] for name, one in all_scenarios().items())
    yield markdown.table(["Scenario", "[Set-up](method.md#set-ups)", "What happens"], scenarios)
    yield from ("## Kinds of fact", _ABOUT_KINDS)
    kinds = (
        [f"`{kind.name}`", f"{kind.subject} {kind.verb} …", kind.origin, f"`{kind.audience}`"]
        for kind in KINDS.values()
    )
    yield markdown.table(["Kind", "Reads as", "Origin", "[Audience](changes.md#audiences)"], kinds)


if __name__ == "__main__":
    for name, content in generated().items():
        write_atomically(DOCS / name, content)
