"""Judging the rows that break a rule, and pointing to them."""

from dataclasses import replace
from typing import Any

import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.score import Cause, judged
from synthcheck.columns import tagged
from synthcheck.results import Check, Status
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import (
    SEPARATOR,
    CountViolations,
    FindViolations,
    Violations,
)
from synthcheck.wording import listed, out_of, percents

ROWS_NAMED = 3
MOST_VALUES_KEPT = 1000
NONE_REAL = Rate(0, 0)
AS_FEW = "Fresh real data could bring as many."
INHERITED = Cause(
    "Defects that the real data has too",
    "If they get in your way, clean the real data and generate again.",
)


def passing(message: str) -> Check:
    """Describe a check of single rows, none of which is at fault."""
    return judged("pass", message, failed_rows=0)


def blame(
    violations: Violations,
    rows: int,
    message: str,
    status: Status = "fail",
    cause: Cause | None = None,
    table: str | None = None,
) -> Check:
    """Describe a check at which some of so many rows are at fault, and point to the first.

    `table` names the table that they are in, if it is not the check's own.
    """
    count, places = violations.count, violations.rows.tolist()
    if places:
        lead = "First at rows" if count > ROWS_NAMED else "See rows" if places[1:] else "See row"
        where = f" of {table}" if table else ""
        message += f" {lead} {listed(f'{row + 1:,}' for row in places[:ROWS_NAMED])}{where}."
    values = {_split(value): times for value, times in violations.values.to_dict().items()}
    severity = 0.0 if status == "pass" else count / rows
    found = {"failed_rows": count, "values": values, "rows": places, "test": violations.test}
    return judged(status, message, severity, None, cause, details={"rows": rows}, **found)


def blame_unless_real(
    violations: Violations, rows: int, message: str, cause: Cause, real: Rate, excused: int = 0
) -> Check:
    """Fail, or only warn where the real data has the same defect about as often.

    `excused` of the violations have another explanation, and stay out of that comparison.
    """
    if real.hits:
        ours, theirs = percents(violations.count / rows, real.share)
        message += (
            f" That is {ours}, and the real data has the same defect in {theirs} of its rows."
        )
    usual = significance.is_as_common_in_real(
        int(real.hits), int(real.rows), violations.count - excused, rows
    )
    check = blame(violations, rows, message, *(("warn", INHERITED) if usual else ("fail", cause)))
    return replace(check, details=check.details | {"real_share": real.share})


async def violation_rate(test: RowTest) -> Rate:
    """Count the rows that fail a test, and all rows."""
    count, cells = await both(CountViolations(test), CountNulls(test.shown[0]))
    return Rate(count, cells.rows)


async def judge_violations(
    test: RowTest, real: RowTest, fault: tuple[str, str], cause: Cause
) -> Check:
    """Judge a test that some rows fail. `fault` says what one such row does, and several."""
    (violations, cells), real_rate = await both(
        both(FindViolations(test), CountNulls(test.shown[0])), violation_rate(real)
    )
    message = f"{out_of(violations.count, cells.rows, 'row', *fault)}."
    return blame_unless_real(violations, cells.rows, message, cause, real_rate)


async def commonest_violations(test: RowTest) -> Violations:
    """Find violations that may each have other values, and keep only the commonest of those."""
    violations = await FindViolations(test)
    found = pl.DataFrame({"value": violations.values.values, "count": violations.values.counts})
    values, counts = found.top_k(MOST_VALUES_KEPT, by=["count", "value"]).get_columns()
    return replace(violations, values=ValueCounts(values, counts.to_numpy()))


def _split(value: Any) -> Any:
    if not isinstance(value, str) or SEPARATOR not in value:
        return value
    return tuple(None if p == tagged.MARK else tagged.untag(p) for p in value.split(SEPARATOR)[1:])
