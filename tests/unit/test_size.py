"""What keeps a full registry affordable: reading only what is asked for, and leaving past alphas out."""

import gzip
import json

from hypothesis import given
from hypothesis import strategies as st

from matrix.report.site import view
from matrix.report.site.files import site_files
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tools.fake_results import matrix_of, record_items

ROWS = {"one": "ppffpp", "two": "upPffe", "three": "ppp-pp"}
WITH_ALPHAS = ["0.1.0", "0.2.0-alpha.1", "0.2.0", "0.3.0-alpha.1", "0.3.0", "0.4.0-alpha.1"]
PAST, COMING = "0.2.0-alpha.1", "0.4.0-alpha.1"


@given(st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.booleans()), max_size=8))
def test_leaving_releases_out_is_like_never_having_read_them(history):
    everything, some, left_out = Surfaces(), Surfaces(), set()
    for minor, (stage, is_kept) in enumerate(history):
        version, items = Version.parse(f"0.{minor}.0"), {"feature:x": Facts(stage=stage)} if stage else {}
        record_items(everything, version, items)
        if is_kept:
            record_items(some, version, items)
        else:
            left_out.add(version)
    assert everything.without(left_out) == some


def test_past_alphas_keep_their_addresses_and_are_on_no_other_page():
    files = dict(site_files(matrix_of(ROWS, names=WITH_ALPHAS), Surfaces()))
    assert {f"versions/{PAST}/index.html", f"api/v1/versions/{PAST}.json"} <= files.keys()
    naming = {name for name, content in files.items() if PAST.encode() in content and "alpha" not in name}
    outside_the_api = {name for name in naming if not name.startswith("api/")}
    assert outside_the_api == {
        "data/matrix.js",
        "data/surface.js",
        "sitemap.xml",
    }
    assert files["data/matrix.js"].count(PAST.encode()) == 1
    assert COMING.encode() in files["index.html"]


def test_only_the_newest_releases_repeat_their_evidence(monkeypatch):
    monkeypatch.setattr(view, "MOST_DETAILED_CELLS", 3 * len(ROWS))
    files = dict(site_files(matrix_of(ROWS, names=WITH_ALPHAS), Surfaces()))
    for name in WITH_ALPHAS:
        (row, *_) = json.loads(files[f"api/v1/versions/{name}.json"])["results"]
        is_detailed = name in ("0.2.0", "0.3.0", COMING)
        assert bool(row["evidence"]) == is_detailed
        assert json.loads(gzip.decompress(files[f"api/v2/results/{name}.json.gz"]))["cells"]["one"]["evidence"]
        page = files[f"versions/{name}/index.html"].decode()
        assert all(f'id="{probe}"' in page for probe in ROWS)
        assert (f"show --version {name} --json" in page) != is_detailed
