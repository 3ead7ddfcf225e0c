"""A build hook that leaves overtaken alphas out of the wheel. The public registry has several for each release."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WithoutPastAlphas(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # that reads the checkout's own results
            return
        sys.path.insert(0, self.root)
        from matrix.results.folder import ResultsFolder

        stored, packaged = ResultsFolder(Path(self.root, "site/data"), strict=True), Path(self._scratch.name)
        stored.copy_without_past_alphas(ResultsFolder(packaged))
        build_data["force_include"][str(packaged)] = "matrix/site/data"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
