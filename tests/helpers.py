import contextlib
import time
from pathlib import Path

# Asks a stand-in release how it is.
HEALTH_PROBE = """
    from matrix import control, unsupported

    def test_health(codex):
        said = codex.run().stdout.strip()
        control(said in ("good", "bad", "old"), "it answers")
        if said == "old":
            unsupported("it is too old")
        assert said == "good", "it is unwell"
"""


def publish_history(registry, words):
    for minor, word in enumerate(words.split(), 1):
        registry.publish_script(f"0.{minor}.0", f"echo {word}")


def until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def running(marker):
    """Whether a process has `marker` in its command line."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if marker.encode() in path.read_bytes():
                return True
    return False


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mounting(*arguments):
    """A command prefix that changes one mount and nothing else."""
    return ["bwrap", "--dev-bind", "/", "/", *map(str, arguments), "--"]
