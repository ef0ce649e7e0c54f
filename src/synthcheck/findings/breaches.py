"""The rows that break a rule or a constraint, which may be most rows, each with other values."""

from dataclasses import replace

import polars as pl

from synthcheck.findings.diagnosis import Diagnosis, blaming
from synthcheck.summaries.counts import ValueCounts
from synthcheck.summaries.rows import SEPARATOR, Offenders, RowTest

COMMONEST = 1000


async def blame_rows(test: RowTest, rows: int, message: str, warn_only: bool) -> Diagnosis:
    """Point to the rows that fail a test, and keep the commonest of their values."""
    offences = await Offenders(test)
    found = pl.DataFrame({"value": offences.values.values, "count": offences.values.counts})
    values, counts = found.top_k(COMMONEST, by=["count", "value"]).get_columns()
    composite = len(test.shown) > 1
    if composite:  # An empty first part keeps a leading number from being read as the whole value.
        values = SEPARATOR + values
    offences = replace(offences, values=ValueCounts(values, counts.to_numpy()))
    diagnosis = blaming(offences, rows, message, warn_only)
    if not composite:
        return diagnosis
    return replace(diagnosis, values={parts[1:]: n for parts, n in diagnosis.values.items()})
