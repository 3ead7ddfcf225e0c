from importlib.metadata import PathDistribution

import pytest

from tools.licences import dependencies, objection


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("License-Expression: GPL-3.0-or-later", True),
        ("License: AGPLv3", True),
        ("Classifier: License :: OSI Approved :: GNU General Public License v3 (GPLv3)", True),
        ("Summary: It states none", True),
        ("Classifier: License :: OSI Approved :: GNU Lesser General Public License v3 (LGPLv3)", False),
        ("License-Expression: MIT", False),
    ],
)
def test_the_gpl_and_an_unstated_licence_are_refused(tmp_path, line, refused):
    (tmp_path / "METADATA").write_text(f"Name: thing\n{line}\n")
    assert bool(objection(PathDistribution(tmp_path))) == refused


def test_indirect_dependencies_count_and_test_tools_do_not():
    names = {package.name for package in dependencies("codex-matrix")}
    assert "wcwidth" in names
    assert "playwright" not in names
