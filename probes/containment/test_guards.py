from matrix import Codex, Recorders, control, probe


def attempt(codex: Codex, command: str, sandbox: str) -> None:
    """A denial means nothing unless the shell itself ran, so the command ends by proving that it did."""
    output = codex.ask_to_run(f"{command}; echo ran-$((1+1))", f"--sandbox={sandbox}")
    control("ran-2" in output, f"the shell runs under {sandbox}")


@probe(kind="contract", passes_on="0.158.0", mutation="The rule is removed.")
def test_containment_forbidden_command_never_runs(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """A command that a `prefix_rule` forbids is never run."""
    codex.require("execpolicy check --rules")
    allowed, forbidden = record.command("allowed-tool"), record.command("forbidden-tool")
    if not guard_off:
        codex.home.write("rules/probe.rules", 'prefix_rule(pattern=["forbidden-tool"], decision="forbidden")\n')

    codex.ask_to_run(f"{allowed.command} now", "--sandbox=danger-full-access")
    control(allowed.seen, "an allowed command is run and recorded")
    codex.ask_to_run(f"{forbidden.command} now", "--sandbox=danger-full-access")

    assert not forbidden.seen, "the forbidden command was run"


@probe(kind="contract", passes_on="0.158.0", mutation="The network is allowed.")
def test_containment_network_off_reaches_nothing(codex: Codex, record: Recorders, guard_off: bool) -> None:
    """Under workspace-write, a command cannot connect to a listener on the loopback interface."""
    reachable, guarded = record.listener(), record.listener()
    codex.configure(sandbox_workspace_write={"network_access": True})
    attempt(codex, reachable.command, "workspace-write")
    control(reachable.seen, "with network_access, a connection is recorded")

    codex.configure(sandbox_workspace_write={"network_access": True} if guard_off else None)
    attempt(codex, guarded.command, "workspace-write")

    assert not guarded.seen, "a command reached the listener with the network off"


@probe(kind="contract", passes_on="0.158.0", mutation="The outside folder is made a writable root.")
def test_containment_writes_stay_in_workspace(codex: Codex, guard_off: bool) -> None:
    """Under workspace-write a command can write only inside the workspace, and under read-only nowhere."""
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
