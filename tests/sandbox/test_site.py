"""The rendered files. `tests/browser/` covers how they behave."""

import pytest

from tests.helpers import contents, mounting, until
from tools.fake_results import matrix_of, random_matrix, store


def test_rendering_is_deterministic(cli):
    store(random_matrix(20, 10), cli.folder / "results")
    for seed in "12":
        cli.env["PYTHONHASHSEED"] = seed
        cli("site", "--results=results", "--out", seed)
    assert contents(cli.folder / "1") == contents(cli.folder / "2")


@pytest.mark.parametrize("name", ["<b>", "../up"])
def test_markup_cannot_become_a_file_name(cli, name):
    results = store(matrix_of({"victim": "p"}), cli.folder / "results")
    for path, old in ((results / "index/releases.json", "0.1.0"), (results / "index/probes.json", "victim")):
        sound = path.read_text()
        path.write_text(sound.replace(old, name))
        assert f"{path.name} is damaged" in cli("site", "--results=results", status=3).stderr
        path.write_text(sound)
    assert not (cli.folder / "_site").exists()


def test_a_folder_that_we_did_not_make_is_left_alone(cli):
    mine = cli.write("mine/thesis.txt", "years of work").parent
    (cli.folder / "link").symlink_to(mine)
    for out in ("mine", "link", "mine/thesis.txt"):
        assert "left alone" in cli("site", "--out", out, status=2).stderr
    assert contents(mine) == {"thesis.txt": b"years of work"}


def test_a_killed_render_leaves_the_old_site(cli):
    store(random_matrix(2, 2), cli.folder / "small")
    cli("site", "--results=small")
    before = contents(cli.folder / "_site")
    store(random_matrix(100, 60), cli.folder / "large")
    with cli.start("site", "--results=large") as process:
        until((cli.folder / "._site.partial/index.html").exists)
        process.kill()
    assert contents(cli.folder / "_site") == before
    cli("site", "--results=small")
    assert not (cli.folder / "._site.partial").exists()


def test_a_full_disk_under_the_site(cli):
    cli.prefix = mounting("--size", 100_000, "--tmpfs", cli.folder / "small")
    store(random_matrix(10, 10), cli.folder / "results")
    assert "No space left" in cli("site", "--results=results", "--out=small/site", status=3).stderr
