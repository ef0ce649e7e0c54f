"""Whether a classifier can tell synthetic rows from real ones."""

from synthcheck.single_table.detection.sklearn import LogisticDetection, SVCDetection

__all__ = ["LogisticDetection", "SVCDetection"]
