"""Can I use, which answers as `check` does."""

import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from matrix.analysis.needs import Needs
from matrix.errors import UsageError
from tests.browser.conftest import AGENTS


@pytest.fixture(scope="module")
def without_alphas(data):
    return [part.without(data[0].overtaken) for part in data]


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


@pytest.mark.parametrize(
    ("typed", "needs", "strange"),
    [
        ('approval_policy="untrusted"', ["config:approval_policy=untrusted"], None),
        ("features.multi_agent", ["feature:multi_agent"], None),
        ("mcp_servers.github.cwd", ["config:mcp_servers.NAME.cwd"], None),
        ("thread/start.sandbox", ["field:thread/start sandbox"], None),
        ("codex -a never exec --json", ["flag:-a=never", "flag:exec --json", "command:exec"], None),
        ("codex exec --bogus -c model=x", ["flag:exec -c", "config:model", "command:exec"], "--bogus"),
    ],
)
def test_what_people_type_is_understood_or_named(visit, typed, needs, strange):
    page = visit(f"caniuse/index.html#{urlencode({'q': typed})}")
    assert page.locator("#items label code").all_text_contents()[: len(needs)] == needs
    expect(page.locator("#found strong")).to_have_text([re.compile(strange)] if strange else [])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("codex exec --json --full-auto", "does not take all of this.*flag:exec --full-auto.*What changed in 0.147.0"),
        ("codex exec --json", "takes all of this"),
        ("codex exec --json --bogus", "takes what was understood of this"),
    ],
)
def test_a_command_line_gets_one_answer(visit, typed, said):
    page = visit(f"caniuse/index.html#{urlencode({'q': typed})}")
    expect(page.locator("#whole")).to_have_text(re.compile(said))
