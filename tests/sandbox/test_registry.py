"""Finding the registry, and surviving what it answers."""

import base64
import json
import ssl
import subprocess
from pathlib import Path

import pytest

from matrix.releases.layout import ARM64, X64, Platform
from matrix.releases.registry import Registry
from matrix.versions import Version
from tests.helpers import HEALTH_PROBE
from tools import fake_registry
from tools.fake_registry import DOCUMENT

FAULTS = {
    "429": lambda handler: handler.answer(429, b"<html>slow down</html>", Retry_After="0"),
    "500": lambda handler: handler.answer(500, b""),
    "html": lambda handler: handler.answer(200, b"<html>sign in to the Wi-Fi</html>"),
    "cut": lambda handler: handler.answer(200, handler.body[:40], Content_Length=str(len(handler.body))),
    "hang up": lambda handler: None,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(cli, registry, fault):
    path = registry.publish_script("0.1.0", "echo hello")
    registry.faults[DOCUMENT] += [FAULTS[fault]] * 2
    registry.faults[path] += [FAULTS[fault]] * 2
    done = cli("fetch", "--version", "latest")
    assert "echo hello" in Path(done.stdout.strip()).read_text()
    assert done.stderr.count("trying again") == 4


@pytest.mark.parametrize("fault", ["500", "html"])
def test_a_lasting_fault_is_named(cli, registry, fault):
    registry.faults[DOCUMENT] += [FAULTS[fault]] * 5
    assert "after 5 attempts" in cli("releases", status=3).stderr


def test_a_registry_that_never_answers(cli, registry):
    cli.env |= {"npm_config_fetch_timeout": "200", "npm_config_fetch_retries": "0"}
    registry.faults[DOCUMENT].append(lambda handler: registry.closing.wait())
    assert "timed out" in cli("releases", status=3).stderr


def test_an_empty_list(cli, registry):
    assert "lists no release" in cli("releases", status=3).stderr


def test_a_refusal_points_at_the_token(cli, registry):
    registry.faults[DOCUMENT].append(lambda handler: handler.answer(401, b""))
    assert "token" in cli("releases", status=3).stderr


def test_hostile_names_and_text_do_no_harm(cli, registry):
    registry.publish("0.1.0", b"", deprecated="\x1b[2J[bold]gone\x07")
    registry.publish("../../0.2.0", b"")
    registry.document["versions"]["0.3.0"] = "not an object"
    listed = cli("releases").stdout
    assert "deprecated: [bold]gone" in listed
    assert "\x1b" not in listed
    assert "0.2.0" not in listed
    assert "unavailable" in listed.splitlines()[-1]


def test_settings_apply_in_npms_order(cli, registry):
    registry.publish("0.1.0", b"")
    del cli.env["npm_config_registry"]

    def asked(*arguments):
        cli("releases", *arguments, status=3)
        return registry.requests[-1][0].split("/")[1]

    for name, place in (("global.npmrc", "global"), ("user.npmrc", "user"), (".npmrc", "project")):
        cli.write(name, f'\ufeff; a comment\r\n registry = "{registry.url}/{place}" \r\n')
        assert asked() == place
    cli.env["NPM_CONFIG_REGISTRY"] = f"{registry.url}/environment"
    assert asked() == "environment"
    cli.write("user.npmrc", f"@openai:registry={registry.url}/scoped/")
    assert asked() == "scoped"
    assert asked("--registry", f"{registry.url}/option") == "option"


def test_npm_is_asked_when_nothing_is_configured(cli, registry):
    registry.publish("0.1.0", b"")
    del cli.env["npm_config_registry"]
    cli.env["PATH"] = str(cli.folder / "bin")
    assert "--registry" in cli("releases", status=3).stderr
    cli.write("bin/npm", f"#!/bin/sh\necho {registry.url}", executable=True)
    assert "0.1.0" in cli("releases").stdout


def test_a_token_goes_only_to_its_own_registry(cli, registry):
    with fake_registry.serving() as elsewhere:
        path = registry.publish_script("0.1.0", "true")
        elsewhere.files[path] = registry.files[path]
        registry.faults[path].append(lambda handler: handler.answer(302, b"", Location=elsewhere.url + path))
        cli.env["SECRET"] = "s3cret"
        cli.write("user.npmrc", f"{registry.url.removeprefix('http:')}/:_authToken=${{SECRET}}")
        done = cli("fetch", "0.1.0")
    assert registry.requests == [(DOCUMENT, "Bearer s3cret"), (path, "Bearer s3cret")]
    assert elsewhere.requests == [(path, None)]
    assert "s3cret" not in done.stdout + done.stderr


def test_a_password_in_the_url_is_sent_and_never_shown(cli, registry):
    said = cli("releases", "--registry", registry.url.replace("//", "//me:s3cret@"), status=3).stderr
    assert registry.requests == [(DOCUMENT, "Basic " + base64.b64encode(b"me:s3cret").decode())]
    assert "s3cret" not in said


def test_a_mirror_is_asked_for_tarballs_that_name_its_upstream(cli, registry):
    with fake_registry.serving() as upstream:
        path = registry.publish_script("0.1.0", "true")
        registry.document["versions"]["0.1.0"]["dist"]["tarball"] = upstream.url + path
        cli("fetch", "0.1.0")
    assert (registry.downloads(), upstream.requests) == ([path], [])


def test_npms_proxy_settings(cli, registry):
    registry.publish("0.1.0", b"")
    with fake_registry.serving() as proxy:
        proxy.publish("0.2.0", b"")
        cli.write("user.npmrc", f"proxy={proxy.url}")
        assert "0.2.0" in cli("releases").stdout
        cli.env["npm_config_noproxy"] = "127.0.0.1"
        assert "0.1.0" in cli("releases").stdout


def test_platform_builds_are_found_through_their_alias(registry):
    aliases = {f"@openai/codex-{one.name}": f"npm:@openai/codex@0.1.0-{one.name}" for one in (X64, ARM64)}
    registry.publish("0.1.0", b"", optionalDependencies=aliases)
    path = registry.publish("0.1.0-linux-arm64", b"")

    def releases(platform: Platform):
        return Registry(registry.url, platform, print).listing.releases

    assert list(releases(ARM64)) == [Version.parse("0.1.0")]
    assert releases(ARM64)[Version.parse("0.1.0")].tarball == registry.url + path
    assert releases(X64)[Version.parse("0.1.0")].unavailable == "the registry lacks its linux-x64 build"


def test_a_workspace_member_uses_the_roots_settings(cli, registry):
    registry.publish("0.1.0", b"")
    del cli.env["npm_config_registry"]
    cli.write("package.json", '{"workspaces": ["apps/*"]}')
    cli.write(".npmrc", f"registry={registry.url}")
    cli.write("apps/b/package.json", "{}")
    cli.write("apps/b/.npmrc", f"registry={registry.url}/member")
    cli.folder /= "apps/b"
    assert "0.1.0" in cli("releases").stdout


def test_a_list_of_hosts_without_a_proxy(cli, registry):
    registry.publish("0.1.0", b"")
    cli.write("user.npmrc", "proxy=http://127.0.0.1:1\nnoproxy[]=127.0.0.1\nnoproxy[]=example.test")
    assert "0.1.0" in cli("releases").stdout


@pytest.mark.parametrize(
    "setting", ["cafile=~/ca.pem", 'ca="{pem}"', 'cafile=null\nca[]="{pem}"', "NODE_EXTRA_CA_CERTS"]
)
def test_each_way_to_trust_a_certificate(cli, registry, setting):
    key, certificate = cli.folder / "key.pem", cli.folder / "ca.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = registry.get_request
    registry.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), "")
    registry.publish("0.1.0", b"")
    cli.env |= {"HOME": str(cli.folder), "npm_config_registry": registry.url.replace("http:", "https:")}
    cli.env.pop("NODE_EXTRA_CA_CERTS", None)
    assert "Cannot verify" in cli("releases", status=3).stderr
    if "=" in setting:
        cli.write("user.npmrc", setting.format(pem=certificate.read_text().replace("\n", "\\n")))
    else:
        cli.env[setting] = str(certificate)
    assert "0.1.0" in cli("releases").stdout


