"""Each session sets up what it needs and makes one call. Arguments after `--` are passed on."""

import hashlib
import os
import sys
from pathlib import Path

import nox

nox.needs_version = ">=2025.5.1"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "tests"]

ROOT = Path(__file__).resolve().parent
PROBING = ("bwrap", "git", "npm")
BIOME = "@biomejs/biome@2.6.12"


def prepare(session: nox.Session, *programs: str, group: str | None = None) -> None:
    if programs:
        session.run(sys.executable, "tools/system.py", *programs, external=True, log=False)
    stamp = Path(session.virtualenv.location, "installed")
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        extra = nox.project.dependency_groups(nox.project.load_toml("pyproject.toml"), group) if group else ()
        session.install("--editable", ".", *extra, env={"UV_COMPILE_BYTECODE": "1"})
        # An editable install compiles none of our code, and under PYTHONDONTWRITEBYTECODE nothing else would.
        session.run("python", "-m", "compileall", "-q", "matrix", log=False)
        stamp.write_text(wanted)


def call(session: nox.Session, command: str, *programs: str) -> None:
    prepare(session, *programs)
    with session.chdir(session.invoked_from):  # paths in the arguments are the user's
        session.run("codex-matrix", command, *session.posargs)


@nox.session
def probe(session: nox.Session) -> None:
    """Run the probes on a release: -- --version 0.158.0"""
    call(session, "probe", *PROBING)


@nox.session
def bisect(session: nox.Session) -> None:
    """Find the releases where a probe or a script changes outcome."""
    call(session, "bisect", *PROBING)


@nox.session
def matrix(session: nox.Session) -> None:
    """Bring the published results up to date."""
    call(session, "sweep", *PROBING)


@nox.session
def verify(session: nox.Session) -> None:
    """Prove that each probe can pass and can fail."""
    call(session, "verify", *PROBING)


@nox.session
def site(session: nox.Session) -> None:
    """Render the site: -- --serve"""
    call(session, "site")


@nox.session
def cli(session: nox.Session) -> None:
    """Run any other command: -- diff 0.146 0.147"""
    prepare(session)
    with session.chdir(session.invoked_from):
        session.run("codex-matrix", *session.posargs)


def pytest(session: nox.Session, *selection: str) -> None:
    workers = min((os.cpu_count() or 1) + 2, 4)  # more than the cores, because many tests only wait
    options = (f"--numprocesses={workers}", "--dist=worksteal", *selection, *session.posargs)
    session.run("pytest", *options, env={"PYTHONUTF8": "1"})  # the tests' files are UTF-8 on Windows too


@nox.session
def unit(session: nox.Session) -> None:
    """Run the quick tests, which need no sandbox and no network, on any OS."""
    prepare(session, group="test")
    pytest(session, "-m", "not long", "-o", "testpaths=tests/unit")


@nox.session
def tests(session: nox.Session) -> None:
    """Run those, and the tests that use the sandbox, real releases and a real browser."""
    prepare(session, *PROBING, "chromium", group="test")
    pytest(session, "-m", "not long")


@nox.session
def long(session: nox.Session) -> None:
    """Run the remaining tests, which go over many releases or install other people's packages."""
    prepare(session, *PROBING, "chromium", group="test")
    pytest(session, "-m", "long")


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types, imports and licences."""
    prepare(session, "npm", group="lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    session.run("deptry", "matrix")
    session.run("python", "tools/licences.py")
    biome(session, "ci", "--error-on-warnings")


@nox.session(name="format")
def format_code(session: nox.Session) -> None:
    """Format Python and JavaScript, and mend what the linters can."""
    prepare(session, "npm", group="lint")
    session.run("ruff", "check", "--fix-only")
    session.run("ruff", "format")
    biome(session, "check", "--write")


def biome(session: nox.Session, *arguments: str) -> None:
    session.run("npx", "--yes", "--ignore-scripts", BIOME, *arguments, external=True)


@nox.session
def workflows(session: nox.Session) -> None:
    """Check the GitHub workflows and the action."""
    prepare(session, group="lint")
    session.run("python", "tools/actionlint.py")
    session.run("zizmor", "--offline", "--quiet", ".github", "action.yml")
    session.run(
        "check-jsonschema",
        "--builtin-schema=github-actions",
        "action.yml",
        *ROOT.glob(".github/actions/*/action.yml"),
    )
    session.run("check-jsonschema", "--builtin-schema=github-issue-forms", *ROOT.glob(".github/ISSUE_TEMPLATE/*.yml"))
    session.run("check-jsonschema", "--builtin-schema=dependabot", ".github/dependabot.yml")


@nox.session
def schemas(session: nox.Session) -> None:
    """Bring the JSON Schemas and the generated pages of docs/ up to date with the code."""
    prepare(session)
    session.run("python", "-m", "tools.generated_docs")


@nox.session
def bench(session: nox.Session) -> None:
    """Measure speed and memory. Name some benchmarks after `--`, or run them all."""
    prepare(session, *PROBING, "chromium", group="test")
    session.run("python", "-m", "tools.bench", *session.posargs)


@nox.session
def agreement(session: nox.Session) -> None:
    """Measure cells again and compare them with the published results: -- --sample 300"""
    prepare(session, *PROBING)
    session.run("python", "-m", "tools.agreement", *session.posargs)
