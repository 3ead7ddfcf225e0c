"""The pytest plugin that runs tasks inside the sandbox."""
