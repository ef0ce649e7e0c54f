"""Metrics of one table."""

from synthcheck import column_pairs, single_column
from synthcheck.metadata.model import CONTINUOUS
from synthcheck.single_table.averages import TableAverage
from synthcheck.single_table.base import SingleTableMetric as SingleTableMetric
from synthcheck.single_table.detection import *  # noqa: F403
from synthcheck.single_table.detection.base import DetectionMetric as DetectionMetric
from synthcheck.single_table.detection.sklearn import (
    ScikitLearnClassifierDetectionMetric as ScikitLearnClassifierDetectionMetric,
)
from synthcheck.single_table.efficacy import *  # noqa: F403
from synthcheck.single_table.equalized_odds import (
    EqualizedOddsImprovement as EqualizedOddsImprovement,
)
from synthcheck.single_table.gaussian_mixture import GMLogLikelihood as GMLogLikelihood
from synthcheck.single_table.new_row_synthesis import NewRowSynthesis as NewRowSynthesis
from synthcheck.single_table.privacy import *  # noqa: F403
from synthcheck.single_table.table_structure import TableStructure as TableStructure

BoundaryAdherence = TableAverage.over(single_column.BoundaryAdherence)
CategoryCoverage = TableAverage.over(single_column.CategoryCoverage)
CSTest = TableAverage.over(single_column.CSTest)
KSComplement = TableAverage.over(single_column.KSComplement)
MissingValueSimilarity = TableAverage.over(single_column.MissingValueSimilarity, CONTINUOUS)
RangeCoverage = TableAverage.over(single_column.RangeCoverage)
StatisticSimilarity = TableAverage.over(single_column.StatisticSimilarity)
TVComplement = TableAverage.over(single_column.TVComplement)
ContingencySimilarity = TableAverage.over(column_pairs.ContingencySimilarity)
CorrelationSimilarity = TableAverage.over(column_pairs.CorrelationSimilarity)
ContinuousKLDivergence = TableAverage.over(
    column_pairs.ContinuousKLDivergence, frozenset({"numerical"})
)
DiscreteKLDivergence = TableAverage.over(column_pairs.DiscreteKLDivergence)
