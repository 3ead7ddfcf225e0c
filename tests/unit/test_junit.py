"""JUnit reports: as node, jest, vitest and pytest really write them, and as a gate reads them."""

from matrix.harness.junit import parse_report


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
