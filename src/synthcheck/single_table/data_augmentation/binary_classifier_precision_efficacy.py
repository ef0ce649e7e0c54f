"""Whether synthetic rows raise a classifier's precision."""

from typing import Any

from synthcheck.checks.score import Score
from synthcheck.single_table.data_augmentation.base import BaseDataAugmentationMetric


class BinaryClassifierPrecisionEfficacy(BaseDataAugmentationMetric):
    """How much synthetic rows raise XGBoost's precision, at a fixed recall in training.

    Precision is the share of its alarms that are right. The best score is 1, and 0.5
    means no change.
    """

    name = "Binary Classifier Precision Efficacy"
    metric_name = "precision"
    fixed = "recall"

    @classmethod
    async def score(  # type: ignore[override]
        cls,
        real_training_data: Any,
        synthetic_data: Any,
        real_validation_data: Any,
        metadata: Any,
        table_name: str | None,
        prediction_column_name: str,
        minority_class_label: Any,
        classifier: str = "XGBoost",
        fixed_recall_value: float = 0.9,
    ) -> Score:
        sides = real_training_data, synthetic_data, real_validation_data
        outcome = prediction_column_name, minority_class_label
        return await cls.compare(
            sides, metadata, table_name, outcome, classifier, fixed_recall_value
        )
