"""What follows from results: pure functions, with no file, network or sandbox."""
