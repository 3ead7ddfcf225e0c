"""Jobs that run in a cell as probes do, but return data instead of a verdict."""
