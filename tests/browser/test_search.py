"""The search page, with what people paste and type."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT


def hits(page, text):
    page.fill("#log", text)
    return page.locator("#matches > li").evaluate_all("items => items.map((item) => item.dataset.hit)")


def test_an_error_amid_log_noise_lands_on_its_probe_and_is_sent_nowhere(visit, tmp_path):
    page = visit("method/index.html")
    requested = []
    page.on("request", lambda request: requested.append(request.url.partition("#")[0]))
    log = """2026-08-01T10:00:00Z ERROR codex_api: status 400 {"error": {"message":
        "Invalid 'input[0].tools[3].description': empty string. Expected a string with minimum length 1"}}"""
    page.fill("header input", f"Reading additional input from stdin... OpenAI Codex v0.147.0 {log}")
    page.press("header input", "Enter")
    expect(page.locator("#probe-id")).to_have_text("provider-tool-descriptions-not-empty")
    assert requested
    assert [url for url in requested if "?" in url] == []


def test_every_known_message_finds_its_probe_and_noise_finds_none(visit, data):
    page = visit("search/index.html")
    for probe in data[0].probes.values():
        for symptom in set(probe.symptoms) - {"Reading additional input from stdin..."}:
            assert probe.id in hits(page, f"[12:00:01] worker 7 failed: {symptom} (retrying)")[:2]
    assert hits(page, "segmentation fault in the printer driver") == []
    expect(page.locator("#next-steps")).to_be_visible()


@pytest.mark.parametrize(
    "log",
    [
        "PermissionError: [Errno 1] Operation not permitted: '/etc/hosts'",
        "OpenAI Codex v0.147.0\nError: thread/resume failed: no rollout found for thread id 019cd67e",
        "error: unexpected argument '--all' found\n\nUsage: cargo build [OPTIONS]",
    ],
)
def test_a_message_with_other_causes_is_not_an_exact_match(visit, log):
    page = visit(f"search/index.html#{urlencode({'q': log})}")
    expect(page.locator("#next-steps")).to_be_visible()
    expect(page.locator("#matches")).not_to_contain_text("exact match")


def test_an_error_at_the_start_of_a_long_log_is_found(visit):
    page = visit("method/index.html")
    page.evaluate("goSearch", "ERROR: user cancelled MCP tool call\n" + "an ordinary line of a long log\n" * 10_000)
    expect(page.locator("#matches > li").first).to_have_attribute("data-hit", "mcp-exec-calls-unannotated-tool")


def test_a_report_is_found_by_its_number_or_address(visit):
    page = visit("search/index.html")
    for typed in ("22124", "#22124", "openai/codex#22124", "https://github.com/openai/codex/issues/22124#top"):
        assert hits(page, typed) == ["isolation-environment-not-inherited"]


@pytest.mark.parametrize("half", ["tuning", "held-out"])
def test_plain_words_find_their_probe(visit, half):
    cases = json.loads((ROOT / f"tests/data/search/{half}.json").read_text())
    page = visit("search/index.html")
    missed = [case["query"] for case in cases if next(iter(hits(page, case["query"])), None) not in case["answers"]]
    assert len(missed) <= 0.15 * len(cases), missed


def test_a_description_of_several_sentences_finds_its_probe(visit):
    cases = json.loads((ROOT / "tests/data/search/held-out.json").read_text())
    page = visit("search/index.html")
    told = """Hello, we have been using this at work for a few months and it has mostly been fine.
