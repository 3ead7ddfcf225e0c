"""The facts about this machine that are stored beside results."""

import platform

from matrix import __version__
from matrix.releases.layout import Platform
from matrix.results.model import Environment
from matrix.sandbox import bwrap


def environment() -> Environment:
    return Environment(
        platform=Platform.here().name,
        kernel=platform.release(),
        bubblewrap=bwrap.version(),
        harness=__version__,
    )
