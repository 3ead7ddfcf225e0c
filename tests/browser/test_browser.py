"""The site with the published results, in Chromium."""

import json
import random
import re
import subprocess
from html import unescape
from urllib.parse import unquote, urlencode

import pytest
from playwright.sync_api import expect

from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.diff import diff
from matrix.analysis.needs import Needs
from matrix.errors import UsageError
from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tests.conftest import ROOT, Cli
from tools.browser import chromium
from tools.fake_results import matrix_of, record_items

expect.set_options(timeout=30_000)  # other tests keep the cores busy

AXE = "4.14.1"
AGENTS = "resume-agents-md-edit-not-duplicated"
PAGES = [
    "index.html?mine=0.147.0&area=resume",
    f"probes/{AGENTS}/index.html",
    "probes/exec-accepts-full-auto/index.html",
    "versions/index.html",
    "versions/0.147.0/index.html",
    "versions/0.142.1/index.html",
    "compare/index.html?from=0.146.1&to=0.147.0",
    "caniuse/index.html?q=full-auto&uses=flag:exec+--full-auto",
    "caniuse/tool/index.html",
    "search/index.html?q=resume",
    "search/index.html#q=unexpected+argument+'--full-auto'+found",
    "method/index.html",
    "clients/index.html",
    "sizes/index.html",
    "install/index.html",
]


@pytest.fixture(scope="module")
def data(frozen):
    folder = ResultsFolder(frozen)
    return folder.matrix(), folder.surfaces()


@pytest.fixture(scope="module")
def without_alphas(data):
    return [part.without(data[0].overtaken) for part in data]


