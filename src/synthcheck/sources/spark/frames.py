"""A Spark frame as a table."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import polars as pl

from synthcheck.metadata import Name
from synthcheck.sources.lazy import Source


class SparkTable(Source):
    """A Spark frame, its columns renamed by position. `dtypes` override those that Spark gives."""

    spark_only = True

    def __init__(
        self,
        frame: Any,
        names: Sequence[Name],
        label: str,
        untyped: bool = False,
        dtypes: Sequence[pl.DataType] | None = None,
    ) -> None:
        from pyspark.sql.pandas.types import to_arrow_schema

        super().__init__(names, label, untyped)
        self.frame = frame.toDF(*(f"c{position}" for position in range(len(names))))
        self.empty = pl.DataFrame(to_arrow_schema(self.frame.schema, timezone="UTC").empty_table())
        if dtypes is not None:
            self.empty = pl.DataFrame(schema=dict(zip(self.empty.columns, dtypes, strict=True)))

    def to_spark(self, session: Any, cleanup: ExitStack) -> "SparkTable":
        return self


def unless_spark_died(release: Callable[[], object]) -> None:
    """Release something of Spark's. If Spark has died, the run has already reported that."""
    from py4j.protocol import Py4JError

    with suppress(ConnectionError, Py4JError):
        release()
