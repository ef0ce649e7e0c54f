"""One file for each metric."""

from synthcheck.multi_table.statistical.cardinality_shape_similarity import (
    CardinalityShapeSimilarity,
)
from synthcheck.multi_table.statistical.cardinality_statistic_similarity import (
    CardinalityStatisticSimilarity,
)

__all__ = ["CardinalityShapeSimilarity", "CardinalityStatisticSimilarity"]
