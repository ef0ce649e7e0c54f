"""Whether synthetic rows raise a classifier's recall."""

from typing import Any

from synthcheck.checks.score import Score
from synthcheck.single_table.data_augmentation.base import BaseDataAugmentationMetric


class BinaryClassifierRecallEfficacy(BaseDataAugmentationMetric):
    """How much synthetic rows raise XGBoost's recall, at a fixed precision in training.

    Recall is the share of the minority class that it finds. The best score is 1, and 0.5
    means no change.
    """

    name = "Binary Classifier Recall Efficacy"
    metric_name = "recall"
    fixed = "precision"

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
        fixed_precision_value: float = 0.9,
    ) -> Score:
        sides = real_training_data, synthetic_data, real_validation_data
        outcome = prediction_column_name, minority_class_label
        return await cls.compare(
            sides, metadata, table_name, outcome, classifier, fixed_precision_value
        )
