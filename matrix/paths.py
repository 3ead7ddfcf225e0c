"""Where the project's own files are, in a checkout and in an installed copy."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "probes").is_dir()
_ROOT = PACKAGE if INSTALLED else PACKAGE.parent

PROBES = _ROOT / "probes"
SITE = _ROOT / "site"
DATA = SITE / "data"


def cache_dir() -> Path:
    if chosen := os.environ.get("CODEX_MATRIX_CACHE"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("codex-matrix", appauthor=False)
