"""Work that is slow, and that tests in several workers need."""

import fcntl
import os


def made_once(tmp_path_factory, name, make):
    """A path that the first test to ask for it fills, by calling `make` with it."""
    own = tmp_path_factory.getbasetemp()
    path = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path
