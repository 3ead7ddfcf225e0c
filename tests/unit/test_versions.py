import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrix.errors import UsageError
from matrix.versions import Version, select
from matrix.versions.ranges import npm_range

NAMES = "0.9.0 0.149.0 0.150.0 0.150.1 0.158.0 0.160.0-alpha.2 0.160.0-alpha.10 0.160.0 0.160.1 0.161.0-alpha.1.2"
KNOWN = [Version.parse(name) for name in NAMES.split()]
numbers = st.tuples(st.integers(0, 2), st.integers(0, 200), st.integers(0, 9))
versions = numbers.map(lambda core: Version.parse(".".join(map(str, core))))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((spelling, "0.158.0") for spelling in ["0.158.0", "0.158", "v0.158.0", "rust-v0.158.0", " 0.158.0\n"]),
        *((spelling, "0.158.0") for spelling in ["codex-cli 0.158.0", "@openai/codex@0.158.0", "0.158.0-linux-x64"]),
        ("0.150", "0.150.1"),
        ("latest", "0.160.1"),
        ("@openai/codex@latest", "0.160.1"),
        ("0.161.0-alpha.1.2", "0.161.0-alpha.1.2"),
        (">=0.150,<0.160", "0.150.0 0.150.1 0.158.0"),
        (">= 0.150.1 <=0.160", "0.150.1 0.158.0 0.160.0 0.160.1"),
        ("0.150..0.158", "0.150.0 0.150.1 0.158.0"),
        ("0.158..latest", "0.158.0 0.160.0 0.160.1"),
        ("..0.149", "0.9.0 0.149.0"),
        (">0.158", "0.160.0 0.160.1"),
        ("0.150.x", "0.150.0 0.150.1"),
        ("^0.150.0", "0.150.0 0.150.1"),
        ("0.9.0 || >=0.160.1", "0.9.0 0.160.1"),
        ("0.158.0, 0.9.0", "0.9.0 0.158.0"),
        ("0.160.0-alpha.2..0.160.0", "0.160.0-alpha.2 0.160.0-alpha.10 0.160.0"),
        ("alpha", "0.161.0-alpha.1.2"),
        (">=0.150,!=0.160.0,!=0.150", "0.158.0 0.160.1"),
        ("all", NAMES),
    ],
)
def test_what_people_type(typed, expected):
    assert [version.name for version in select([typed], reversed(KNOWN))] == expected.split()


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("0.155.0", "Nearest: 0.150.0, 0.150.1, 0.158.0, 0.160.0"),
        ("0.160..0.150", "older version first"),
        ("newest", "no release tagged"),
        ("0.158.0.1", "Cannot read"),
        ("../../etc", "Cannot read"),
        ("", "Cannot read"),
        pytest.param(" " * 100_000, "at most 50,000", id="spaces"),
    ],
)
def test_what_names_nothing_gets_a_hint(typed, hint):
    with pytest.raises(UsageError, match=hint):
        select([typed], KNOWN)


@given(st.text() | st.text("0123456789.<>=, |^~x*-vlatest"))
def test_any_text_selects_known_releases_or_is_a_usage_error(typed):
    try:
        chosen = select([typed], KNOWN)
    except UsageError:
        return
    assert chosen
    assert set(chosen) <= set(KNOWN)


@given(numbers, numbers, st.integers(0, 30))
def test_order_is_numeric_with_alphas_first(one, other, alpha):
    name, other_name = (".".join(map(str, core)) for core in (one, other))
    assert (Version.parse(name) < Version.parse(other_name)) == (one < other)
    assert Version.parse(f"{name}-alpha.{alpha}") < Version.parse(f"{name}-alpha.{alpha + 1}") < Version.parse(name)


@given(st.dictionaries(versions, st.booleans(), min_size=1).filter(lambda marks: any(marks.values())))
def test_a_printed_range_selects_what_it_was_made_from(marks):
    chosen = {version for version, marked in marks.items() if marked}
    assert set(select([npm_range(sorted(marks), chosen)], marks)) == chosen


def npm_matches(ranges, names):
    """The answers of the `semver` package inside npm itself."""
    npm = Path(shutil.which("npm")).resolve().parent
    script = """
        const semver = require(require.resolve("semver", {paths: [process.argv[1]]}));
        const [ranges, names] = JSON.parse(require("fs").readFileSync(0));
        console.log(JSON.stringify(ranges.map((range) => names.filter((name) => semver.satisfies(name, range)))));
    """
    return json.loads(subprocess.check_output(["node", "-e", script, npm], input=json.dumps([ranges, names]).encode()))


def test_npm_reads_a_range_as_we_mean_it():
    stable = [version for version in KNOWN if version.stable]
    chosen = [stable[0], *stable[2:4], *stable[5:]]
    assert npm_matches([npm_range(stable, chosen)], NAMES.split()) == [[version.name for version in chosen]]
