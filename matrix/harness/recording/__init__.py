"""What scenarios share: the work that the fake model does, and the ways to turn what happened into facts."""