def test_a_token_goes_to_a_tarball_elsewhere_on_the_registrys_host(cli, registry):
    path = registry.publish_script("0.1.0", "true")
    registry.files["/files/codex.tgz"] = registry.files[path]
    registry.document["versions"]["0.1.0"]["dist"]["tarball"] = f"{registry.url}/files/codex.tgz"
    registry.faults[f"/npm{DOCUMENT}"].append(
        lambda handler: handler.answer(200, json.dumps(registry.document).encode())
    )
    cli.write("user.npmrc", f"{registry.url.removeprefix('http:')}/npm/:_authToken=made-up")
    cli("fetch", "0.1.0", f"--registry={registry.url}/npm/")
    assert ("/files/codex.tgz", "Bearer made-up") in registry.requests


def test_a_listed_tarball_that_is_not_there_is_unavailable_until_it_is(cli, registry):
    path = registry.publish_script("0.1.0", "echo good")
    content = registry.files.pop(path)
    sweep = ["sweep", "--probes", cli.write("test_health.py", HEALTH_PROBE), "--results=results"]
    for _ in range(2):
        assert "no such file" in cli(*sweep).stderr
    registry.files[path] = content
    cli(*sweep)
    assert [row["status"] for row in cli.json("show", "--results=results")["results"]] == ["pass"]
