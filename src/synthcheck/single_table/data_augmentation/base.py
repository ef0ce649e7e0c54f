"""The kind of metric that compares a classifier trained with and without the synthetic rows."""

from dataclasses import asdict
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from synthcheck.checks.score import Score
from synthcheck.columns.column import Array
from synthcheck.errors import InputTypeError
from synthcheck.single_table.base import SingleTableMetric, unjudged
from synthcheck.single_table.learning.outcomes import (
    Confusion,
    Examples,
    chances,
    check_classifier,
    open_examples,
)
from synthcheck.wording import percent


class BaseDataAugmentationMetric(SingleTableMetric):
    """0.5, plus half of what `metric_name` gains on the validation rows from the synthetic ones.

    The best score is 1, and 0.5 means no change. Each classifier's threshold is set so that the
    `fixed` measure reaches a given value on its own training rows.
    """

    area = "utility"
    metric_name: ClassVar[str]
    fixed: ClassVar[str]

    @classmethod
    async def compare(
        cls,
        sides: tuple[Any, Any, Any],
        metadata: Any,
        table_name: str | None,
        outcome: tuple[Any, Any],
        classifier: Any,
        least: Any,
    ) -> Score:
        """Score the training, synthetic and validation data. `outcome` is a column and a label."""
        option = f"fixed_{cls.fixed}_value"
        if not isinstance(least, Real) or not 0 < float(least) < 1:
            raise InputTypeError(f"{option} must be a number above 0 and below 1.")
        check_classifier(classifier)
        real, synthetic, validation = await open_examples(
            sides, metadata, table_name, prediction_column_name=outcome
        )
        results = [cls._trial(rows, validation, float(least)) for rows in (real, real + synthetic)]
        before, after = (result[f"{cls.metric_name}_score_validation"] for result in results)
        parameters = {"prediction_column_name": outcome[0], "minority_class_label": outcome[1]}
        parameters |= {"classifier": classifier, option: least}
        return unjudged(
            (1 + after - before) / 2,
            f"The {cls.metric_name} is {percent(before)} from the real rows alone, and "
            f"{percent(after)} with the synthetic ones.",
            {
                "real_data_baseline": results[0],
                "augmented_data": results[1],
                "parameters": parameters,
            },
        )

    @classmethod
    def _trial(cls, training: Examples, validation: Examples, least: float) -> dict[str, Any]:
        own, unseen = chances(training, training, validation)
        threshold = cls._threshold(training.outcome, own, least)
        trained = Confusion.of(training.outcome, own >= threshold)
        tested = Confusion.of(validation.outcome, unseen >= threshold)
        return {
            f"{cls.fixed}_score_training": getattr(trained, cls.fixed),
            "recall_score_validation": tested.recall,
            "precision_score_validation": tested.precision,
            "prediction_counts_validation": asdict(tested),
        }

    @classmethod
    def _threshold(cls, outcome: Array, ratings: Array, least: float) -> float:
        """Give the lowest threshold at which the fixed measure is nearest above `least`, or 1."""
        thresholds, places = np.unique(ratings, return_inverse=True)
        found, chosen = (np.bincount(places, w)[::-1].cumsum()[::-1] for w in (outcome, None))
        reached = found / (chosen if cls.fixed == "precision" else found[0])
        excess = np.where(reached >= least, reached, np.inf)
        return float(thresholds[excess.argmin()]) if np.isfinite(excess).any() else 1.0
