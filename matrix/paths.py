"""Where the project's own files are, in a checkout and in an installed copy."""

import os
from pathlib import Path

from matrix.errors import UsageError

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "probes").is_dir()
_ROOT = PACKAGE if INSTALLED else PACKAGE.parent

PROBES = _ROOT / "probes"
SITE = _ROOT / "site"
DATA = SITE / "data"


def cache_dir() -> Path:
    import platformdirs

    try:
        chosen = os.environ.get("CODEX_MATRIX_CACHE") or platformdirs.user_cache_dir("codex-matrix", appauthor=False)
        return Path(chosen).expanduser().absolute()
    except RuntimeError:
        raise UsageError("This user has no home folder for the cache. Set HOME or CODEX_MATRIX_CACHE.") from None
