"""Metrics of two columns, of a relationship, and of sequences."""

from synthcheck.column_pairs.base import ColumnPairsMetric as ColumnPairsMetric
from synthcheck.column_pairs.statistical import *  # noqa: F403
