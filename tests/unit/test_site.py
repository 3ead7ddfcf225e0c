"""The rendered files. `tests/browser/` covers how they behave."""

import gzip
import json
import re
import threading
import xml.etree.ElementTree as ET

import pytest
from msgspec.structs import replace

from matrix.report.site.evidence import marked_sides
from matrix.report.site.files import site_files
from matrix.report.site.output import publish
from matrix.results.items import ABSENT, Facts, Reading
from matrix.results.matrix import Matrix
from matrix.results.model import Cell, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tests.helpers import contents
from tools.fake_results import matrix_of, record_items

ATOM = "{http://www.w3.org/2005/Atom}"


def rendered(matrix, surfaces=None):
    files = site_files(matrix, surfaces or Surfaces())
    return {name: (gzip.decompress(data) if name.endswith(".gz") else data).decode() for name, data in files}


def test_no_results_give_a_helpful_page():
    assert "codex-matrix sweep" in rendered(Matrix())["index.html"]


def test_every_state_reads_differently():
    page = rendered(matrix_of({"p": "pfuke-Fp"}))["probes/p/index.html"]
    for css in ("pass", "fail", "unsupported", "flaky", "error", "not-run", "fail stale"):
        assert f'class="pill {css}"' in page


def test_the_method_page_counts_the_cells_of_each_state():
    page = rendered(matrix_of({"one": "ppfu", "two": "pFp-"}))["method/index.html"]
    counts = re.findall(r'class="pill ([\w-]+)".*?</th><td>(\d+)</td>', page)
    assert counts == [("pass", "4"), ("fail", "2"), ("unsupported", "1"), ("not-run", "1")]
    assert "2 probes on 4 releases" in page


def test_a_deliberate_change_is_not_called_a_bug():
    files = rendered(matrix_of({"p": "pf"}, kind="change"))
    assert "Changed in 0.2.0" in files["probes/p/index.html"]
    assert "pill fail" not in files["probes/p/index.html"] + files["versions/0.2.0/index.html"]
    assert json.loads(files["api/v1/probes/p.json"])["statuses"]["0.2.0"] == "fail"


def test_a_probes_page_has_what_it_takes_to_pin():
    page = rendered(matrix_of({"p": "pffpf"}, workaround="An untested idea."))["probes/p/index.html"]
    assert "&gt;=0.2.0 &lt;=0.3.0 || 0.5.0" in page
    assert "npm install -g @openai/codex@0.4.0" in page
    assert "compare/rust-v0.4.0...rust-v0.5.0" in page
    assert page.count("</circle>") == 5
    assert "An untested idea." not in page


def test_an_unmeasured_release_beside_a_failing_one_is_not_cleared():
    page = rendered(matrix_of({"p": "p-p-f-fep"}))["probes/p/index.html"]
    assert "<code>&gt;=0.4.0 &lt;=0.8.0</code>" in page


def test_a_pin_names_what_it_costs_and_a_fixed_bug_leads_to_the_newest_release():
    files = rendered(matrix_of({"open": "ppf", "bad": "ppf", "fixed": "fpp", "lost": "ffp"}))
    related = files["probes/open/index.html"].partition('id="related"')[2].partition("</ul>")[0]
    assert re.findall(r"probes/(\w+)/", related) == ["lost"]
    assert "Fixed in 0.2.0" in files["probes/fixed/index.html"]
    assert re.findall(r"@openai/codex@([\d.]+)", files["probes/fixed/index.html"]) == ["0.3.0"]


def test_evidence_marks_only_what_differs():
    before = Cell(status=Status.PASS, evidence=["$ codex exec", "exit 0, 1 request"], basis="b")
    after = Cell(status=Status.FAIL, evidence=["$ codex exec", "exit 2, 1 request"], message="refused", basis="b")
    marked = [[text for line in side for text, differs in line if differs] for side in marked_sides(before, after)]
    assert marked == [["0"], ["2", "refused"]]


def test_the_home_page_names_a_change_that_no_probe_saw_and_what_is_coming():
    matrix, surfaces = matrix_of({"p": "ppp"}), Surfaces()
    *stable, last = matrix.releases.values()
    matrix = Matrix.of(matrix.catalogue_file(), None, [*stable, replace(last, version="0.3.0-alpha.1")])
    for version, commands in zip(matrix.dates, (["apply", "cloud"], ["cloud"], []), strict=True):
        items = {f"command:{name}": Facts() if name in commands else ABSENT for name in ("apply", "cloud")}
        record_items(surfaces, version, items)
    files = rendered(matrix, surfaces)
    notes, _, coming = files["index.html"].partition('id="coming"')
    assert "no longer has <code>codex apply</code>" in notes
    assert "no longer has <code>codex cloud</code>" in coming
    assert "codex cloud" not in notes
    assert ["codex apply" in files[f"feeds/{name}.xml"] for name in ("releases", "scripts", "config")] == [
        True,
        True,
        False,
    ]


