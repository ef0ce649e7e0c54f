"""Guessing sensitive categories with scikit-learn's classifiers."""

from typing import Any, ClassVar

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.single_table.learning.estimators import classified, estimator
from synthcheck.single_table.privacy.base import NO_GUESS, Attacker, CategoricalPrivacyMetric

NARROW = 200
"""Up to this many categories in all, a dense matrix is quicker than a sparse one."""


class CategoricalSklearnAttacker(Attacker):
    """Fits a classifier for each sensitive column, and makes no guess for a key it never saw."""

    SKL_LEARNER: ClassVar[Any]
    one_hot: ClassVar[bool] = True
    pools_rows: ClassVar[bool] = False
    """Whether one row with a weight teaches the model the same as so many equal rows."""

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        levels, options = keys.max(axis=0) + 1, {}
        if self.pools_rows:
            rows, counts = np.unique(np.hstack([keys, secrets]), axis=0, return_counts=True)
            keys, secrets = np.hsplit(rows, [len(levels)])
            options["sample_weight"] = counts
        guesses = np.full((len(asked), secrets.shape[1]), NO_GUESS)
        if (seen := (asked < levels).all(axis=1)).any():
            known, queries = self._matrix(keys, levels), self._matrix(asked[seen], levels)
            for place, labels in enumerate(secrets.T):
                model = estimator(self.SKL_LEARNER)
                if hasattr(model, "n_neighbors"):
                    model.n_neighbors = min(model.n_neighbors, len(labels))
                guesses[seen, place] = classified(model, known, labels, queries, **options)
        return guesses

    def _matrix(self, codes: Array, levels: Array) -> Any:
        if not self.one_hot:
            return codes
        settings = {"categories": list(map(np.arange, levels))}
        sparse = bool(levels.sum() > NARROW)
        encoder = estimator("preprocessing.OneHotEncoder", sparse_output=sparse, **settings)
        return encoder.fit_transform(codes)


class CategoricalKNNAttacker(CategoricalSklearnAttacker):
    """Takes the vote of the five nearest rows."""

    SKL_LEARNER = "neighbors.KNeighborsClassifier"


class CategoricalNBAttacker(CategoricalSklearnAttacker):
    """Uses naive Bayes."""

    SKL_LEARNER = "naive_bayes.CategoricalNB"
    one_hot = False


class CategoricalRFAttacker(CategoricalSklearnAttacker):
    """Uses a random forest of 100 trees."""

    SKL_LEARNER = "ensemble.RandomForestClassifier"


class CategoricalSVMAttacker(CategoricalSklearnAttacker):
    """Uses a support vector machine."""

    SKL_LEARNER = "svm.SVC"
    pools_rows = True


class CategoricalKNN(CategoricalPrivacyMetric):
    """How often the five nearest synthetic rows give a wrong guess. The best score is 1."""

    name = "K-Nearest Neighbors"
    MODEL = CategoricalKNNAttacker


class CategoricalNB(CategoricalPrivacyMetric):
    """How often naive Bayes guesses wrong. The best score is 1.

    >>> import polars as pl
    >>> real = pl.DataFrame({"town": ["a", "b"], "ill": [True, False]})
    >>> CategoricalNB.compute(real, real, key_fields=["town"], sensitive_fields=["ill"])
    0.0
    """

    name = "Categorical NaiveBayesian"
    MODEL = CategoricalNBAttacker


class CategoricalRF(CategoricalPrivacyMetric):
    """How often a random forest guesses wrong. The best score is 1."""

    name = "Categorical Random Forest"
    MODEL = CategoricalRFAttacker


class CategoricalSVM(CategoricalPrivacyMetric):
    """How often a support vector machine guesses wrong. The best score is 1."""

    name = "Support Vector Classifier"
    MODEL = CategoricalSVMAttacker
