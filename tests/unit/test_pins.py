"""`pinned`. The locks in data/projects were written by the real package managers, and then stripped of addresses."""

import json
import shutil

import pytest

from matrix.errors import UsageError
from matrix.project.pins.find import pinned_versions
from tests.conftest import ROOT

PROJECTS = ROOT / "tests/data/projects"
WORKSPACES = dict.fromkeys(["npm-3", "pnpm-6", "pnpm-9", "bun"], "0.146.1") | dict.fromkeys(
    ["yarn-1", "yarn-berry"], "0.101.0"
)
CODEX, SDK = "@openai/codex", "@openai/codex-sdk"


def pins(folder):
    return " ".join(map(str, pinned_versions(folder)))


def project(folder, files):
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def asking(spec, package=CODEX, **more):
    return {"dependencies": {package: spec}, **more}


def npm_lock(version):
    return {"packages": {f"node_modules/{CODEX}": {"version": version}}}


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_workspace_pins_all_its_releases_and_a_member_its_own(name):
    assert pins(PROJECTS / name) == f"{WORKSPACES[name]} 0.158.0"
    assert pins(PROJECTS / name / "apps/b") == "0.158.0"


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_member_with_a_wide_range_is_not_given_its_siblings_release(name, tmp_path):
    copy = shutil.copytree(PROJECTS / name, tmp_path / name)
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        path.write_text(path.read_text().replace("^0.158.0", "0.x"))
    assert pins(copy / "apps/b") == "0.158.0"


@pytest.mark.parametrize(
    ("name", "pinned"), [("npm-1", "0.104.0"), ("uv", "0.144.4"), ("pylock", "0.144.4"), ("requirements", "0.144.4")]
)
def test_an_sdk_brings_its_codex(name, pinned):
    assert pins(PROJECTS / name) == pinned


@pytest.mark.parametrize("name", sorted(path.name for path in PROJECTS.iterdir()))
def test_files_as_windows_saves_them(name, tmp_path):
    copy = shutil.copytree(PROJECTS / name, tmp_path / name)
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert pins(copy) == pins(PROJECTS / name)


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_manifest_that_its_lock_does_not_satisfy(name, tmp_path):
    copy = shutil.copytree(PROJECTS / name, tmp_path / name)
    project(copy / "apps/b", {"package.json": asking("0.160.0")})
    with pytest.raises(UsageError, match=r"apps/b/package.json asks for @openai/codex 0.160.0.*disagree"):
        pins(copy)


@pytest.mark.parametrize(
    ("files", "pinned"),
    [
        ({"package.json": asking("0.158.0", pnpm={"overrides": {CODEX: "0.146.1"}})}, "0.146.1"),
        ({"package.json": asking("0.158.0", pnpm={"overrides": {CODEX: "0.1.0"}}, packageManager="npm@11")}, "0.158.0"),
        ({"package.json": asking("0.158.0", SDK, overrides={SDK: {CODEX: "0.160.0"}})}, "0.160.0"),
        ({"package.json": asking("0.158.0", SDK, resolutions={f"**/{CODEX}": "0.160.0"})}, "0.160.0"),
        ({"package.json": asking("0.98.0", SDK, overrides={CODEX: "0.160.0"})}, "0.98.0"),
        ({"package.json": asking(f"npm:{CODEX}@0.158.0", "codex")}, "0.158.0"),
        ({"package.json": asking("catalog:"), "pnpm-workspace.yaml": f"catalog:\n  '{CODEX}': 0.150.0"}, "0.150.0"),
        (
            {"package.json": asking("catalog:default"), "pnpm-workspace.yaml": f"catalog:\n  '{CODEX}': 0.150.0"},
            "0.150.0",
        ),
        ({"package.json": asking("0.158.0", SDK, overrides={f"{CODEX}@*": "0.147.0"})}, "0.147.0"),
        ({"package.json": asking("^0.158.0", pnpm={"overrides": {f"{CODEX}@>0.150": "0.147.0"}})}, "0.147.0"),
        ({"package.json": asking("0.158.0", SDK, overrides={f"{CODEX}@<0.150": "0.147.0"})}, "0.158.0"),
        ({"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nopenai-codex = "0.167.0"'}, "0.167.0"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nopenai-codex = { version = "==0.167.0" }'}, "0.167.0"),
        ({"pylock.dev.toml": (PROJECTS / "pylock/pylock.toml").read_text(), "pylock.docs.toml": ""}, "0.144.4"),
        ({"requirements.txt": "openai-codex-cli-bin==0.136.0a2.post1  # why"}, "0.136.0-alpha.2.1"),
        ({"requirements.txt": "-c a.txt\nopenai-codex", "a.txt": "-r a.txt\nopenai-codex==0.167.0"}, "0.167.0"),
        ({"package.json": asking("latest"), "package-lock.json": npm_lock("0.146.1")}, "0.146.1"),
        (
            {
                "package.json": asking("*"),
                "package-lock.json": npm_lock("0.146.1"),
                "npm-shrinkwrap.json": npm_lock("0.158.0"),
            },
            "0.158.0",
        ),
        ({"requirements.txt": "OpenAI_Codex==0.167.0 \\\n  --hash=sha256:00\n-e .\n"}, "0.167.0"),
        ({"requirements.txt": "openai-codex==0.1.0b3\nopenai-codex-cli-bin==0.137.0a4"}, "0.137.0-alpha.4"),
        ({"requirements.txt": "-r base.in", "base.in": "openai-codex==0.167.0"}, "0.167.0"),
        ({"Pipfile.lock": {"default": {"openai-codex-cli-bin": {"version": "==0.167.0"}}}}, "0.167.0"),
        ({"package.json": asking("0.158.0"), "requirements.txt": "openai-codex==0.167.0"}, "0.158.0 0.167.0"),
    ],
)
def test_the_pin_is_what_would_be_installed(tmp_path, files, pinned):
    assert pins(project(tmp_path, files)) == pinned


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "Nothing in"),
        ({"package.json": asking("^0.158.0")}, "no pin"),
        ({"package.json": asking("0.158.0"), "package-lock.json": npm_lock("0.146.1")}, "disagree"),
        (
            {"package-lock.json": npm_lock("0.146.1"), "pnpm-lock.yaml": f"packages:\n  '{CODEX}@0.158.0': {{}}"},
            "disagree",
        ),
        ({"bun.lockb": ""}, "--save-text-lockfile"),
        ({"package.json": "[" * 100_000}, "nested too deeply"),
        ({"pnpm-lock.yaml": "a: " + "[" * 10_000}, "nested too deeply"),
        ({"bun.lock": "[" * 100_000}, "not valid"),
        ({"yarn.lock": "<<<<<<< HEAD\n  x y z\n"}, "yarn.lock is not"),
        ({"package.json": asking("0.158.0"), "yarn.lock": ""}, "yarn.lock has none"),
        ({"package.json": {"dependencies": [1]}}, "not laid out"),
        ({"package-lock.json": {"packages": 1}}, "not laid out"),
        ({"requirements.txt": "openai-codex>=0.150"}, "no pin"),
        ({"requirements.txt": "openai-codex==0.1.0b3"}, "Pin openai-codex-cli-bin"),
        ({"requirements.txt": "openai-codex==0.167.0", "uv.lock": (PROJECTS / "uv/uv.lock").read_text()}, "disagree"),
    ],
)
def test_what_is_no_pin_says_why(tmp_path, files, said):
    with pytest.raises(UsageError, match=said):
        pins(project(tmp_path, files))
