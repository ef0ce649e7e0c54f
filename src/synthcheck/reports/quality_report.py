from typing import Any, ClassVar

from synthcheck.arguments import check_threshold
from synthcheck.checks.base import Group, Scope
from synthcheck.reports.base_report import THRESHOLDS, BaseReport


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

    _area = "quality"
    _properties: ClassVar[tuple[Group, ...]] = (
        Group.COLUMN_SHAPES,
        Group.COLUMN_PAIR_TRENDS,
        Group.CARDINALITY,
        Group.INTERTABLE_TRENDS,
    )

    def __init__(self) -> None:
        super().__init__()
        self.real_correlation_threshold = Scope.real_correlation_threshold
        self.real_association_threshold = Scope.real_association_threshold

    def _thresholds(self) -> dict[str, Any]:
        thresholds = {name: getattr(self, name) for name in THRESHOLDS}
        for name, value in thresholds.items():
            check_threshold(value, name)
        return thresholds
