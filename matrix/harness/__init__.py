"""What probes drive, and the pytest plugin that turns their outcomes into statuses."""
