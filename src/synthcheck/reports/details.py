"""The details of a property, as plain rows and as SDMetrics' frame."""

import math
from typing import Any

from synthcheck.errors import IncomputableMetricError
from synthcheck.reports.properties.base import MEETS, Performed

Row = dict[str, Any]
NUMBERS = ("Score", "Real Correlation", "Synthetic Correlation", "Real Association")


def details_row(performed: Performed) -> Row:
    """Describe a task's outcome. `Error` gives the reason for a score of 0 or NaN."""
    task, outcome = performed.task, performed.outcome
    score, undefined = outcome.score, outcome.undefined
    row = task.labels | {
        "Metric": task.metric,
        "Score": score.value if performed.counted else math.nan,
    }
    row |= {
        heading: score.breakdown[heading]
        for heading in (*NUMBERS[1:], MEETS)
        if heading in score.breakdown
    }
    if undefined is not None and (undefined.side == "real" or performed.counted):
        row["Error"] = (
            f"{(undefined.error or IncomputableMetricError).__name__}: {undefined.reason}"
        )
        if undefined.side == "real" and MEETS in row:
            row[MEETS] = None
    return row


def details_frame(rows: list[Row], headings: list[str], table: str | None) -> Any:
    """Lay rows out as SDMetrics does, keeping those of one table if it is given."""
    import pandas as pd

    if not rows and "Constraint" in headings:
        return pd.DataFrame()
    dtypes = dict.fromkeys(NUMBERS, "float64") | {MEETS: "boolean", "Error": "object"}
    headings = headings + ["Error"] * any("Error" in row for row in rows)
    frame = pd.DataFrame(
        {h: pd.Series([row.get(h) for row in rows], dtype=dtypes.get(h)) for h in headings}
    )
    places = [heading for heading in headings if heading.endswith("Table")]
    if table is None or not places:
        return frame
    return frame[frame[places].eq(table).any(axis=1)].copy()
