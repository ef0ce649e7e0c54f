"""The kind of metric that trains a classifier on rows joined from several tables."""

from synthcheck.multi_table.base import MultiTableMetric


class DetectionMetric(MultiTableMetric):
    """How hard it is to tell the synthetic database from the real one. The best score is 1."""

    area = "utility"
