from matrix import Codex, Recorders, control, met_the_bug, probe

DAEMON = ("app-server", "daemon")


def is_running(codex: Codex) -> bool:
    """`daemon version` connects to the daemon's socket, and fails if nobody answers."""
    return codex.run(*DAEMON, "version").exit_code == 0


@probe(
    kind="bug",
    upstream=["openai/codex#24283", "openai/codex#41188"],
    symptoms=["managed standalone Codex install not found"],
    keywords="remote control or background server will not start, installed with npm, Homebrew or a package manager",
    workaround="Link `CODEX_HOME/packages/standalone/current/codex` to the native binary.",
    fails_on="0.155.1",
    passes_on="0.156.0",
    explained={
        "0.156.0": (
            "`daemon start` installs a package of its own, in `packages/app-server-daemon`. It passes with the four "
            "features whose defaults change here set back too."
        ),
    },
)
def test_daemon_starts_from_npm_install(codex: Codex, workaround: bool) -> None:
    """Run from the npm package, `app-server daemon start` works without the standalone installer's files.

    The refusal is deliberate. Of the two upstream reports, the first is labelled a bug and the second an enhancement. A
    binary that is copied out of its package is still refused on 0.156.0 and 0.177.3, with "this CLI has no complete
    local package".
    """
    codex.require("app-server daemon start")
    control(not is_running(codex), "no daemon answers beforehand")

    codex.run(*DAEMON, "start")
    if workaround:
        met_the_bug(not is_running(codex))
        codex.home.link("packages/standalone/current/codex", codex.binary)
        codex.run(*DAEMON, "start")
    started = is_running(codex)

    if not started:
        linked = codex.with_homes(home="/home/linked")
        linked.home.link("packages/standalone/current/codex", codex.binary)
        linked.run(*DAEMON, "start")
        control(is_running(linked), "it starts once the binary is linked as a standalone install")
    assert started, "the daemon does not start without a standalone install"


@probe(
    kind="proposal",
    keywords="background server stays on an outdated version after an update",
    workaround=(
        "Run `codex app-server daemon stop` first. Then delete the directory `CODEX_HOME/packages/*/current`, and the "
        "daemon's state in `CODEX_HOME/app-server-daemon`."
    ),
    fails_on="0.156.0",
    explained={
        "0.156.0": (
            "The daemon's folder moves from `packages/standalone` to `packages/app-server-daemon`, "
            "and a stale copy in the new folder is run. One in the old folder is still run if an "
            "earlier release has tried to start the daemon in this home."
        ),
        "0.130.0": "Up to here there is no daemon to start.",
    },
    faults={
        "No daemon answers.": "given version && exit_with 1",
    },
)
def test_daemon_ignores_stale_current(codex: Codex, record: Recorders, workaround: bool) -> None:
    """The daemon does not run an old copy left in a real directory where its `current` link belongs."""
    codex.require("app-server daemon start")
    folders = ("packages/standalone/current", "packages/app-server-daemon/current/bin")
    old_copies = {folder: record.command("codex", folder=codex.home / folder) for folder in folders}
    for old_copy in old_copies.values():
        codex.shell(f"{old_copy.command} check")
        control(old_copy.seen == ["codex check"], "running the old copy is recorded")

    def launched_by_a_start() -> list[str]:
        before = {folder: len(copy.seen) for folder, copy in old_copies.items()}
        codex.run(*DAEMON, "start")
        return [
            name for name, copy in old_copies.items() if any("--listen" in line for line in copy.seen[before[name] :])
        ]

    launched = launched_by_a_start()
    if workaround:
        met_the_bug(launched)
        codex.run(*DAEMON, "stop")
        codex.shell(f"rm -rf {codex.home}/packages/*/current {codex.home}/app-server-daemon")
        launched = launched_by_a_start()

    assert not launched, f"the stale copy in {' and '.join(launched)} was run as the daemon"
    assert is_running(codex), "the stale copy was not run, but no daemon started"


@probe(
    kind="contract",
    keywords="updating the background server fails, directory in place of a symlink",
    fails_on="0.156.0",
    passes_on="0.177.3",
    explained={
        "0.156.0": (
            "`daemon start` refuses and names the path, but `daemon update` says only that something "
            "is a directory. Neither puts a link inside it."
        ),
        "0.177.3": (
            "`daemon update` names the directory, and says to move it aside. It passes with the eight"
            " features that become defaults here turned off too."
        ),
        "0.155.1": ("Up to here the daemon's files are in another folder, which only the standalone installer writes."),
    },
    faults={
        "It replaces the directory, and fails.": (
            "rm -r $CODEX_HOME/packages/app-server-daemon/current; ln -s /tmp "
            "$CODEX_HOME/packages/app-server-daemon/current; exit 1"
        ),
        "It puts a link inside.": "ln -s /tmp $CODEX_HOME/packages/app-server-daemon/current/link",
        "It refuses, and exits 0.": "exit_with 0",
    },
)
def test_daemon_handles_real_current_directory(codex: Codex) -> None:
    """`app-server daemon start` and `update --from-cli` replace a real directory at `current` that holds no Codex
    binary, or refuse it by name.

    `packages/app-server-daemon/current` is meant to be a link. Neither command may put the link inside the directory.
    If it holds a binary, `start` may run that: see daemon-ignores-stale-current.
    """
    codex.require("app-server daemon update --from-cli")
    package = codex.home / "packages/app-server-daemon"
    package.write("current/leftover", "from an interrupted install")

    for command, *flags in (["start"], ["update", "--from-cli", "--yes"]):
        run = codex.run(*DAEMON, command, *flags)

        if package.kind("current") == "link":
            assert run.exit_code == 0, f"`daemon {command}` replaced the directory, and then failed: {run.error}"
            return
        nested = [name for name in (package / "current").list() if package.kind(f"current/{name}") == "link"]
        assert not nested, f"`daemon {command}` put a link inside the directory: {', '.join(nested)}"
        assert run.exit_code != 0, f"`daemon {command}` exited 0 with the directory still in place"
        assert "app-server-daemon/current" in run.output, (
            f"`daemon {command}` fails without naming `current`: {run.error}"
        )
