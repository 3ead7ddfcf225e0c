"""The catalogue on real releases and on stand-ins, and the rules for its metadata."""

import textwrap

import pytest

from matrix.catalogue import load_catalogue, load_probes
from matrix.errors import UsageError

SOUND = '''
from matrix import probe

LIMIT = 1

def helper():
    return LIMIT

@probe(kind="bug", upstream=["openai/codex#1"], fails_on="0.1.0")
def test_thing(codex):
    """It works."""
    assert codex.run() and helper() == 1, f"got {LIMIT!r:>2}"

def unrelated():
    return 1
'''


def load(tmp_path, source):
    (tmp_path / "area").mkdir(exist_ok=True)
    (tmp_path / "area/test_it.py").write_text(textwrap.dedent(source))
    return load_catalogue(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('kind="bug", ', "", "add @probe"),
        ('"bug"', '"bugg"', "bugg"),
        ('"bug"', "KIND", "literal"),
        ("fails_on", "fail_on", "fail_on"),
        (', fails_on="0.1.0"', "", "show that it can fail"),
        ('"0.1.0"', '"0.1"', "not a version"),
        ("openai/codex#1", "javascript:x", "upstream report"),
        ('"""It works."""', "pass", "docstring"),
        ("(codex)", "(codex, workaround)", "go together"),
        (', f"got {LIMIT!r:>2}"', "", "a message"),
        ("def test_thing(codex):", "def test_thing(codex)", "syntax"),
    ],
)
def test_bad_metadata_is_refused_with_its_file_and_line(tmp_path, old, new, said):
    with pytest.raises(UsageError, match=rf"area/test_it.py:10: .*{said}"):
        load(tmp_path, SOUND.replace(old, new))


def test_a_duplicate_id_names_both_places(tmp_path):
    load(tmp_path, SOUND)
    (tmp_path / "area/test_other.py").write_text(SOUND)
    with pytest.raises(UsageError, match=r"test_other.py:10: the id thing is taken by .*test_it.py:10"):
        load_catalogue(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("LIMIT = 1", "LIMIT = 1  # a comment", False),
        ("It works.", "It really works.", False),
        ("codex#1", "codex#2", False),
        ("def unrelated():\n    return 1", "def unrelated():\n    return 2", False),
        ("LIMIT = 1", "LIMIT = 2", True),
        ("return LIMIT", "return -LIMIT", True),
        ("== 1,", "!= 1,", True),
    ],
)
def test_only_code_that_a_probe_reaches_changes_its_fingerprint(tmp_path, old, new, counts):
    before, after = (load(tmp_path, source)[0].info.fingerprint for source in (SOUND, SOUND.replace(old, new)))
    assert (before != after) == counts


def test_the_harness_revision_and_local_helpers_count_too(tmp_path, monkeypatch):
    def fingerprint():
        return load_probes([tmp_path])[0].info.fingerprint

    (tmp_path / "test_it.py").write_text("import aid\ndef test_it(): aid.go()")
    seen = set()
    for source in ("def go(): pass", "def go(): return 1"):
        (tmp_path / "aid.py").write_text(source)
        seen.add(fingerprint())
    monkeypatch.setattr("matrix.catalogue.fingerprint.HARNESS_REVISION", -1)
    assert len(seen | {fingerprint()}) == 3


HIDDEN_INPUTS = """
import json as parser
import pytest
LIST = []
ITEM = 1
LIST.append(ITEM)
SETTING = 2
def setup_function(): print(SETTING)
@pytest.fixture(name="named")
def _named(): return 3
@pytest.fixture
def used(): return 4
@pytest.mark.usefixtures("used")
def test_it(named): assert LIST and parser
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import json", "import tomllib"),
        ("ITEM = 1", "ITEM = 0"),
        ("= 2", "= 0"),
        ("return 3", "pass"),
        ("return 4", "pass"),
    ],
)
def test_whatever_could_change_a_verdict_makes_it_stale(tmp_path, old, new):
    def fingerprint(source):
        (tmp_path / "test_it.py").write_text(source)
        return load_probes([tmp_path])[0].info.fingerprint

    assert fingerprint(HIDDEN_INPUTS) != fingerprint(HIDDEN_INPUTS.replace(old, new))


def test_a_data_file_beside_a_probe_counts(tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it(): pass")
    seen = set()
    for content in ("one", "two"):
        (tmp_path / "input.txt").write_text(content)
        seen.add(load_probes([tmp_path])[0].info.fingerprint)
    assert len(seen) == 2
