import subprocess
import sys

from tests.conftest import ROOT

WITHOUT_UNIX = """
import sys, pytest
for name in ("fcntl", "grp", "isal", "pty", "pwd", "resource", "termios"):
    sys.modules[name] = None
sys.exit(pytest.main(["--collect-only", "-q", "tests/unit"]))
"""


def test_the_quick_tests_import_nothing_that_only_unix_has():
    done = subprocess.run([sys.executable, "-c", WITHOUT_UNIX], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
