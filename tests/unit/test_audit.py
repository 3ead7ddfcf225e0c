"""The audit of stored history, in `verify`."""

from msgspec.structs import replace

from matrix.analysis.audit import audit
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tools.fake_results import matrix_of, record_items


def doubts(row, items, *, text="server.request('list', threadId=1)", change=lambda matrix: None, **about):
    matrix, surfaces = matrix_of({"probe": row}, text), Surfaces()
    for version, offered in zip(matrix.dates, items, strict=True):
        record_items(surfaces, version, offered)
    change(matrix)
    found = audit(matrix, surfaces, [replace(matrix.probes["probe"], **about)])
    return [(doubt.version, doubt.reason) for doubt in found]


def test_a_fix_that_is_only_its_input_appearing():
    items = [{}, {"field:list threadId": Facts(), "field:list other": Facts()}]
    assert doubts("fp", items) == [("0.2.0", "fixed in 0.2.0, where its input first appears: field:list threadId")]
    assert doubts("up", items) == []


def test_a_break_that_comes_with_a_new_default():
    items = [{"feature:new": Facts(default=False)}, {"feature:new": Facts(default=True)}]
    assert doubts("pf", items) == [("0.2.0", "broke in 0.2.0, where a default changed: feature:new is now on")]
    assert doubts("pf", items, explained={"0.2.0": "It follows the feature."}) == []
    assert doubts("pf", items, fingerprint="mended") == []


def test_a_range_with_two_causes():
    def change(matrix):
        for name, message in (("0.1.0", "sent 2 times"), ("0.2.0", "sent 3 times"), ("0.3.0", "it hangs")):
            cells = matrix.releases[Version.parse(name)].cells
            cells["probe"] = replace(cells["probe"], message=message)

    assert [version for version, _ in doubts("fff", [{}, {}, {}], change=change)] == ["0.3.0"]


def test_a_note_follows_its_boundary_when_a_gap_is_filled():
    items = [{"feature:new": Facts(default=on)} for on in (False, True, True, True)]
    assert doubts("pfff", items, explained={"0.4.0": "Written when 0.2.0 and 0.3.0 were not listed."}) == []
    assert [version for version, _ in doubts("pfpf", items, explained={"0.4.0": "Another boundary."})] == ["0.2.0"]
