"""Running jobs in the sandbox, on releases that are fetched meanwhile."""
