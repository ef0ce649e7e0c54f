"""The Quality Report."""

from synthcheck.arguments import check_threshold
from synthcheck.reports.base_report import BaseReport
from synthcheck.reports.properties.base import Settings
from synthcheck.reports.properties.quality import QUALITY


class QualityReport(BaseReport):
    """Is the synthetic data like the real data? The best score is 1.

    A pair of columns counts if its real correlation is above `real_correlation_threshold`, or its
    real Cramér's V above `real_association_threshold`. Set them before calling `generate`.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> report = QualityReport()
    >>> report.generate(real, real, metadata, verbose=False)
    >>> report.get_score()
    1.0
    """

    _properties = QUALITY

    def __init__(self) -> None:
        super().__init__()
        self.real_correlation_threshold = Settings.real_correlation_threshold
        self.real_association_threshold = Settings.real_association_threshold

    def _settings(self) -> Settings:
        check_threshold(self.real_correlation_threshold, "real_correlation_threshold")
        check_threshold(self.real_association_threshold, "real_association_threshold")
        return Settings(self.real_correlation_threshold, self.real_association_threshold)
