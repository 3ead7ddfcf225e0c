"""Two nested bubblewraps: one around a whole pytest run, and one around each cell."""