Since last week we have this problem: {}.
I have tried it on two laptops, and I could not find anything about it. Is it something that we did wrong?"""
    found = [hits(page, told.format(case["query"]))[:3] for case in cases]
    missed = [case["query"] for case, first in zip(cases, found, strict=True) if set(first).isdisjoint(case["answers"])]
    assert len(missed) <= 0.25 * len(cases), missed


TURN = "codex exec --skip-git-repo-check"
RENAME = """'{"id":1,"method":"thread/name/set","params":{}}'"""
START = """'{"id":0,"method":"initialize","params":{"clientInfo":{"name":"a","version":"1"}}}'"""


@pytest.mark.parametrize(
    ("version", "command", "first", "said"),
    [
        ("0.116.0", f"{TURN} hello", None, "No line of this log"),
        ("0.158.0", f"{TURN} hello", None, "No line of this log"),
        ("0.177.3", f"{TURN} hello", None, "No line of this log"),
        ("0.158.0", f"{TURN} --full-auto hello", "flag:exec --full-auto", "Removed: 0.146.1 is the last"),
        ("0.158.0", "codex --json", "flag:exec --json", "another command's flag"),
        ("0.177.3", f"{TURN} -c client_search_provider=1 hello", "config:client_search_provider", "Removed"),
        ("0.98.0", f"{TURN} --ignore-user-config hello", "flag:exec --ignore-user-config", "Too new for"),
        ("0.177.3", f"{TURN} -c approval_policy=untrusted hello", 'setting:approval_policy = "untrusted"', "Removed"),
        ("0.158.0", "codex -a on-failure", "flag:--ask-for-approval=on-failure", "Removed"),
        ("0.63.0", f"(echo {START}; echo {RENAME}; sleep 2) | codex app-server", "method:thread/name/set", "Too new"),
    ],
)
@pytest.mark.long
def test_what_real_releases_print(visit, cli, version, command, first, said):
    (run,) = cli.json("bisect", "--fake-model", "--version", version, "--", "sh", "-c", command)["results"]
    page = visit("search/index.html")
    assert next(iter(hits(page, run["output"])), None) == first, run["output"]
    expect(page.locator("main")).to_contain_text(said)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        (
            "Usage: git\nerror: unexpected argument '--full-auto' found\n\nUsage: codex exec",
            "flag:exec --full-auto",
        ),
        ("[ci] starting\nReading additional input from stdin...", "exec-ignores-idle-stdin"),
        ("0.150.0", "Codex 0.150.0"),
    ],
)
def test_logs_of_several_tools_and_versions_find_their_answer(visit, typed, first):
    assert hits(visit("search/index.html"), typed)[:1] == [first]


@pytest.mark.parametrize(("typed", "said"), [("codex apply is gone", "apply"), ("request size", "What Codex costs")])
def test_changes_and_pages_are_found_by_their_words(visit, typed, said):
    page = visit("search/index.html")
    hits(page, typed)
    expect(page.locator("#matches > li").first).to_contain_text(said)


def test_a_message_with_many_causes_does_not_jump_to_one_probe(visit):
    page = visit(f"search/index.html#{urlencode({'q': 'Error: stdin is not a terminal'})}")
    expect(page.locator("#next-steps")).to_be_visible()


def test_back_brings_the_results_of_a_long_log_again(visit):
    page = visit("method/index.html")
    page.evaluate("goSearch", "an ordinary line of a long log\n" * 1000 + "ERROR: user cancelled MCP tool call")
    expect(page.locator("#matches > li")).to_have_count(1)
    page.reload()
    found = [page.locator("#matches > li").get_attribute("data-hit")]
    page.locator("#matches a").first.click()
    expect(page.locator("#probe-id")).to_have_text(found[0])
    page.go_back()
    expect(page.locator("#matches > li")).to_have_count(len(found))


def test_a_description_that_starts_with_an_upgrade_finds_the_change(visit):
    page = visit("search/index.html")
    hits(page, "I upgraded yesterday. It worked fine last week, but now `codex exec` has another approval policy.")
    expect(page.locator("#matches > li").first).to_contain_text("now runs with on-request")


def test_a_key_that_no_release_has_is_said_to_be_unknown(visit):
    page = visit("search/index.html")
    hits(page, "Error: unknown configuration field `foo_bar` for -c/--config. Use a dedicated flag")
    expect(page.locator("#summary")).to_contain_text("No measured release is known to have the key foo_bar")
    hits(page, "Error: unknown configuration field `mcp_servers.github.cwd`")
    expect(page.locator("#summary")).not_to_contain_text("foo_bar")
    expect(page.locator("#matches > li").first).to_have_attribute("data-hit", "config:mcp_servers.NAME.cwd")
