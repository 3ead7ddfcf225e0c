import random

from matrix.errors import UsageError
from matrix.versions import Version, select
from tests.unit.test_versions import npm_matches


def test_ranges_get_the_answers_of_nodes_own_semver():
    dice = random.Random(1)
    cores = [f"{major}.{minor}.{patch}" for major in (0, 1) for minor in (0, 144, 160) for patch in (0, 1, 2)]
    names = [core + tag for core in cores for tag in ("-alpha.2", "-alpha.10", "")]

    def operand():
        major, minor, patch = dice.choice(cores).split(".")
        rest = ["", ".x", f".{minor}", f".{minor}.X", f".{minor}.*", f".{minor}.{patch}-0"]
        return major + dice.choice([*rest, *(f".{minor}.{patch}{tag}" for tag in ("", "", "-alpha.2", "-alpha.5"))])

    def comparator():
        return dice.choice([">", ">=", "<", "<=", "^", "~", "~>"]) + dice.choice(["", " "]) + operand()

    def alternative():
        return dice.choice([comparator(), f"{comparator()} {comparator()}", f"{operand()} - {operand()}"])

    ranges = [alternative() for _ in range(1500)]
    ranges += [f"{alternative()} || {dice.choice([alternative(), operand()])}" for _ in range(500)]
    ranges += ["*", "x", "<0.160.0-0", "0.144.X", "~>0.144.1", "0.144.1 ||", "|| 0.144.1", "0.155.0 || 0.160.1"]

    def ours(text):
        try:
            return [version.name for version in select([text], map(Version.parse, names))]
        except UsageError as error:
            return [] if "No release" in str(error) else str(error)

    expected = dict(zip(ranges, npm_matches(ranges, names), strict=True))
    differences = {(text, name) for text, answer in expected.items() for name in set(ours(text)) ^ set(answer)}
    # The one known difference: the prereleases of a version that is both named as one and a shortened range's bound.
    assert [(text, name) for text, name in differences if "-" not in name or name.split("-")[0] + "-" not in text] == []
    assert len({text for text, _ in differences}) < len(ranges) / 200
    assert sum(map(bool, expected.values())) > 1000
