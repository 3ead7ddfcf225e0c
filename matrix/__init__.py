"""The names that a probe imports. `docs/probes.md` is the reference.

They load on first use, so that commands which only read results start fast and on any OS.
"""

import importlib.util
from typing import TYPE_CHECKING

__version__ = "2.0.0"

if TYPE_CHECKING:
    from matrix.harness.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return importlib.import_module("matrix.harness.api").__all__
        submodule = name.startswith("_") or importlib.util.find_spec(f"{__name__}.{name}")
        if not submodule and name in (api := importlib.import_module("matrix.harness.api")).__all__:
            return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
