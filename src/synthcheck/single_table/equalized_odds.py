"""Whether a classifier that learns from the synthetic rows treats a group more evenly."""

from dataclasses import asdict
from typing import Any

import numpy as np

from synthcheck.checks.score import Score, Side, Undefined
from synthcheck.errors import InputError
from synthcheck.single_table.base import SingleTableMetric, unjudged
from synthcheck.single_table.learning.outcomes import (
    Confusion,
    Examples,
    chances,
    check_classifier,
    open_examples,
)
from synthcheck.wording import percent

FEWEST_ROWS = 5


class EqualizedOddsImprovement(SingleTableMetric):
    """0.5, plus half of the fairness that XGBoost gains by learning from the synthetic rows.

    The best score is 1, and 0.5 means no change from the real rows. Fairness is 1 minus the wider
    of two gaps on the validation rows, between those with `sensitive_column_value` and the rest:
    that in the true positive rate, and that in the false positive rate.
    """

    area = "utility"

    @classmethod
    async def score(  # type: ignore[override]
        cls,
        real_training_data: Any,
        synthetic_data: Any,
        real_validation_data: Any,
        metadata: Any,
        table_name: str | None,
        prediction_column_name: str,
        positive_class_label: Any,
        sensitive_column_name: str,
        sensitive_column_value: Any,
        classifier: str = "XGBoost",
    ) -> Score:
        check_classifier(classifier)
        real, synthetic, validation = await open_examples(
            (real_training_data, synthetic_data, real_validation_data),
            metadata,
            table_name,
            prediction_column_name=(prediction_column_name, positive_class_label),
            sensitive_column_name=(sensitive_column_name, sensitive_column_value),
        )
        _require_examples(real, "real")
        _require_examples(synthetic, "synthetic")
        results = [_trial(rows, validation, sensitive_column_value) for rows in (real, synthetic)]
        before, after = (result["equalized_odds"] for result in results)
        return unjudged(
            (1 + after - before) / 2,
            f"The groups' error rates differ by up to {percent(1 - before)} after learning from "
            f"the real rows, and {percent(1 - after)} from the synthetic ones.",
            {"real_training_data": results[0], "synthetic_data": results[1]},
        )


def _require_examples(rows: Examples, side: Side) -> None:
    if np.bincount(2 * rows.marks[1] + rows.outcome, minlength=4).min() < FEWEST_ROWS:
        reason = (
            f"The {side} data needs {FEWEST_ROWS} positive and {FEWEST_ROWS} negative rows, "
            "both in the sensitive group and outside it."
        )
        raise Undefined(side, reason, InputError)


def _trial(training: Examples, validation: Examples, group: Any) -> dict[str, Any]:
    predicted, member = chances(training, validation)[0] > 0.5, validation.marks[1]
    inside, outside = (
        Confusion.of(validation.outcome[rows], predicted[rows]) for rows in (member, ~member)
    )
    gaps = inside.recall - outside.recall, inside.false_alarms - outside.false_alarms
    counts = {f"{group}=True": asdict(inside), f"{group}=False": asdict(outside)}
    return {"equalized_odds": 1 - max(map(abs, gaps)), "prediction_counts_validation": counts}
