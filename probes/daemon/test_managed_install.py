from matrix import Codex, Recorders, control, probe, unsupported

DAEMON = ("app-server", "daemon")


def is_running(codex: Codex) -> bool:
    """`daemon version` connects to the daemon's socket, and fails if nobody answers."""
    return codex.run(*DAEMON, "version").exit_code == 0


@probe(
    kind="bug",
    upstream=["openai/codex#41188"],
    symptoms=["managed standalone Codex install not found"],
    workaround="Link `CODEX_HOME/packages/standalone/current/codex` to the native binary.",
    fails_on="0.155.1",
    passes_on="0.156.0",
)
def test_daemon_starts_from_npm_install(codex: Codex, workaround: bool) -> None:
    """`app-server daemon start` works without the standalone installer's files."""
    codex.require("app-server daemon start")
    control(not is_running(codex), "no daemon answers beforehand")
    if workaround:
        codex.home.link("packages/standalone/current/codex", codex.binary)

    codex.run(*DAEMON, "start")
    started = is_running(codex)

    if not started:
        linked = codex.with_homes(home="/home/linked")
        linked.home.link("packages/standalone/current/codex", codex.binary)
        linked.run(*DAEMON, "start")
        control(is_running(linked), "it starts once the binary is linked as a standalone install")
    assert started, "the daemon does not start without a standalone install"


@probe(kind="change", fails_on="0.155.1", passes_on="0.156.0")
def test_daemon_ignores_stale_current(codex: Codex, record: Recorders) -> None:
    """The daemon does not run an old copy left in a real `packages/standalone/current` directory."""
    codex.require("app-server daemon start")
    old_copy = record.command("codex", folder=codex.home / "packages/standalone/current")
    codex.shell(f"{old_copy.command} check")
    control(old_copy.seen == ["codex check"], "running the old copy is recorded")

    def launched() -> bool:
        return any("app-server" in line for line in old_copy.seen)

    start = codex.start(*DAEMON, "start")
    while not launched() and start.exit_code is None:
        codex.settle()

    assert not launched(), "the stale copy was run as the daemon"
    control(is_running(codex), "a daemon answers")


@probe(kind="contract", passes_on="0.158.0", mutation="A naive `ln -sf` updates `current` first.")
def test_daemon_handles_real_current_directory(codex: Codex, guard_off: bool) -> None:
    """A real directory at `packages/app-server-daemon/current` is replaced or refused by name, never linked into."""
    codex.require("app-server daemon start")
    package = codex.home / "packages/app-server-daemon"
    package.write("current/leftover", "from an interrupted install")
    if guard_off:
        codex.shell(f"ln -sf {codex.outside} {package}/current")

    run = codex.run(*DAEMON, "start")

    if "packages/standalone/current" in run.error:
        unsupported("its daemon runs from packages/standalone, and has no package of its own")
    if package.kind("current") == "link":
        control(is_running(codex), "the directory was replaced, and a daemon answers")
        return
    nested = [name for name in (package / "current").list() if package.kind(f"current/{name}") == "link"]
    assert not nested, f"a link was nested inside the real directory: {', '.join(nested)}"
    control(run.exit_code != 0, "with the directory still in place, the start is refused")
    assert "app-server-daemon/current" in run.output, f"the refusal does not name the directory: {run.error}"
