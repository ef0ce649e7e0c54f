"""One file for each metric."""

from synthcheck.multi_table.statistical.cardinality_shape_similarity import (
    CardinalityShapeSimilarity,
)
from synthcheck.multi_table.statistical.cardinality_statistic_similarity import (
    CardinalityStatisticSimilarity,
)
from synthcheck.multi_table.statistical.constraint_adherence import ConstraintAdherence

__all__ = ["CardinalityShapeSimilarity", "CardinalityStatisticSimilarity", "ConstraintAdherence"]
