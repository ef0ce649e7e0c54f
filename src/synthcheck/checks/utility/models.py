"""The boosted trees that the utility checks fit. scikit-learn is imported on first use."""

from typing import Any

from synthcheck.checks.utility.encoder import Categories, Encoder


def boosted_trees(encoder: Encoder, classify: bool, **settings: Any) -> Any:
    """Give a seeded, unfitted model for `encoder.for_trees`."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    categories = [isinstance(part, Categories) for part in encoder.parts]
    usual = {"max_iter": 40, "learning_rate": 0.2, "early_stopping": False, "random_state": 0}
    return kind(categorical_features=categories, **usual | settings)
