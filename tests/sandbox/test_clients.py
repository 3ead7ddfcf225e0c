"""Probes that declare packages."""

import json
import subprocess

import pytest

from matrix.results.folder import ResultsFolder
from tests.helpers import publish_history
from tools.fake_registry import tarball

PROBE = """
    from matrix import probe

    @probe(npm=["greeter@1.0.0"])
    def test_greeter(client):
        run = client.node('import "greeter"')
        assert run.stdout.split() == ["good", "no-script", "read-only"], run.output
"""
GREETER = b"""
const fs = require("fs");
process.stdout.write(require("child_process").execSync("codex"));
console.log(fs.existsSync(__dirname + "/built") ? "script" : "no-script");
try { fs.writeFileSync(__dirname + "/new", ""); } catch { console.log("read-only"); }
"""


def publish(registry, name, versions, files=(), **manifest):
    document = {"name": name, "versions": {}, "dist-tags": {"latest": versions[-1]}}
    for version in versions:
        package = {"name": name, "version": version, **manifest}
        path = f"/{name}/-/{name}-{version}.tgz"
        registry.files[path] = tarball({"package/package.json": json.dumps(package).encode(), **dict(files)})
        document["versions"][version] = package | {"dist": {"tarball": registry.url + path}}
    registry.files[f"/{name}"] = json.dumps(document).encode()


@pytest.fixture
def greeter(cli, registry):
    publish_history(registry, "good bad")
    manifest = {"dependencies": {"helper": "^1"}, "scripts": {"install": "touch built"}}
    publish(registry, "greeter", ["1.0.0"], {"package/index.js": GREETER}, **manifest)
    publish(registry, "helper", ["1.0.0"])
    cli.env["npm_config_cache"] = str(cli.folder / "npm")
    return ["--probes", cli.write("test_greeter.py", PROBE)]


@pytest.mark.long
def test_what_was_resolved_is_stored_held_and_part_of_the_basis(cli, registry, greeter):
    cli("sweep", *greeter, "--results=results", "--version=0.1.0")
    publish(registry, "helper", ["1.0.0", "1.1.0"])
    subprocess.run(["rm", "-r", "npm", "cache"], cwd=cli.folder, check=True)
    assert cli.json("sweep", *greeter, "--results=results")["cells"] == 1
    cli("cache", "clear")
    cli("sweep", *greeter, "--results=fresh", "--version=0.1.0")

    held, fresh = (ResultsFolder(cli.folder / name).matrix() for name in ("results", "fresh"))
    assert [held.state(version, "greeter") for version in held.dates] == ["pass", "fail"]
    assert held.probes["greeter"].resolved == ["greeter@1.0.0", "helper@1.0.0"]
    assert fresh.probes["greeter"].resolved == ["greeter@1.0.0", "helper@1.1.0"]
    first = min(held.dates)
    assert held.cell(first, "greeter").basis != fresh.cell(first, "greeter").basis
    assert not [path for path in cli.folder.glob("results/**/*.json") if "127.0.0.1" in path.read_text()]


def test_a_client_that_cannot_be_installed_is_an_error(cli, registry, greeter):
    del registry.files["/helper"]
    row = cli.results(*greeter, "--version=0.1.0", status=3)["greeter"]
    assert row["status"] == "error"
    assert row["message"].startswith("its client cannot be installed")
    assert "127.0.0.1" not in row["message"]


def test_a_client_that_cannot_load_is_an_error_and_one_that_throws_later_fails(cli, registry, greeter):
    program = b"#!/usr/bin/env node\nsyntax that this Node does not know"
    publish(registry, "newer", ["1.0.0"], {"package/index.js": program}, bin={"newer": "index.js"})
    probes = """
        from matrix import probe

        @probe(npm=["newer@1.0.0"])
        def test_module(client, codex):
            assert codex.run().exit_code == client.node('import {\\n default as a } from "newer"').exit_code

        @probe(npm=["newer@1.0.0"])
        def test_program(client, codex):
            assert codex.run().exit_code == client.run("newer").exit_code

        @probe(npm=["greeter@1.0.0"])
        def test_later(client):
            assert client.node('import "greeter"; throw new Error("bad")').exit_code == 0
    """
    rows = cli.results("--probes", cli.write("test_loading.py", probes), "--version=0.1.0", status=3)
    assert {name: row["status"] for name, row in rows.items()} == {
        "module": "error",
        "program": "error",
        "later": "fail",
    }
    assert all("does not load on this machine" in rows[name]["message"] for name in ("module", "program"))


@pytest.mark.parametrize("declared", ['npm=["a@^1.0.0"]', 'npm=["a"]', 'pypi=["a>=1"]', 'npm=["git+ssh://a@1.0.0"]'])
def test_a_package_needs_an_exact_version(cli, declared):
    cli.write("test_a.py", f"from matrix import probe\n@probe({declared})\ndef test_a(client): pass")
    assert "at an exact version" in cli("probes", "--probes=test_a.py", status=2).stderr


@pytest.mark.long
def test_the_well_known_clients_on_the_newest_release(cli):
    rows = cli.results("--version=0.177.3", "--probe=clients")
    assert len(rows) >= 8
    assert {name for name, row in rows.items() if row["status"] != "pass"} == {"client-python-sdk-0-144"}
    assert "audio" in rows["client-python-sdk-0-144"]["message"]
