"""Seeded scikit-learn models. The library is imported only when one is made."""

import importlib
from typing import Any

import numpy as np

from synthcheck.columns.column import Array


def estimator(model: Any, **settings: Any) -> Any:
    """Make a model from its class, or from its path in scikit-learn, such as `svm.SVC`."""
    if isinstance(model, str):
        module, _, name = model.rpartition(".")
        model = getattr(importlib.import_module(f"sklearn.{module}"), name)
    return seeded(model(**settings))


def seeded(model: Any) -> Any:
    """Seed a model that would otherwise draw from NumPy's global generator."""
    if getattr(model, "random_state", 0) is None:
        model.random_state = 0
    return model


def classified(model: Any, known: Any, labels: Array, asked: Any, **options: Any) -> Array:
    """Fit a classifier and predict. With one label there is nothing to learn."""
    if (labels == labels[0]).all():
        return np.full(asked.shape[0], labels[0])
    return model.fit(known, labels, **options).predict(asked)
