"""The boosted trees that the utility checks fit. scikit-learn is imported on first use."""

from functools import cache
from typing import Any

from synthcheck.checks.utility.encoder import Categories, Encoder


def boosted_trees(encoder: Encoder, classify: bool, **settings: Any) -> Any:
    """Give a seeded, unfitted model for `encoder.for_trees`."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    categories = [isinstance(part, Categories) for part in encoder.parts]
    usual = {"max_iter": 40, "learning_rate": 0.2, "early_stopping": False, "random_state": 0}
    return OnOneThread(kind(categorical_features=categories, **usual | settings))


class OnOneThread:
    """A model whose methods keep OpenMP to one thread.

    The models are small, and on busy cores the waiting threads make a fit many times slower.
    """

    def __init__(self, model: Any) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._model, name)
        return _openmp().wrap(limits=1)(found) if callable(found) else found


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
