import json
import os

import pytest

from matrix.results.folder import ResultsFolder
from matrix.results.items import ABSENT, Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tools.fake_results import matrix_of, record_items, store

NEEDS = 'uses = ["flag:exec --auto"]\nprobes = ["resume-*"]\n'


@pytest.fixture
def check(cli):
    matrix = matrix_of({"resume-a": "ppfpppPp", "resume-b": "uppppepp", "late": "uuuuuuup"})
    folder = ResultsFolder(store(matrix, cli.folder / "results"))
    surfaces = Surfaces()
    for version in matrix.dates:
        minor = version.core[1]
        auto = ABSENT if minor == 8 else Facts(hidden=minor > 4)
        items = {
            "command:exec": Facts(),
            "flag:exec --auto": auto,
            "flag:--mode": Facts(values=("a", "b")[: 1 + (minor > 2)]),
        }
        record_items(surfaces, version, items)
    folder.write_surfaces(surfaces)
    cli.write("codex-needs.toml", NEEDS)
    return lambda *arguments, status=0: cli.json("check", "--results=results", *arguments, status=status)


def test_the_range_has_its_holes_and_each_a_reason(check):
    answer = check()
    assert answer["passing"] == ["0.2.0", "0.4.0", "0.5.0"]
    assert (answer["range"], answer["newest"]) == ("0.2.0 || >=0.4.0 <=0.5.0", "0.5.0")
    assert {one["first"]: one["reasons"][0]["why"] for one in answer["excluded"]} == {
        "0.1.0": "unsupported: it went wrong",
        "0.3.0": "fail: it went wrong",
        "0.6.0": "error",
        "0.7.0": "its result (pass) is stale",
        "0.8.0": "not in this release",
    }


@pytest.mark.parametrize(("version", "status"), [("0.5", 0), ("0.3.0", 1), ("0.6.0", 1), ("0.7.0", 1), ("0.99.0", 1)])
def test_the_gate_never_passes_what_is_unmeasured(check, version, status):
    (gate,) = check("--version", version, status=status)["gate"]
    assert bool(gate["reasons"]) == bool(status)


def test_a_conflict_names_only_the_needs_at_fault(check):
    answer = check("--uses=command:exec", "--uses=flag:exec --auto", "--probe=late", status=1)
    assert (answer["range"], answer["newest"]) == (None, None)
    assert answer["conflict"] == [
        {"need": "flag:exec --auto", "range": ">=0.1.0 <=0.7.0"},
        {"need": "probe:late", "range": "0.8.0"},
    ]


def test_a_need_may_name_a_value(check):
    assert check("--uses=flag:--mode=b")["range"] == ">=0.3.0 <=0.8.0"


@pytest.mark.parametrize(
    "content",
    [
        NEEDS.replace("\n", "\r\n").encode("utf-8-sig"),
        NEEDS.encode("utf-16"),
        b'  uses = [ " Flag: codex  exec   --auto " ]  \n\nprobes\xc2\xa0= " resume-* "',
    ],
)
def test_the_file_as_people_save_it(cli, check, content):
    expected = check()
    (cli.folder / "codex-needs.toml").write_bytes(content)
    assert check() == expected


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('uses = ["flag:exec --aut"]', "Did you mean 'flag:exec --auto'"),
        ('uses = ["exec --auto"]', "starts with one of"),
        ('uses = ["flag:nothing*"]', "No measured release has"),
        ('uses = ["flag:--mode=c"]', "as a value"),
        ('probes = ["nothing-*"]', "No probe matches"),
        ('use = ["x"]', "Did you mean 'uses'"),
        ("uses = [1]", "list of strings"),
        ("uses = [", "not valid"),
        ("", "lists no needs"),
        pytest.param("uses = " + "[" * 100_000, "nested too deeply", id="deep"),
        ('uses = ["flag:--never"]', "never listed"),
    ],
)
def test_a_mistake_in_the_file_is_explained(cli, check, content, said):
    cli.write("codex-needs.toml", content)
    assert said in cli("check", "--results=results", status=2).stderr


