"""The audit of stored history, in `verify`."""


def test_a_doubt_that_a_sweep_raises_is_in_its_summary_and_fails_no_other_change(cli, registry):
    for minor in (1, 2):
        registry.publish_script(f"0.{minor}.0", f"echo {'bad' * minor}")
    probe = "def test_health(codex):\n    assert not (said := codex.run().stdout), said"
    shared = ["--probes", cli.write("test_health.py", probe), "--results=results"]
    cli("sweep", *shared, "--summary=summary.md")
    assert "it fails for another cause from 0.2.0" in (cli.folder / "summary.md").read_text()
    assert len(cli.json("verify", "--history", *shared, status=1)["doubts"]) == 1
    assert len(cli.json("verify", "--history", "--changed", *shared)["doubts"]) == 1
