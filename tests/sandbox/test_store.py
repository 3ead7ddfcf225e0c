"""Unpacking, and the cache."""

import base64
import gzip
import hashlib
import random
import tarfile
from pathlib import Path

import pytest

from matrix.releases import unpack
from matrix.releases.layout import ARM64, X64, Platform
from matrix.releases.local import local_build
from matrix.releases.store import Store
from matrix.versions import Version
from tests.helpers import contents, mounting, until
from tools.fake_registry import BINARY, tarball

VENDOR = BINARY.removesuffix("/bin/codex")
NOISE = random.Random(0).randbytes(3_000_000)


def entry(kind, target=""):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


def claiming(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(BINARY)
    member.type, member.size = kind, size
    return gzip.compress(member.tobuf(tarfile.GNU_FORMAT))


def unpack_into(folder, content, platform=None):
    folder.mkdir()
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
    unpack.unpack(iter([content]), integrity, folder, (platform or Platform.here()).owns)


def cached(cli):
    return [release["version"] for release in cli.json("cache")["releases"]]


def shelf(cli):
    return cli.folder / "cache/releases" / Platform.here().name


@pytest.mark.parametrize("platform", [X64, ARM64])
@pytest.mark.parametrize("layout", ["bin/codex-{}", "vendor/{}/codex/codex", "vendor/{}/bin/codex"])
def test_each_layout_gives_this_platforms_binary_alone(tmp_path, platform, layout):
    triples = (X64.triples[0], ARM64.triples[0], "x86_64-apple-darwin")
    files = {f"package/{layout.format(triple)}": triple.encode() for triple in triples}
    unpack_into(tmp_path / "out", tarball(files | {"package/bin/codex.js": b""}), platform)
    assert platform.find_binary(tmp_path / "out").read_text() == platform.triples[0]
    assert len(contents(tmp_path / "out")) == 1


def test_a_package_may_name_its_entry_point(tmp_path):
    files = {f"{VENDOR}/codex-package.json": b'{"entrypoint": "new/place"}', f"{VENDOR}/new/place": b"x"}
    unpack_into(tmp_path / "out", tarball(files | {f"{VENDOR}/link": entry(tarfile.SYMTYPE, "new/place")}))
    assert Platform.here().find_binary(tmp_path / "out").name == "place"


HOSTILE = {
    "parent path": lambda victim: tarball({f"{VENDOR}/../../../victim/file": b"x"}),
    "absolute path": lambda victim: tarball({f"{victim}/file": b"x"}),
    "link out": lambda victim: tarball({BINARY: entry(tarfile.SYMTYPE, "../../../../victim/file")}),
    "absolute link": lambda victim: tarball({BINARY: entry(tarfile.SYMTYPE, f"{victim}/file")}),
    "write through a link": lambda victim: tarball(
        {f"{VENDOR}/door": entry(tarfile.SYMTYPE, str(victim)), f"{VENDOR}/door/file": b"x"}
    ),
    "hard link out": lambda victim: tarball({BINARY: entry(tarfile.LNKTYPE, f"{victim}/file")}),
    "pipe": lambda victim: tarball({BINARY: entry(tarfile.FIFOTYPE)}),
    "oversized file": lambda victim: claiming(unpack.MAX_BYTES + 1),
    "oversized header": lambda victim: claiming(1 << 30, tarfile.GNUTYPE_LONGNAME),
    "not a tarball": lambda victim: b"<html>",
}


@pytest.mark.parametrize("attack", HOSTILE)
def test_a_hostile_tarball_is_refused(tmp_path, attack):
    victim = tmp_path / "victim"
    victim.mkdir()
    (victim / "file").write_text("mine")
    with pytest.raises(unpack.RefusedError):
        unpack_into(tmp_path / "out", HOSTILE[attack](victim))
    assert contents(victim) == {"file": b"mine"}


def test_a_refused_tarball_and_a_wrong_hash_install_nothing(cli, registry):
    registry.publish("0.1.0", tarball({BINARY: b"x", "package/../x": b"x"}))
    registry.files[registry.publish_script("0.2.0", "true")] = tarball({BINARY: b"tampered"})
    said = cli("fetch", "all", status=3).stderr
    assert "Refused the tarball of 0.1.0" in said
    assert "does not match the registry's sha512" in said
    assert [path.name for path in shelf(cli).iterdir()] == [".locks"]


def test_a_package_without_a_build_is_unavailable(cli, registry):
    registry.publish("0.1.0", tarball({"package/bin/codex.js": b""}))
    answer = cli.json("probe", "--version", "0.1.0", status=3)
    assert answer["results"] == []
    assert "no native" in answer["unavailable"][0]["reason"]


def test_a_cached_exact_version_needs_no_network(cli, registry):
    registry.publish_script("0.1.0", "true")
    first = cli("fetch", "0.1.0").stdout
    registry.requests.clear()
    assert cli("fetch", "rust-v0.1.0").stdout == first
    assert registry.requests == []


@pytest.mark.parametrize("stale", ["file", "folder", "link", "truncated"])
def test_whatever_sits_at_the_destination_is_replaced(cli, registry, stale):
    registry.publish_script("0.1.0", "true")
    victim = cli.write("victim/keep", "mine").parent
    destination = shelf(cli) / "0.1.0"
    destination.parent.mkdir(parents=True)
    match stale:
        case "file":
            destination.touch()
        case "folder":
            cli.write(destination / "junk", "")
        case "link":
            destination.symlink_to(victim)
        case "truncated":
            Path(cli("fetch", "0.1.0").stdout.strip()).write_text("#")
    assert Path(cli("fetch", "0.1.0").stdout.strip()).read_text().endswith("true\n")
    assert sorted(path.name for path in destination.iterdir()) == ["receipt.json", "vendor"]
    assert contents(victim) == {"keep": b"mine"}


def test_a_killed_download_leaves_nothing_in_use(cli, registry):
    path = registry.publish("0.1.0", tarball({BINARY: NOISE}))

    def stall(handler):
        handler.answer(200, handler.body[:2_500_000], Content_Length=str(len(handler.body)))
        registry.closing.wait()

    registry.faults[path].append(stall)
    with cli.start("fetch", "0.1.0") as process:
        until(lambda: list(shelf(cli).glob(".work-*/*/vendor")))
        process.kill()
    assert cached(cli) == []
    assert Path(cli("fetch", "0.1.0").stdout.strip()).read_bytes() == NOISE
    assert not list(shelf(cli).glob(".work-*"))


def test_two_fetches_at_once_download_once(cli, registry):
    registry.publish("0.1.0", tarball({BINARY: NOISE}))
    with cli.start("fetch", "0.1.0") as one, cli.start("fetch", "0.1.0") as other:
        paths = {process.communicate()[0].strip() for process in (one, other)}
    assert [Path(path).read_bytes() for path in paths] == [NOISE]
    assert len(registry.downloads()) == 1


def test_a_full_disk(cli, registry):
    registry.publish("0.1.0", tarball({BINARY: NOISE}))
    cli.prefix = mounting("--size", 1 << 20, "--tmpfs", cli.folder / "cache")
    assert "No space left on device. Free some space" in cli("fetch", "0.1.0", status=3).stderr


def test_a_read_only_cache_serves_what_it_has(cli, registry):
    for version in ("0.1.0", "0.2.0"):
        registry.publish_script(version, "true")
    path = cli("fetch", "0.1.0").stdout
    cli.prefix = mounting("--ro-bind", cli.folder / "cache", cli.folder / "cache")
    assert cli("fetch", "0.1.0").stdout == path
    assert "CODEX_MATRIX_CACHE" in cli("fetch", "0.2.0", status=3).stderr


def test_eviction_takes_the_least_recently_used_that_is_not_in_use(cli, registry):
    for minor in range(1, 5):
        registry.publish(f"0.{minor}.0", tarball({BINARY: b"x" * 1000}))
    cli.env["CODEX_MATRIX_CACHE_LIMIT"] = "2.5 kB"
    for version in ("0.1.0", "0.2.0", "0.1.0", "0.3.0"):
        cli("fetch", version)
    assert cached(cli) == ["0.1.0", "0.3.0"]
    with Store(cli.folder / "cache", Platform.here()).lease(Version.parse("0.1.0")):
        cli("cache", "clear")
    assert cached(cli) == ["0.1.0"]


def test_a_local_binary_brings_its_companions_and_not_its_neighbours(cli):
    binary = cli.stand_in("true")
    for name in ("codex-code-mode-host", "diary.txt"):
        cli.write(f"stand-in/{name}", "")
    assert local_build(str(binary), X64).parts == ("codex", "codex-code-mode-host")


@pytest.mark.parametrize("place", ["codex-linux-x64", "codex/node_modules/@openai/codex-linux-x64", "codex"])
def test_an_npm_launcher_leads_to_the_native_binary(cli, place):
    launcher = cli.write("node_modules/@openai/codex/bin/codex.js", "", executable=True)
    vendor = f"node_modules/@openai/{place}/vendor/{X64.triples[0]}"
    cli.write(f"{vendor}/bin/codex", "#!/bin/sh", executable=True)
    cli.write(f"{vendor}/codex-path/rg", "")
    (cli.folder / "codex").symlink_to(launcher)
    build = local_build(str(cli.folder / "codex"), X64)
    assert (build.root, build.parts) == (cli.folder / vendor, ("bin/codex", "codex-path"))
