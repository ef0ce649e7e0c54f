"""Whether a classifier can tell a synthetic database from the real one."""
