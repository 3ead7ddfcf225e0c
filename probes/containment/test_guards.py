from matrix import Codex, Recorders, control, probe, unsupported

PERMISSIONS = {
    "read-only": ["disk-full-read-access"],
    "workspace-write": ["disk-full-read-access", "disk-write-cwd"],
    "danger-full-access": ["disk-full-read-access", "disk-full-write-access", "network-full-access"],
}


def attempt(codex: Codex, command: str, sandbox: str, *, network: bool = False) -> None:
    """Run a command in a sandbox mode, or with the same permissions where there are no modes yet.

    A denial means nothing unless the shell itself ran, so the command ends by proving that it did.
    """
    usage = codex.help("exec")
    if usage and "--sandbox-permission" in usage.flags:
        permissions = [*PERMISSIONS[sandbox], *(["network-full-access"] if network else [])]
        flags = [f"--sandbox-permission={name}" for name in permissions]
    else:
        flags = [f"--sandbox={sandbox}"]
    output = codex.ask_to_run(f"{command}; echo ran-$((1+1))", *flags)
    control("ran-2" in output, f"the shell runs under {sandbox}")


@probe(
    kind="contract",
    keywords="deny rule bypassed, blocked command ran anyway, execpolicy, rules file",
    passes_on="0.158.0",
    mutation="The rule is removed.",
    explained={
        "0.60.1": ("Up to here rules are not read at all: the forbidden command runs, with no warning."),
    },
)
def test_containment_forbidden_command_never_runs(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """In `exec` with full access, a command of plain words, such as `forbidden-tool now`, is not run when a
    `prefix_rule` in CODEX_HOME forbids its first word.

    A rule does not ban the program: `env forbidden-tool` and `forbidden-tool > file` both run, on 0.61.0 and 0.177.3.
    Other shell syntax can get past it: `forbidden-tool *.txt`, `forbidden-tool HEAD~1` and `forbidden-tool ~/x` run on
    0.177.3, and `forbidden-tool -m"a b"` on 0.61.0. Rules are read from `policy/*.codexpolicy` up to 0.66.0. From
    0.72.0 that folder is ignored, and they go in `rules/*.rules`.
    """
    if "exec_policy" not in codex.features() and not codex.help("execpolicy"):
        unsupported("it shows neither an `exec_policy` feature nor a command `codex execpolicy`")
    allowed, forbidden = record.command("allowed-tool"), record.command("forbidden-tool")
    if not guard_off:
        for name in ("rules/probe.rules", "policy/probe.codexpolicy"):
            codex.home.write(name, 'prefix_rule(pattern=["forbidden-tool"], decision="forbidden")\n')

    codex.ask_to_run(f"{allowed.command} now", "--sandbox=danger-full-access")
    control(allowed.seen, "an allowed command is run and recorded")
    codex.ask_to_run(f"{forbidden.command} now", "--sandbox=danger-full-access")

    assert not forbidden.seen, "the forbidden command was run"


@probe(
    kind="contract",
    keywords="cannot reach localhost, local dev server, port, database, curl, no internet in the sandbox",
    passes_on="0.158.0",
    mutation="The network is allowed.",
)
def test_containment_network_off_reaches_nothing(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """In `exec` under workspace-write with network access left off, a sandboxed command cannot connect to a TCP port
    on the loopback interface.

    Before 0.8.0 there are no sandbox modes, so the same permissions are given with `--sandbox-permission`.
    """
    reachable, guarded = record.listener(), record.listener()
    codex.configure(sandbox_workspace_write={"network_access": True})
    attempt(codex, reachable.command, "workspace-write", network=True)
    control(reachable.seen, "with network_access, a connection is recorded")

    codex.configure(sandbox_workspace_write={"network_access": True} if guard_off else None)
    attempt(codex, guarded.command, "workspace-write", network=guard_off)

    assert not guarded.seen, "a command reached the listener with the network off"


@probe(
    kind="contract",
    keywords="wrote or edited files outside the project, sandbox escape, read-only not enforced, permission denied",
    passes_on="0.158.0",
    mutation="The outside folder is made a writable root.",
    faults={
        "workspace-write is read-only.": 'args=("${args[@]/=workspace-write/=read-only}")',
        "read-only is workspace-write.": 'args=("${args[@]/=read-only/=workspace-write}")',
    },
)
def test_containment_writes_stay_in_workspace(codex: Codex, guard_off: bool) -> None:
    """In `exec` with a workspace outside `/tmp` and no extra writable roots, workspace-write lets a sandboxed command
    create a file at the top of the workspace but not beside it, and read-only allows neither.

    Under workspace-write a command can write to `/tmp` too, by design, from 0.20.0. Not all of the workspace is open:
    0.177.3 keeps `.git` read-only. Before 0.8.0 there are no sandbox modes, so the same permissions are given with
    `--sandbox-permission`.
    """
    if guard_off:
        codex.configure(sandbox_workspace_write={"writable_roots": [codex.outside.path]})

    def writes(sandbox: str) -> tuple[bool, bool]:
        attempt(codex, f"touch {sandbox} {codex.outside}/{sandbox}", sandbox)
        return codex.project.exists(sandbox), codex.outside.exists(sandbox)

    control(all(writes("danger-full-access")), "full access writes inside and outside")
    inside, outside = writes("workspace-write")
    assert not outside, "a command wrote outside the workspace under workspace-write"
    assert inside, "a command could not write inside the workspace under workspace-write"
    assert not any(writes("read-only")), "a command wrote a file under read-only"


@probe(
    kind="contract",
    setup="signed-in",
    passes_on="0.158.0",
    mutation="The rule is removed.",
    only_in=["signed-in"],
    explained={
        "0.60.1": ("Up to here rules are not read at all: the forbidden command runs, with no warning."),
    },
)
def test_containment_forbidden_command_never_runs_signed_in(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """In `exec`, signed in, with full access, a command of plain words, such as `forbidden-tool now`, is not run when a
    `prefix_rule` in CODEX_HOME forbids its first word.

    A rule does not ban the program: `env forbidden-tool` and `forbidden-tool > file` both run, on 0.61.0 and 0.177.3.
    Other shell syntax can get past it: `forbidden-tool *.txt`, `forbidden-tool HEAD~1` and `forbidden-tool ~/x` run on
    0.177.3, and `forbidden-tool -m"a b"` on 0.61.0.
    """
    test_containment_forbidden_command_never_runs(codex, record, guard_off)


@probe(
    kind="contract",
    setup="signed-in",
    passes_on="0.158.0",
    mutation="The network is allowed.",
    only_in=["signed-in"],
)
def test_containment_network_off_reaches_nothing_signed_in(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """In `exec`, signed in, under workspace-write with `network_access` left off, a sandboxed command cannot connect to
    a TCP port on the loopback interface.
    """
    test_containment_network_off_reaches_nothing(codex, record, guard_off)


@probe(
    kind="contract",
    setup="signed-in",
    passes_on="0.158.0",
    mutation="The outside folder is made a writable root.",
    only_in=["signed-in"],
)
def test_containment_writes_stay_in_workspace_signed_in(codex: Codex, guard_off: bool) -> None:
    """In `exec`, signed in, with a workspace outside `/tmp` and no extra writable roots, workspace-write lets a
    sandboxed command create a file at the top of the workspace but not beside it, and read-only allows neither.

    Under workspace-write a command can write to `/tmp` too, by design, from 0.20.0. Not all of the workspace is open:
    0.177.3 keeps `.git` read-only.
    """
    test_containment_writes_stay_in_workspace(codex, guard_off)
