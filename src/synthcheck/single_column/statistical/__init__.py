"""One file for each metric."""

from synthcheck.single_column.statistical.boundary_adherence import BoundaryAdherence
from synthcheck.single_column.statistical.category_adherence import CategoryAdherence
from synthcheck.single_column.statistical.category_coverage import CategoryCoverage
from synthcheck.single_column.statistical.cstest import CSTest
from synthcheck.single_column.statistical.datetime_format_adherence import DatetimeFormatAdherence
from synthcheck.single_column.statistical.key_uniqueness import KeyUniqueness
from synthcheck.single_column.statistical.kscomplement import KSComplement
from synthcheck.single_column.statistical.missing_value_similarity import MissingValueSimilarity
from synthcheck.single_column.statistical.range_coverage import RangeCoverage
from synthcheck.single_column.statistical.regex_format_adherence import RegexFormatAdherence
from synthcheck.single_column.statistical.sequence_length_similarity import SequenceLengthSimilarity
from synthcheck.single_column.statistical.statistic_similarity import StatisticSimilarity
from synthcheck.single_column.statistical.tv_complement import TVComplement

__all__ = [
    "BoundaryAdherence",
    "CSTest",
    "CategoryAdherence",
    "CategoryCoverage",
    "DatetimeFormatAdherence",
    "KSComplement",
    "KeyUniqueness",
    "MissingValueSimilarity",
    "RangeCoverage",
    "RegexFormatAdherence",
    "SequenceLengthSimilarity",
    "StatisticSimilarity",
    "TVComplement",
]
