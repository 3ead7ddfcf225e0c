"""The bubblewrap arguments that both sandboxes share."""

import functools
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from matrix.errors import FaultError

INSIDE = Path("/opt/codex-matrix")
BWRAP = INSIDE / "bin/bwrap"
STAGE = INSIDE / "stage"
VIEWS = INSIDE / "views"
# Places under /usr that hold people's own settings and checkouts.
MASKED = ("/usr/etc", "/usr/local/etc", "/usr/src", "/usr/local/src", "/usr/home")
MANAGED_CONFIG = "/etc/codex"
ROOT_CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")
ONE_ROOT_CERTIFICATE = STAGE / "etc/one-root.crt"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
UID = 1000

ISOLATE = (
    *(
        "--unshare-user",
        "--unshare-net",
        "--unshare-pid",
        "--unshare-ipc",
        "--unshare-uts",
        "--unshare-cgroup-try",
    ),
    *("--uid", str(UID), "--gid", str(UID), "--hostname", "cell"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent"),
)

INSTALL_REMEDY = "Install bubblewrap 0.5 or later (`apt-get install bubblewrap`, or let ./nox do it)."


def find() -> Path:
    if sys.platform != "linux":
        raise FaultError(
            "Probes run only on Linux, under bubblewrap. Use a Linux machine, a virtual machine or WSL 2; "
            "`show`, `diff`, `check` and `site` work here."
        )
    found = shutil.which("bwrap")
    if not found:
        raise FaultError(f"bubblewrap (`bwrap`) is not on PATH, and nothing runs without it. {INSTALL_REMEDY}")
    return Path(found).resolve()


@functools.cache
def version() -> str:
    answer = subprocess.run([find(), "--version"], capture_output=True, text=True, check=False, timeout=30)
    return answer.stdout.strip().removeprefix("bubblewrap ")


def system() -> list[str]:
    """The host's programs and libraries, read-only."""
    arguments = ["--ro-bind", "/usr", "/usr"]
    for path in map(Path, ("/bin", "/sbin", "/lib", "/lib32", "/lib64")):
        if path.is_symlink():
            arguments += ["--symlink", str(path.readlink()), str(path)]
        elif path.is_dir():
            arguments += ["--ro-bind", str(path), str(path)]
    return arguments


def read_only(source: Path, destination: Path) -> list[str]:
    # bubblewrap would make missing parents private, which shuts out the user that root turns into.
    parents = [argument for parent in destination.parents[-2::-1] for argument in ("--dir", str(parent))]
    return [*parents, "--ro-bind", str(source), str(destination)]


def in_place(paths: Iterable[Path]) -> list[str]:
    """Show each path under its own name, unless it is visible already."""
    return [argument for path in not_yet_visible(paths) for argument in read_only(path, path)]


def not_yet_visible(paths: Iterable[Path]) -> list[Path]:
    """Without those that lie in another of them, or among the system's files."""
    system_folders = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives")
    chosen: list[Path] = []
    for path in sorted(set(paths)):
        is_system = any(map(path.is_relative_to, system_folders)) and not any(map(path.is_relative_to, MASKED))
        if path.exists() and not is_system and not any(map(path.is_relative_to, chosen)):
            chosen.append(path)
    return chosen


def scratch(path: str, size: int) -> list[str]:
    return ["--size", str(size), "--tmpfs", path] if can_limit_size() else ["--tmpfs", path]


@functools.cache
def can_limit_size() -> bool:
    """`--size` came in 0.7. Ubuntu 22.04 and RHEL 9 have 0.6, where a scratch folder can take half of the memory."""
    program = BWRAP if BWRAP.exists() else find()
    return b"--size" in subprocess.run([program, "--help"], capture_output=True, check=False, timeout=30).stdout


def explain(output: str) -> str:
    """The remedy for what bubblewrap printed, or nothing if it is not a known refusal."""
    if "RTM_NEWADDR" in output or "setting up uid map" in output:
        return (
            "AppArmor is probably restricting user namespaces. "
            "Run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    if "Unknown option" in output:
        return INSTALL_REMEDY
    if "bwrap:" in output and any(word in output for word in ("namespace", "mount proc", "pivot_root", "make /")):
        return (
            "This system forbids the namespaces that bubblewrap needs. On a host, make sure that "
            "`user.max_user_namespaces` and `kernel.unprivileged_userns_clone` are not 0. In Docker, run as "
            "an ordinary user with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
            "--security-opt systempaths=unconfined`."
        )
    if "Permission denied" in output or "PermissionError" in output or "No module named" in output:
        return (
            "Under root the sandbox runs as user 65534, who must be able to read Python and its packages. "
            "Install them with umask 022, or run as an ordinary user."
        )
    return ""
