"""One judge of needs, for `check`, `diff --needs` and the site, on real results."""

import pytest

from matrix.analysis.judge import Judgement, judge
from matrix.results.folder import ResultsFolder
from matrix.versions import Version


@pytest.mark.parametrize("key", ["model_provider", "tui", "tools", "hooks", "default_permissions"])
def test_a_key_is_not_unmet_for_a_value_of_ours_that_was_refused(frozen, key):
    results = ResultsFolder(frozen)
    assert (
        judge(results.matrix(), results.surfaces(), f"config:{key}", Version.parse("0.177.3")).answer is Judgement.MET
    )
