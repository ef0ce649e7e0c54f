"""Metrics of one column."""

from synthcheck.single_column.base import SingleColumnMetric as SingleColumnMetric
from synthcheck.single_column.statistical import *  # noqa: F403
