"""What the metrics that fit a model share: their rows, matrices and seeded estimators."""
