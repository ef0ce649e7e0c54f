"""Every check that `evaluate` and the reports run: one module each, listed in `catalogue`."""