@pytest.fixture(scope="module")
def out(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("pages") / "sub path"
    publish(site_files(*data), folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, out):
    """Opens a page. Any console error, or any request beyond the site, fails the test."""
    problems, pages = [], []

    def open_page(path, root=None, **options):
        base = root or out.as_uri()
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(base) or problems.append(request.url))
        page.goto(f"{base}/{path}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("axe")
    subprocess.run(
        ["npm", "install", "--silent", "--prefer-offline", f"--prefix={prefix}", f"axe-core@{AXE}"], check=True
    )
    return (prefix / "node_modules/axe-core/axe.min.js").read_text()


def rows(page):
    return page.locator("#matrix th[scope=row] small").all_text_contents()


def columns(page):
    return page.locator("#matrix thead a").all_text_contents()


def test_every_internal_link_leads_somewhere(out):
    pages = {path: path.read_text() for path in out.rglob("*.html")}
    ids = {path: set(re.findall(r'\bid="([^"]*)"', text)) for path, text in pages.items()}
    links = {
        (path.parent if not link.startswith("#") else path, link)
        for path, text in pages.items()
        for link in re.findall(r'\b(?:href|src|action)="([^"]*)"', text)
        if not link.startswith("https://")
    }
    assert len(links) > 1000
    for base, link in links:
        name, _, fragment = link.partition("#")
        target = (base / unquote(unescape(name).partition("?")[0])).resolve() if name else base
        assert target.is_file(), (base, link)
        assert target.is_relative_to(out), (base, link)
        assert not fragment or fragment in ids[target], (base, link)


@pytest.mark.parametrize(
    ("scheme", "width", "paths"), [("light", 1400, PAGES[::2]), ("dark", 390, PAGES[:1] + PAGES[1::2])]
)
def test_pages_are_accessible_and_fit_the_screen(visit, axe, scheme, width, paths):
    for path in paths:
        page = visit(path, color_scheme=scheme, viewport={"width": width, "height": 900})
        page.evaluate(axe)
        # axe would preload the stylesheet with a request that file:// refuses.
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        assert [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in violations] == [], (
            path
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        page.close()


def test_the_matrix_reads_the_same_without_javascript(visit, data):
    plain, scripted = visit("index.html", java_script_enabled=False), visit("index.html")
    assert sorted(rows(plain)) == sorted(data[0].probes)
    assert (rows(plain), columns(plain)) == (rows(scripted), columns(scripted))
    cells = [
        [" ".join(text.split()) for text in page.locator("#matrix td").all_text_contents()]
        for page in (plain, scripted)
    ]
    assert cells[0] == cells[1]
    expect(plain.locator("#filters")).to_be_hidden()


def test_filters_narrow_and_refold_and_live_in_the_url(visit):
    page = visit("index.html")
    page.select_option("[name=area]", "exec")
    page.select_option("[name=kind]", "change")
    assert rows(page) == ["exec-ignores-idle-stdin", "exec-accepts-full-auto"]
    page.fill("#filters [name=q]", "full-auto")
    page.select_option("[name=from]", "0.145.0")
    page.select_option("[name=to]", "0.148.0")
    page.select_option("[name=status]", "changed")
    page.reload()
    assert (rows(page), columns(page)) == (["exec-accepts-full-auto"], ["0.148.0", "0.146.1"])
    page.locator("button.fold").first.press("Enter")
    assert columns(page) == ["0.148.0", "0.147.0", "0.146.1"]
    expect(page.locator(":focus")).to_have_text("0.148.0")
    page.select_option("[name=status]", "flaky")
    expect(page.locator("#shown")).to_contain_text("No probe matches these filters.")
    page.click("[type=reset]")
    expect(page).to_have_url(re.compile(r"index\.html$"))


def test_my_version_lists_its_bugs_marks_its_column_and_gives_the_upgrade(visit, data):
    matrix, page = data[0], visit("index.html")
    page.fill("#my-version", "codex-cli 0.142.3")
    page.press("#my-version", "Enter")
    bugs = [
        probe
        for probe in matrix.probes.values()
        if probe.kind in ("bug", "contract") and matrix.state(Version.parse("0.142.3"), probe.id) == "fail"
    ]
    assert page.locator(".card.mine").last.locator("li").count() == len(bugs) > 0
    expect(page.locator("#my-answer .copy code")).to_have_text(f"npm install -g @openai/codex@{matrix.newest}")
    band = "getComputedStyle(byId('matrix'), '::after').left"
    assert page.evaluate(f"parseFloat({band}) - document.querySelector('th.mine').offsetLeft") == pytest.approx(
        0, abs=1
    )
    expect(page.locator("th.mine a")).to_have_text("0.142.3")
    tally = page.locator("#my-answer .level").all_text_contents()
    assert visit("compare/index.html?from=0.142.3").locator("#summary .level").all_text_contents() == tally
    page.click("[type=reset]")
    expect(page).to_have_url(re.compile(r"index\.html$"))


@pytest.mark.parametrize("path", ["index.html?mine=0.119.0", "compare/index.html?from=0.119.0&to=0.177.3"])
def test_an_unmeasured_version_gets_its_neighbours(visit, path):
    page = visit(path)
    expect(page.locator("main")).to_contain_text(
        "0.119.0 has not been measured. The nearest measured: 0.118.0 and 0.120.0"
    )
    assert page.url.endswith(path)


def test_a_past_alpha_is_offered_nowhere_and_answered_when_asked_for(visit, data):
    alpha = "0.148.0-alpha.8"
    assert alpha not in visit("compare/index.html").locator("option").all_text_contents()
    page = visit(f"compare/index.html?from=0.147.0&to={alpha}")
    changes = graded_changes(*data, diff(*data, Version.parse("0.147.0"), Version.parse(alpha)))
    risky = sum(change.level == "risky" for change in changes)
    expect(page.locator("#summary")).to_contain_text(re.compile(f" {risky} risky.*from 0.147.0 to {alpha}"))
    page = visit(f"index.html?mine={alpha}")
    page.click("#my-answer a")
    expect(page.locator("h1")).to_have_text(f"Codex {alpha}")
    expect(page.locator("#upgrading")).to_be_visible()


def test_the_matrix_keeps_its_place_and_is_quick_to_reach(visit):
    page = visit("index.html?from=0.36")
    expect(page.locator("[name=from]")).to_have_value("0.36.0")
    page.locator("button.fold").first.click()
    shown = columns(page)
    page.locator("#matrix th[scope=row] a").nth(40).click()
    page.go_back()
    assert columns(page) == shown
    assert page.evaluate("scroller.scrollTop") > 0
    page.focus(".scroller")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    first, header = page.locator(":focus").bounding_box(), page.locator("#matrix thead").bounding_box()
    expect(page.locator(":focus small")).to_have_text(rows(page)[0])
    assert first["y"] >= header["y"] + header["height"]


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
    expect(page.locator("#probe-id")).to_have_text("mcp-exec-calls-unannotated-tool")


def test_a_downgrade_is_not_given_the_grades_of_the_upgrade(visit):
    page = visit("compare/index.html?from=0.177.3&to=0.172.0")
    expect(page.locator("#summary")).to_contain_text("codex-matrix diff 0.177.3 0.172.0")
    expect(page.locator("main")).not_to_contain_text("are gone")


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


@pytest.mark.parametrize(("old", "new"), [("0.146.1", "0.147.0"), ("0.172.0", "0.177.3"), ("0.123.0", "0.124.0")])
def test_comparing_neighbours_gives_the_changes_of_diff(visit, data, old, new):
    page = visit(f"compare/index.html?from={old}&to={new}")
    page.locator(".audiences details").evaluate_all("folds => folds.forEach((fold) => (fold.open = true))")
    compared = diff(*data, Version.parse(old), Version.parse(new))
    changes = [change for change in graded_changes(*data, compared) if not change.name.startswith("probe:client-")]
    grave = sorted(change.summary.replace("`", "") for change in changes if change.level != "info")
    expect(page.locator(".audiences .summary")).to_have_count(len(grave))
    assert sorted(text.replace("`", "") for text in page.locator(".audiences .summary").all_text_contents()) == grave


def test_probes_compare_as_in_diff_between_any_two_releases(visit, data):
    page, dice = visit("compare/alphas/index.html"), random.Random(1)
    sections = """([a, b]) => Object.entries(probeSections(findRelease(a), findRelease(b)))
        .map(([name, probes]) => [name, probes.map(({id}) => id)])"""
    for _ in range(30):
        old, new = dice.sample(list(data[0].releases), 2)
        expected = vars(diff(data[0], None, old, new))
        for name, ids in page.evaluate(sections, [old.name, new.name]):
            assert ids == [entry.name for entry in expected[name]]


def test_a_change_that_was_undone_is_not_listed(visit, tmp_path):
    matrix, surfaces = matrix_of({"p": "ppp"}), Surfaces()
    for version, facts in zip(matrix.dates, (Facts(), ABSENT, Facts()), strict=True):
        record_items(surfaces, version, {"command:apply": facts})
    publish(site_files(matrix, surfaces), tmp_path / "out")
    for target, count in (("0.2.0", 1), ("0.3.0", 0)):
        page = visit(f"compare/index.html?from=0.1.0&to={target}", root=(tmp_path / "out").as_uri())
        expect(page.locator(".audiences li")).to_have_count(count)


@pytest.mark.long
def test_the_site_takes_every_need_that_check_does_and_gives_its_answers(visit, without_alphas):
    data = without_alphas
    surfaces, dice, page = data[1], random.Random(1), visit("caniuse/index.html")
    names = dice.sample(sorted(surfaces.items), 150) + dice.sample(sorted(surfaces.recorded), 50)
    valued = [
        (item, span.facts.values) for item, spans in surfaces.items.items() for span in spans if span.facts.values
    ]
    names += [f"{item}={values[0]}" for item, values in dice.sample(valued, 100) if not item.startswith("setting:")]
    names += ["FLAG: codex exec  --json", "flag:exec --sandbox=workspace-write", "flag:--yolo", "command:mcp *"]
    names += ['setting:approval_policy="untrusted"', "method:thread/[rs]?*e", "flag:exec --jsn", "flag:exec -s=no"]
    names += ["header:openai-beta=responses=experimental", "event:turn.completed @nowhere", "event:turn.*"]
    names += ["config:model_reasoning_effort=xhigh"]
    answers = "(typed) => resolveNeed(typed).map((need) => [need, RELEASES.map((one) => supportOf(need, one).why)])"
    for typed in names:
        try:
            needs = Needs.resolve(*data, [typed], [])
        except UsageError:
            needs = Needs(*data, [])
        expected = {need: [needs.judge(need, version).why for version in data[0].dates] for need in needs.names}
        assert dict(page.evaluate(answers, typed)) == expected, typed


@pytest.mark.parametrize(
    ("uses", "probes"),
    [
        (["flag:exec --full-auto", "method:thread/resume"], []),
        (["feature:shell_snapshot"], [AGENTS, "resume-agents-md-edit-applied"]),
        (["command:exec", "flag:exec --full-auto"], ["app-server-resume-keeps-sandbox"]),
        (["flag:exec --sandbox=workspace-write", "rollout:event_msg/user_message"], ["containment-*"]),
    ],
)
@pytest.mark.long
def test_ticking_needs_gives_the_answers_of_check(visit, without_alphas, uses, probes):
    needs = Needs.resolve(*without_alphas, uses, probes)
    page = visit("caniuse/index.html", viewport={"width": 390, "height": 800})
    for need in [*uses, *(f"probe:{pattern}" for pattern in probes)]:
        page.fill("#lookup [name=q]", need)
        page.locator(f'#items input[value="{need}"]').press("Space")
        expect(page.locator("#my-needs")).to_be_in_viewport()
    page.reload()
    if passing := needs.passing():
        expect(page.locator("#range code")).to_have_text(needs.range(passing))
        expect(page.locator("#newest")).to_have_text(passing[-1].name)
        reasons = [f"{reason.need}: {reason.why}" for one in needs.excluded() for reason in one.reasons]
        assert page.locator("#excluded span").all_text_contents() == reasons
    else:
        assert page.locator("#conflict code").all_text_contents() == list(needs.conflict())


def test_an_items_link_leads_to_its_strip(visit):
    page = visit("caniuse/index.html?q=codex+exec+--full-auto")
    page.locator("#items a").first.click()
    page.wait_for_url("**/flag/**")  # polling a long page while it loads can starve it
    expect(page.locator(":target code")).to_have_text("flag:exec --full-auto")


def test_serving_under_a_sub_path(visit, tmp_path):
    with Cli(tmp_path).start("site", "--serve", "--port=0", "--results", tmp_path, "--out=out") as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
            publish(site_files(matrix_of({"p": "pf"}), Surfaces()), tmp_path / "out/sub")
            page = visit("", root=f"{url}/sub")
            page.click("#matrix th[scope=row] a")
            expect(page).to_have_url(f"{url}/sub/probes/p/index.html")
            page.close()
        finally:
            server.terminate()


def test_markup_stays_text_in_the_browser(visit, tmp_path):
    markup = '"></script><marquee onstart=alert(1)>'
    matrix, surfaces = matrix_of({"p": "pf"}, markup, symptoms=[markup]), Surfaces()
    items = {f"tool:{markup}": Facts(values=(markup,))}
    for version, offered in zip(matrix.dates, ({}, items), strict=True):
        record_items(surfaces, version, offered)
    publish(site_files(matrix, surfaces), tmp_path / "out")
    query = urlencode(dict.fromkeys(("q", "uses", "from", "mine"), markup))
    for folder in (".", "probes/p", "versions/0.2.0", "compare", "caniuse", "caniuse/tool", "search", "versions"):
        page = visit(f"{folder}/index.html?{query}", root=(tmp_path / "out").as_uri())
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("marquee").count() == 0
