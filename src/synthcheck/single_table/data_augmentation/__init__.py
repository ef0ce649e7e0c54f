"""Whether adding synthetic rows to the real ones makes a classifier better."""

from synthcheck.single_table.data_augmentation.binary_classifier_precision_efficacy import (
    BinaryClassifierPrecisionEfficacy,
)
from synthcheck.single_table.data_augmentation.binary_classifier_recall_efficacy import (
    BinaryClassifierRecallEfficacy,
)

__all__ = ["BinaryClassifierPrecisionEfficacy", "BinaryClassifierRecallEfficacy"]
