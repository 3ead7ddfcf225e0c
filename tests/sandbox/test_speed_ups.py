"""What the harness does only to save time must change no fact."""

import shutil

import pytest

from matrix.results.folder import ResultsFolder
from tests.conftest import Cli

WITHOUT_SPEED_UPS = [
    ("matrix/sandbox/run.py", "options timeout:0 attempts:1", ""),
    ("matrix/harness/scene.py", 'tools.link("lsb_release", "/bin/false")', "pass"),
    ("matrix/harness/scene.py", "mounts[bwrap.ROOT_CERTIFICATES] = bwrap.ONE_ROOT_CERTIFICATE", "pass"),
]
WITHOUT_REMOTE_MODELS = [
    ("matrix/harness/scene.py", '"model_provider": ', '"features": {"remote_models": False}, "model_provider": ')
]


def recorded(folder, version, edits):
    folder.mkdir()
    cli = Cli(folder)
    cli.trim(probes=["exec-completes-a-turn"], scenarios=["exec_default_model", "exec_signed_in"])
    for reader in folder.glob("matrix/harness/readers/[a-z]*.py"):
        reader.unlink()
    for name, old, new in edits:
        source = (folder / name).read_text()
        assert old in source
        (folder / name).write_text(source.replace(old, new))
    cli("sweep", "--version", version, "--results=results")
    surfaces = ResultsFolder(folder / "results").surfaces()
    (release,) = surfaces.readings
    shutil.rmtree(folder)
    return {item: surfaces.facts(item, release) for item in surfaces.items}


def differences(one, other):
    assert len(one) > 200
    return sorted(item for item in one.keys() | other.keys() if one.get(item) != other.get(item))


@pytest.mark.long
@pytest.mark.parametrize("version", ["0.39.0", "0.99.0", "0.158.0"])
def test_no_speed_up_changes_a_fact(tmp_path, version):
    usual = recorded(tmp_path / "usual", version, [])
    assert differences(usual, recorded(tmp_path / "slow", version, WITHOUT_SPEED_UPS)) == []
    if version == "0.99.0":  # the control: this setting saves time too, and does change facts
        assert differences(usual, recorded(tmp_path / "hasty", version, WITHOUT_REMOTE_MODELS))
