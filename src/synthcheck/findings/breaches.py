"""The rows that break a rule or a constraint, which may be most rows, each with other values."""

from dataclasses import replace

import polars as pl

from synthcheck.findings.chance import about_as_common
from synthcheck.findings.diagnosis import Context, Diagnosis, Explainer, blaming, out_of, passing
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import percent

COMMONEST = 1000


async def blame_rows(test: RowTest, rows: int, message: str, warn_only: bool) -> Diagnosis:
    """Point to the rows that fail a test, and keep the commonest of their values."""
    violations = await FindViolations(test)
    found = pl.DataFrame({"value": violations.values.values, "count": violations.values.counts})
    values, counts = found.top_k(COMMONEST, by=["count", "value"]).get_columns()
    kept = replace(violations, values=ValueCounts(values, counts.to_numpy()))
    return blaming(kept, rows, message, warn_only)


def explain_constraint(
    claim: str, test: RowTest, broken: int, rows: int, real_broken: int, real_rows: int
) -> Explainer:
    """Explain a declared constraint. It only warns if the real data breaks it as often."""

    async def explain(context: Context) -> Diagnosis:
        if not broken:
            return passing(f"Every row obeys the constraint {claim}.")
        message = f"{out_of(broken, rows, 'row', 'breaks', 'break')} the constraint {claim}."
        if real_broken:
            message += (
                f" That is {percent(broken / rows)}, and the real data breaks it in "
                f"{percent(real_broken / real_rows)} of its rows."
            )
        usual = about_as_common(real_broken, real_rows, broken, rows)
        return await blame_rows(test, rows, message, warn_only=usual)

    return explain
