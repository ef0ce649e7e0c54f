"""Tables whose rows are on Spark: the user's frames, and files that executors read."""
