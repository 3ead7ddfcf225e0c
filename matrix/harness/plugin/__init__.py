"""The pytest plugin that runs a plan's tasks inside the sandbox."""

pytest_plugins = [f"{__name__}.{module}" for module in ("items", "fixtures", "verdicts", "proof")]
