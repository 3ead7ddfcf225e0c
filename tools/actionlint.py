"""Run actionlint, taking it from conda-forge if it is not on PATH."""

import shutil
import subprocess
import sys

from matrix.paths import cache_dir

VERSION = "1.7.12"


def main() -> int | str:
    prefix = cache_dir() / "tools" / f"actionlint-{VERSION}"
    program = shutil.which("actionlint") or prefix / "bin/actionlint"
    if not shutil.which(program):
        conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if not conda:
            return "Install actionlint, or micromamba so that it can be fetched, and run this again."
        options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge", f"--prefix={prefix}"]
        subprocess.run([conda, "create", *options, f"actionlint={VERSION}"], check=True)
    return subprocess.run([program], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
