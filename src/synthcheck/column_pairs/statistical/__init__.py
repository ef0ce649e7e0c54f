"""One file for each metric."""

from synthcheck.column_pairs.statistical.cardinality_boundary_adherence import (
    CardinalityBoundaryAdherence,
)
from synthcheck.column_pairs.statistical.contingency_similarity import ContingencySimilarity
from synthcheck.column_pairs.statistical.correlation_similarity import CorrelationSimilarity
from synthcheck.column_pairs.statistical.inter_row_msas import InterRowMSAS
from synthcheck.column_pairs.statistical.kl_divergence import (
    ContinuousKLDivergence,
    DiscreteKLDivergence,
)
from synthcheck.column_pairs.statistical.referential_integrity import ReferentialIntegrity
from synthcheck.column_pairs.statistical.statistic_msas import StatisticMSAS

__all__ = [
    "CardinalityBoundaryAdherence",
    "ContingencySimilarity",
    "ContinuousKLDivergence",
    "CorrelationSimilarity",
    "DiscreteKLDivergence",
    "InterRowMSAS",
    "ReferentialIntegrity",
    "StatisticMSAS",
]
