"""The details of a property, as plain rows and as SDMetrics' frame."""

import math
from typing import Any

from synthcheck.checks.base import BaseCheck, Group
from synthcheck.checks.quality.pairs.base import PairCheck
from synthcheck.checks.quality.pairs.contingency import ContingencySimilarity
from synthcheck.checks.validity.constraints import ConstraintAdherence
from synthcheck.errors import IncomputableMetricError
from synthcheck.metadata.model import key_label

Row = dict[str, Any]
MEETS = "Meets Threshold?"
NUMBERS = ("Score", "Real Correlation", "Synthetic Correlation", "Real Association")
_SCORE = "Metric", "Score"
_TRENDS = "Column 1", "Column 2", "Metric", *NUMBERS, MEETS
HEADINGS = {
    Group.DATA_VALIDITY: ("Table", "Column", *_SCORE),
    Group.DATA_STRUCTURE: ("Table", *_SCORE),
    Group.RELATIONSHIP_VALIDITY: (
        "Parent Table",
        "Child Table",
        "Primary Key",
        "Foreign Key",
        *_SCORE,
    ),
    Group.CONSTRAINT_VALIDITY: ("Constraint", "Metric", "Parameters", "Score"),
    Group.COLUMN_SHAPES: ("Table", "Column", *_SCORE),
    Group.COLUMN_PAIR_TRENDS: ("Table", *_TRENDS),
    Group.CARDINALITY: ("Child Table", "Parent Table", "Foreign Key", *_SCORE),
    Group.INTERTABLE_TRENDS: ("Parent Table", "Child Table", "Foreign Key", *_TRENDS),
}
RELATIONAL = Group.RELATIONSHIP_VALIDITY, Group.CARDINALITY, Group.INTERTABLE_TRENDS


def details_row(check: BaseCheck) -> Row:
    """Describe a measured check. `Error` gives the reason for a score of 0 or NaN."""
    score, undefined, counts = check.score, check.score.undefined, check.counted
    row = _subject(check) | {"Metric": check.metric, "Score": score.value if counts else math.nan}
    if isinstance(check, PairCheck):
        figures, strong = score.breakdown, check.is_strong
        if isinstance(check, ContingencySimilarity):
            row["Real Association"] = figures["real_association"]
        else:
            row["Real Correlation"] = figures["real"]
            row["Synthetic Correlation"] = figures["synthetic"] if strong else math.nan
        row[MEETS] = None if undefined is not None and undefined.side == "real" else strong
    if undefined is not None and (undefined.side == "real" or counts):
        row["Error"] = (
            f"{(undefined.error or IncomputableMetricError).__name__}: {undefined.reason}"
        )
    return row


def _subject(check: BaseCheck) -> Row:
    if isinstance(check, ConstraintAdherence):
        return {"Constraint": check.applied.constraint.name, "Parameters": check.parameters}
    link, names = check.link, tuple(column.name for column in check.columns)
    row: Row = {"Table": check.table.name}
    if link is not None:
        key = key_label(link.child_key)
        row = {"Parent Table": link.parent, "Child Table": link.child, "Foreign Key": key}
    if isinstance(check, PairCheck):
        as_text = {"Foreign Key": str(key)} if link else {}
        return row | as_text | {"Column 1": names[0], "Column 2": names[1]}
    if link is not None and check.group is Group.RELATIONSHIP_VALIDITY:
        return row | {"Primary Key": key_label(link.parent_key)}
    return row | {"Column": key_label(names)} if names and link is None else row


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