def test_a_published_site_gives_the_same_answer(cli, check, serve):
    cli("site", "--results=results", "--out=sub")
    url = serve(cli.folder)
    assert check("--results", f"{url}/sub/") == check()
    assert "404" in cli("check", "--results", url, status=3).stderr


def test_the_published_history_of_full_auto(cli, frozen):
    assert cli.json("check", "--uses=flag:--full-auto", "--results", frozen)["newest"] == "0.125.0"
    assert cli.json("check", "--uses=flag:exec --full-auto", "--results", frozen)["newest"] == "0.146.1"


def test_all_bad_names_are_reported_at_once(cli, check):
    arguments = ["--uses=tool:a", "--uses=tool:b", "--probe=cc", "--probe=dd"]
    said = cli("check", "--results=results", *arguments, status=2).stderr
    assert all(name in said for name in ("'tool:a'", "'tool:b'", "'cc'", "'dd'"))


def test_an_endless_needs_file_is_refused(cli):
    assert "larger than 1 MB" in cli("check", "--needs=/dev/zero", status=2).stderr


def test_a_field_that_became_any_string_takes_the_value(cli, frozen):
    assert cli.json("check", "--uses=field:turn/start effort=xhigh", "--version=0.177.3", "--results", frozen)["ok"]


@pytest.mark.long
def test_a_hidden_alias_is_unknown_until_it_is_tried(cli, frozen):
    arguments = ["--uses=flag:exec --yolo", "--version=0.98.0"]
    cli.write("empty/.keep", "")
    assert cli.json("check", *arguments, "--results=empty", "--measure")["ok"]
    (reason,) = cli.json("check", arguments[0], "--version=0.99.9", "--results", frozen, status=1)["gate"][0]["reasons"]
    assert (reason["answer"], reason["why"]) == ("unmeasured", "never listed, so not known")


def test_one_alternative_of_an_optional_field_is_not_newly_required(cli, frozen):
    answer = cli.json("diff", "0.100.0", "0.177.3", "--results", frozen)
    facts = [fact for change in answer["changes"] for fact in change["facts"] if fact["item"].endswith("granular")]
    assert {fact["change"] for fact in facts} == {"added"}


def test_many_needs_fit_one_screen_with_the_newest_release_first(cli, frozen):
    surfaces = ResultsFolder(frozen).surfaces()
    offered = surfaces.items_of(Version.parse("0.177.3"))
    methods = [item for item in offered if item.startswith("method:")][:44]
    lines = cli("check", "--results", frozen, *(f"--uses={method}" for method in methods)).stdout.splitlines()
    assert lines[0].startswith("Newest that meets")
    assert len(lines) <= 24


def test_a_closed_pipe_is_no_failed_check(cli, check):
    reading, writing = os.pipe()
    os.close(reading)
    with cli.start("check", "--results=results", stdout=writing) as process:
        os.close(writing)
        assert process.wait() == 141


def test_json_does_not_swallow_a_word_that_was_meant_for_the_command(cli, check, registry):
    answer = json.loads(cli("diff", "--results=results", "--json", "0.2", "0.3").stdout)
    assert (answer["from"], answer["to"]) == ("0.2.0", "0.3.0")
    assert "Evicted" in cli("cache", "--json", "clear").stderr
    assert not (cli.folder / "clear").exists()


@pytest.mark.long
def test_results_of_another_platform_do_not_answer_for_this_one(cli, registry, check):
    for path in (cli.folder / "results").glob("0*.json"):
        path.write_text(path.read_text().replace("linux-x64", "linux-riscv"))
    assert "The results are for linux-riscv" in cli("check", "--results=results").stderr
    registry.publish_script("0.5.0", "true")
    said = cli("check", "--results=results", "--uses=flag:--mode", "--version=0.5.0", "--measure", status=3).stderr
    assert "measured afresh" in said
