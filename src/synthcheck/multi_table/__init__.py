"""Metrics of a database."""

from synthcheck import column_pairs, single_column
from synthcheck.metadata.model import CONTINUOUS
from synthcheck.multi_table.base import DatabaseAverage
from synthcheck.multi_table.base import MultiTableMetric as MultiTableMetric
from synthcheck.multi_table.detection.base import DetectionMetric as DetectionMetric
from synthcheck.multi_table.detection.parent_child import (
    LogisticParentChildDetection as LogisticParentChildDetection,
)
from synthcheck.multi_table.detection.parent_child import (
    ParentChildDetectionMetric as ParentChildDetectionMetric,
)
from synthcheck.multi_table.detection.parent_child import (
    SVCParentChildDetection as SVCParentChildDetection,
)
from synthcheck.multi_table.multi_single_table import LogisticDetection as LogisticDetection
from synthcheck.multi_table.multi_single_table import (
    MultiSingleTableMetric as MultiSingleTableMetric,
)
from synthcheck.multi_table.multi_single_table import SVCDetection as SVCDetection
from synthcheck.multi_table.new_row_synthesis import NewRowSynthesis as NewRowSynthesis
from synthcheck.multi_table.statistical import *  # noqa: F403

BoundaryAdherence = DatabaseAverage.over(single_column.BoundaryAdherence)
CategoryCoverage = DatabaseAverage.over(single_column.CategoryCoverage)
CSTest = DatabaseAverage.over(single_column.CSTest)
KSComplement = DatabaseAverage.over(single_column.KSComplement)
MissingValueSimilarity = DatabaseAverage.over(single_column.MissingValueSimilarity, CONTINUOUS)
RangeCoverage = DatabaseAverage.over(single_column.RangeCoverage)
StatisticSimilarity = DatabaseAverage.over(single_column.StatisticSimilarity)
TVComplement = DatabaseAverage.over(single_column.TVComplement)
ContingencySimilarity = DatabaseAverage.over(column_pairs.ContingencySimilarity)
CorrelationSimilarity = DatabaseAverage.over(column_pairs.CorrelationSimilarity)
