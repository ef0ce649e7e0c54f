"""Detection in each table of a database by itself."""

from typing import Any, ClassVar

from synthcheck.checks.score import Score, attempt
from synthcheck.errors import IncomputableMetricError
from synthcheck.multi_table.base import MultiTableMetric, open_matching
from synthcheck.single_table import detection
from synthcheck.single_table.averages import Part, breakdown_of, mean_of
from synthcheck.single_table.base import SingleTableMetric
from synthcheck.single_table.learning.rows import usable_columns
from synthcheck.summaries.base import gather
from synthcheck.wording import quote


class MultiSingleTableMetric(MultiTableMetric):
    """The mean of `single_table_metric` over the tables that have more than keys and PII."""

    single_table_metric: ClassVar[type[SingleTableMetric]]
    area = "utility"
    by_parts = True

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, **options: Any
    ) -> Score:
        database = await open_matching(real_data, synthetic_data, metadata)
        tables = {name: table for name, table in database.tables.items() if usable_columns(table)}
        if not tables:
            raise IncomputableMetricError("No table has more than keys, free text and PII.")
        measure = cls.single_table_metric.measure
        scores = await gather(attempt(measure(table, **options)) for table in tables.values())
        parts = [Part(n, quote(n), s) for n, s in zip(tables, scores, strict=True)]
        return mean_of(parts, breakdown_of(parts), cls.area, database.private)


class LogisticDetection(MultiSingleTableMetric):
    """The mean of the single-table LogisticDetection. The best score is 1."""

    name = detection.LogisticDetection.name
    single_table_metric = detection.LogisticDetection


class SVCDetection(MultiSingleTableMetric):
    """The mean of the single-table SVCDetection. The best score is 1."""

    name = detection.SVCDetection.name
    single_table_metric = detection.SVCDetection