def test_nothing_found_says_what_was_looked_at():
    page = rendered(matrix_of({"p": "pp", "q": "pe"}))["index.html"]
    assert "Compared with 0.1.0 on 1 probe, and no recorded scenario." in page


def test_every_page_leads_to_the_source_and_the_command():
    files = dict(site_files(matrix_of({"p": "pf"}), Surfaces(), source_url="https://example.org/a/b"))
    pages = [content.decode() for name, content in files.items() if name.endswith(".html")]
    assert all('href="https://example.org/a/b"' in page and "install/index.html" in page for page in pages)
    assert b"pipx install git+https://example.org/a/b" in files["install/index.html"]


def test_a_feed_id_survives_a_filled_gap_and_differs_between_forks():
    def ids(matrix, base_url=""):
        feed = ET.fromstring(dict(site_files(matrix, Surfaces(), base_url))["feed.xml"])
        return [entry.findtext(f"{ATOM}id") for entry in feed.iter(f"{ATOM}entry")]

    filled = matrix_of({"p": "pff"})
    gap = filled.releases[Version.parse("0.2.0")]
    gap.cells["p"] = replace(gap.cells["p"], measured="2026-02-01")
    assert ids(filled) == ids(matrix_of({"p": "p-f"})) != []
    assert ids(filled, "https://a.example") != ids(filled, "https://b.example")


def test_feed_entries_keep_their_ids_as_results_grow():
    def ids(row):
        feed = ET.fromstring(rendered(matrix_of({"p": row}))["probes/p/feed.xml"])
        return [entry.findtext(f"{ATOM}id") for entry in feed.iter(f"{ATOM}entry")]

    assert len(ids("--pf")) == 1
    assert set(ids("--pf")) < set(ids("pfpfp"))
    assert ids("uf") == []


def test_markup_stays_text_in_xml_and_json():
    markup = "</script></summary><b>&amp;]]>\x01"
    files = rendered(matrix_of({"p": "pf"}, markup))
    for name, content in files.items():
        if name.endswith((".xml", ".svg")):
            assert not [node for node in ET.fromstring(content).iter() if node.tag.endswith("}b")]
        elif not name.endswith((".json", ".json.gz")):
            assert "<b>" not in content, name
    assert markup[:-1] in ET.fromstring(files["feed.xml"]).findtext(f".//{ATOM}summary")
    assert json.loads(files["api/v1/versions/0.2.0.json"])["results"][0]["message"] == markup


@pytest.mark.parametrize("through_link", [False, True])
def test_a_reader_never_finds_the_site_missing_or_stale(tmp_path, through_link):
    out = tmp_path / "out"
    if through_link:
        out.symlink_to(tmp_path / "real")
    publish([("index.html", b"first"), ("stale.html", b"")], out)
    misses, done = [], threading.Event()

    def watch():
        while not done.is_set():
            misses.extend([] if out.is_dir() else [1])

    watcher = threading.Thread(target=watch)
    watcher.start()
    for number in range(100):
        publish([("index.html", b"%d" % number)], out)
    done.set()
    watcher.join()
    assert not misses
    assert contents(out).keys() == {"index.html", ".codex-matrix-site"}
    assert out.is_symlink() == through_link
    assert not list(tmp_path.glob(".*"))


def test_a_change_has_a_page_with_its_own_title_and_both_sides():
    matrix, surfaces = matrix_of({"p": "pp"}), Surfaces()
    for version, facts in zip(matrix.dates, (Facts(), ABSENT), strict=True):
        record_items(surfaces, version, {"command:apply": facts})
    path = "versions/0.2.0/command-apply/"
    files = dict(site_files(matrix, surfaces, "https://example.org/m"))
    page = files[f"{path}index.html"].decode()
    assert re.search(r'og:title" content="[^"]*no longer has codex apply', page)
    assert f'og:url" content="https://example.org/m/{path}"' in page
    assert re.findall(r'scope="col">([\d.]+)<', page) == ["0.1.0", "0.2.0"]
    assert f"{path}index.html".encode() in files["versions/0.2.0/index.html"]


def test_permissions_have_a_page_for_each_run_of_equal_releases_and_a_history():
    matrix, surfaces = matrix_of({"p": "ppp"}), Surfaces()
    for version, outcome in zip(matrix.dates, ("ran", "ran", "refused"), strict=True):
        items = {"permission:exec, read-only: rm -rf build @permissions": Facts(values=(outcome,))}
        surfaces.record(version, {"permissions": Reading(kinds=("@permissions",), basis="b")}, items)
    pages = {name: text for name, text in rendered(matrix, surfaces).items() if name.startswith("permissions/")}
    cells = {name.split("/")[1]: re.findall(r"<td><span[^>]*>(\w+)", text) for name, text in pages.items()}
    assert cells == {"index.html": ["refused"], "0.3.0": ["refused"], "0.1.0": ["ran"]}
    assert "ran</span> 0.1.0 to 0.2.0" in pages["permissions/index.html"].partition('id="history"')[2]
