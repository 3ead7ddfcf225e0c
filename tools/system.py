"""Install missing system programs with the system's package manager. Needs only the standard library."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
MANAGERS = {
    "apt-get": ["install", "--yes", "--quiet", "--no-install-recommends"],
    "dnf": ["install", "--assumeyes"],
    "zypper": ["--non-interactive", "install"],
    "pacman": ["--sync", "--needed", "--noconfirm"],
    "apk": ["add"],
}
PACKAGES = {"bwrap": "bubblewrap", "venv": f"python3.{sys.version_info.minor}-venv"}


def browser() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def present(program: str) -> bool:
    if program == "venv":
        return importlib.util.find_spec("ensurepip") is not None
    return bool(browser() if program == "chromium" else shutil.which(program))


def main(programs: list[str]) -> str | None:
    """Returns what went wrong, if anything did."""
    missing = [PACKAGES.get(program, program) for program in programs if not present(program)]
    if not missing or sys.platform != "linux":  # elsewhere, codex-matrix itself says what cannot work
        return None
    manager = next(filter(shutil.which, MANAGERS), None)
    if not manager:
        return f"Install {', '.join(missing)} with your package manager, and run this again."
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    commands = [[*sudo, manager, *MANAGERS[manager], *missing]]
    if manager == "apt-get":
        commands.insert(0, [*sudo, manager, "update", "--quiet"])
    shown = " && ".join(map(shlex.join, commands))
    print(f"Missing: {', '.join(missing)}. Installing with: {shown}", file=sys.stderr, flush=True)
    try:
        for command in commands:  # an update fails for one bad source, and the install may still work
            subprocess.run(command, stdout=sys.stderr, check=command is commands[-1])
    except (OSError, subprocess.CalledProcessError) as error:
        return f"That did not work ({error}). Have an administrator run it, and run this again."
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
