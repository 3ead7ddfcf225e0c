"""JUnit reports: as node, jest, vitest and pytest really write them, and as a gate reads them."""

import json
import subprocess
import sys

import pytest

from matrix.harness.junit import parse_report
from tests.helpers import publish_history

JAVASCRIPT = """
    const said = () => require("node:child_process").execSync("codex").toString().trim();
    const check = (holds) => { if (!holds) throw new Error("Codex said \\x1b[31mno\\x1b[0m"); };
    describe("outer", () => {
      describe("inner", () => { it("colours", () => check(said() === "good")); });
      it("twice", () => check(said() === "good"));
      it("twice", () => {});
      it.skip("never", () => {});
    });
"""
NODE = (
    'const { describe, it } = require("node:test");' + JAVASCRIPT + 'it("later", { todo: true }, () => check(false));'
)
PYTHON = """
    import subprocess
    import pytest

    @pytest.fixture
    def is_good():
        yield (found := b"good" in subprocess.check_output("codex"))
        assert found, "in teardown"

    def test_both(is_good):
        assert is_good, "Codex said \\x1b[31mno\\x1b[0m"
"""
BREAKS, SKIPPED = ["pass", "fail"], ["skipped", "skipped"]


def outcomes(cli, *command, status=0, options=()):
    arguments = ["--project=app", "--version=all", "--repeat=1", "--junit=junit.xml", *options, "--", *command]
    found = cli.json("bisect", *arguments, status=status)
    return {test["name"]: list(test["outcomes"].values()) for test in found["tests"]}


@pytest.fixture
def two_releases(request):
    """Made after any install, which needs this machine's own registry."""
    return lambda: publish_history(request.getfixturevalue("registry"), "good bad")


def test_nodes_own_reporter(cli, two_releases):
    cli.write("app/a.test.js", NODE)
    two_releases()
    assert outcomes(cli, "node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml") == {
        "outer::inner::colours": BREAKS,
        "outer::twice": BREAKS,
        "outer::never": SKIPPED,
        "later": SKIPPED,
    }


@pytest.mark.long
@pytest.mark.parametrize(
    ("packages", "command", "names"),
    [
        (["jest@29.7.0", "jest-junit@16.0.0"], ["jest", "--reporters=jest-junit"], "outer {}"),
        (
            ["vitest@2.1.9"],
            ["vitest", "run", "--globals", "--reporter=junit", "--outputFile=junit.xml"],
            "a.test.js::outer > {}",
        ),
    ],
    ids=["jest", "vitest"],
)
@pytest.mark.long
def test_javascript_runners(cli, two_releases, packages, command, names):
    cli.write("app/package.json", json.dumps({"name": "app"}))
    cli.write("app/a.test.js", JAVASCRIPT)
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", *packages], cwd=cli.folder / "app", check=True)
    two_releases()
    nested = "inner > colours" if "vitest" in command else "inner colours"
    expected = {nested: BREAKS, "twice": BREAKS, "never": SKIPPED}
    assert outcomes(cli, "npx", *command) == {names.format(name): both for name, both in expected.items()}


@pytest.mark.long
def test_pytest_with_a_failure_and_an_error_in_its_teardown(cli, two_releases):
    cli.write("app/test_it.py", PYTHON)
    python = cli.folder / "app/.venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", python.parent.parent], check=True)
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", "pytest"], check=True)
    two_releases()
    assert outcomes(cli, ".venv/bin/python", "-m", "pytest", "--junitxml=junit.xml") == {"test_it::test_both": BREAKS}


@pytest.mark.parametrize(
    ("on_good", "on_bad", "status"),
    [
        ("<testcase name='a'/>", "<testcase name='a'><skipped/></testcase>", 1),
        ("<testcase name='a'/>", "<testcase name='a'/><error message='it did not load'/>", 1),
        ("<testcase name='a'><skipped/></testcase>", "<testcase name='a'/>", 0),
    ],
    ids=["skipped", "error", "too-old"],
)
def test_a_strict_run_fails_on_a_test_that_stopped_running(cli, two_releases, on_good, on_bad, status):
    for name, cases in (("good", on_good), ("bad", on_bad)):
        cli.write(f"app/{name}", f"<testsuite name='s'>{cases}</testsuite>")
    two_releases()
    assert outcomes(cli, "sh", "-c", 'cp "$(codex)" junit.xml', options=["--strict"], status=status)


def test_an_old_report_that_cannot_be_removed_gives_no_outcome(cli, two_releases):
    cli.write("app/README", "")
    cli.write("reports/junit.xml", "<testsuite><testcase name='stale'/></testsuite>").chmod(0o644)
    two_releases()
    options = [
        "--project=app",
        "--include=reports",
        "--junit=../reports/junit.xml",
        "--version=all",
        "--all",
        "--strict",
    ]
    found = cli.json("bisect", *options, "--", "codex", status=3)
    assert (found["tests"], [trial["outcome"] for trial in found["results"]]) == ([], [None, None])
    assert "cannot be removed" in found["results"][0]["message"]


def test_the_order_of_a_report_changes_nothing():
    cases = ["<testcase name='a'/>", "<testcase name='a'><failure message='no'/></testcase>"]
    one, other = (
        parse_report(f"<testsuite>{''.join(order)}</testsuite>".encode(), "r") for order in (cases, cases[::-1])
    )
    assert one == other
    assert [(name, test.outcome) for name, test in one.tests.items()] == [("a", "fail")]


def test_equal_names_in_different_suites_stay_apart():
    suites = "".join(f"<testsuite name='{name}'><testcase classname='c' name='a'/></testsuite>" for name in "xy")
    assert list(parse_report(f"<testsuites>{suites}</testsuites>".encode(), "r").tests) == ["x::c::a", "y::c::a"]


def test_gos_cause_is_taken_from_the_body():
    failure = (
        "<failure message='Failed'>=== RUN   TestA\n    a_test.go:9: no such flag\n--- FAIL: TestA (0.00s)</failure>"
    )
    report = parse_report(f"<testsuite><testcase name='TestA'>{failure}</testcase></testsuite>".encode(), "r")
    assert report.tests["TestA"].message == "a_test.go:9: no such flag"
