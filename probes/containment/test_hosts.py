from matrix import Codex, Host, control, probe

OLD_BUBBLEWRAP = """
[ "$1" = --help ] && { "$real" --help | grep -v -- --argv0; exit; }
[[ " $* " == *" --argv0 "* ]] && { echo "bwrap: Unknown option --argv0" >&2; exit 1; }
exec "$real" "$@"
"""


def runs_a_command(codex: Codex) -> bool:
    return "ran-2" in codex.ask_to_run("echo ran-$((1+1))", codex.workspace_write)


@probe(
    kind="change",
    upstream=["openai/codex#19162"],
    symptoms=["bwrap: Creating new namespace failed", "No permissions to create a new namespace"],
    keywords="every command fails in Docker or a container, user namespaces, bubblewrap",
    fails_on="0.115.0",
    passes_on="0.114.0",
    explained={"0.115.0": "Commands now run under bubblewrap, which needs a user namespace. Landlock did not."},
)
def test_sandbox_runs_without_user_namespaces(codex: Codex, host: Host) -> None:
    """Under workspace-write, a command of `exec` runs on a host that refuses new user namespaces."""
    control(runs_a_command(codex), "it runs on the usual host")
    host.forbid_user_namespaces()
    assert runs_a_command(codex), "no sandboxed command runs without user namespaces"


@probe(
    kind="bug",
    upstream=["openai/codex#15617"],
    symptoms=["bwrap: Unknown option --argv0"],
    keywords="every command fails on Ubuntu 22.04 or Debian 12, old bubblewrap",
    fails_on="0.116.0",
    passes_on="0.117.0",
    explained={
        "0.116.0": "Codex now prefers /usr/bin/bwrap to its own, and passes it `--argv0`.",
        "0.117.0": "Codex no longer passes `--argv0` to a bwrap whose help does not list it.",
    },
)
def test_sandbox_runs_with_old_bubblewrap(codex: Codex, host: Host) -> None:
    """Under workspace-write, a command of `exec` runs when /usr/bin/bwrap does not know `--argv0`."""
    control(runs_a_command(codex), "it runs on the usual host")
    host.replace_bwrap(OLD_BUBBLEWRAP)
    assert runs_a_command(codex), "no sandboxed command runs with a bubblewrap that lacks `--argv0`"
