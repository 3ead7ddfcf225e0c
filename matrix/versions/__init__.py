"""Version names, what people type to select them, and npm ranges."""

from matrix.versions.name import Version
from matrix.versions.spec import Spec, select

__all__ = ["Spec", "Version", "select"]
