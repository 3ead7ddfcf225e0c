"""Recordings, and the graded changes that `diff` makes of them."""

import pytest
from markdown_it import MarkdownIt

from matrix.facts.kinds import LISTED_KINDS
from matrix.harness.tasks import ReadingResult
from matrix.results.folder import ResultsFolder
from matrix.results.items import Facts
from matrix.runs.sweep.readings import agreed
from tests.unit.test_changes import EVERYTHING, SENT, TEXT, recorded, results
from tools.fake_results import store


def stored(cli, *releases, **options):
    matrix, surfaces = results(*releases, **options)
    ResultsFolder(store(matrix, cli.folder / "results")).write_surfaces(surfaces)
    return "--results=results"


def test_filters_and_the_exit_code(cli):
    before = recorded("event:done", {"old": 1}) | recorded("request:", {"model": "one"})
    where = stored(cli, before, recorded("event:done", {}) | recorded("request:", {"model": "two"}))
    arguments = ["diff", where, "0.1", "0.2"]
    assert [change["level"] for change in cli.json(*arguments)["changes"]] == ["risky", "breaking"]
    cli(*arguments, "--fail-on=breaking", status=1)
    cli(*arguments, "--fail-on=breaking", "--for=Gateway")
    cli(*arguments, "--fail-on=risky", "--for=gateways", status=1)
    needs = cli.write("needs.toml", 'uses = ["event:done old"]')
    assert [change["name"] for change in cli.json(*arguments, "--needs", needs)["changes"]] == ["event:done old"]
    assert "none of terminal, scripts" in cli(*arguments, "--for=nobody", status=2).stderr


def test_a_recorded_need_is_unmet_once_any_scenario_loses_it(cli):
    in_exec, in_server = (recorded("rollout:said", {"role": "user"}, name) for name in ("exec", "app-server"))
    where = stored(cli, in_exec | in_server, in_server, {})
    assert cli.json("check", where, "--uses=rollout:said")["passing"] == ["0.1.0"]
    assert cli.json("check", where, "--uses=rollout:said role=user")["passing"] == ["0.1.0"]
    assert cli.json("check", where, "--uses=rollout:said @app-server")["passing"] == ["0.1.0", "0.2.0"]
    assert "Did you mean 'rollout:said'" in cli("check", where, "--uses=rollout:sad", status=2).stderr


def test_what_codex_said_stays_text_in_markdown(cli):
    refused = Facts(values=("refused",), note="<img src=x> [a](b) *c* ` https://example.test")
    where = stored(cli, {"setting:a = 1": Facts(values=("accepted",))}, {"setting:a = 1": refused})
    html = MarkdownIt("commonmark").render(cli("diff", where, "0.1", "0.2", "--markdown").stdout)
    assert "src=x" in html
    assert not any(tag in html for tag in ("<img", "<a ", "<em>"))


@pytest.mark.long
def test_a_real_change_that_no_probe_looks_for(cli, frozen):
    cli.trim(probes=["exec-completes-a-turn"], scenarios=["exec", "app_server"])
    answer = cli.json("diff", "0.147.0", "0.148.0", "--measure", "--for=session-files", "--results", frozen)
    assert answer["unrecorded"] == []
    (change,) = [change for change in answer["changes"] if change["level"] == "breaking"]
    assert all(word in change["summary"] for word in ("event_msg/user_message", "event_msg/item_completed", "exec"))
    assert "app-server" not in change["summary"]


def test_a_gate_on_needs_minds_only_their_values_and_never_passes_the_unmeasured(cli):
    accepted, refused = Facts(values=("accepted",)), Facts(values=("refused",))
    before = {'setting:mode = "a"': accepted, 'setting:mode = "b"': accepted} | recorded("event:done", {})
    where = stored(cli, before, before | {'setting:mode = "b"': refused})
    gate = ["diff", where, "0.1", "0.2", "--fail-on=breaking", "--needs=needs.toml"]
    for value, status in (("a", 0), ("b", 1)):
        cli.write("needs.toml", f"""uses = ['setting:mode="{value}"']""")
        cli(*gate, status=status)
    stored(cli, before, {}, scopes=(EVERYTHING, LISTED_KINDS))
    cli.write("needs.toml", 'uses = ["event:done"]')
    assert "not compared: `event:done`" in cli(*gate, status=1).stdout


def test_a_value_and_a_scenario_go_in_either_order(cli):
    where = stored(cli, *[recorded("request:", {"model": "one"})] * 2)
    for need in ("request:model=one @exec", "request:model @exec=one"):
        cli("check", where, "--version=0.2.0", "--uses", need)
    assert "exec" in cli("check", where, "--uses=request:model @exce", status=2).stderr


def test_a_fact_that_wavers_is_unknown():
    runs = [
        ReadingResult({"a:steady": TEXT, "a:rare": TEXT, "a:odd": TEXT}),
        ReadingResult({"a:steady": TEXT, "a:odd": SENT}),
    ]
    assert agreed(runs) == ReadingResult({"a:steady": TEXT}, ("a:odd", "a:rare"))
