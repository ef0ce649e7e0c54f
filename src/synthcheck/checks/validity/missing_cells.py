"""Missing cells in ids, text and PII, which no distribution covers."""

import math
from dataclasses import replace

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import Clusters
from synthcheck.checks.quality.missing_values import explain_missing
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.checks.violations import blame_unless_real
from synthcheck.columns.table import Field
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.predicates import IsMissing
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import out_of

NEW_MISSING = Cause(
    "Missing values where the real data has none",
    "Have the generator fill every cell of the column, or drop these rows.",
)
EMPTIED = Cause(
    "Columns left empty",
    "Have the generator fill the column, or waive it if it is meant to be blank.",
    sweeping=True,
)


class MissingCells(ColumnCheck):
    question = "Are cells empty only where real ones can be?"
    metric = "MissingValueSimilarity"
    group = Group.DATA_VALIDITY
    cause = NEW_MISSING
    scored = False

    async def applies(self) -> bool:
        spec, name = self.table.spec, self.column.name
        keys = self.scope.database.metadata.references(self.table.name).union(*spec.keys)
        return name in spec.columns and not (
            name in keys or self.spec.statistical or self.column.absent
        )

    @property
    def place(self) -> tuple[float, ...]:
        """It comes after its table's scored checks."""
        return super().place[0], math.inf

    async def measure(self) -> Score:
        """Compare the missing rates as stored. Only a difference pays for reading the cells."""
        real, synthetic = (
            field.read(missing=self.column.markers or ())
            for field in (self.column.real, self.column.synthetic)
        )
        before, after = await gather(map(CountNulls, (real, synthetic)))
        require_values(before.rows, after.rows)
        required = self.column.spec.range_is_nullable is False

        async def explain(context: Context) -> Check:
            found = await _judge(real, synthetic, required, self.clusters, context)
            if found.status == "pass":
                return found
            return await _judge(*await self.column.read(), required, self.clusters, context)

        return Score(
            1 - abs(before.missing / before.rows - after.missing / after.rows), {}, explain
        )


async def _judge(
    real: Field, synthetic: Field, required: bool, clusters: Clusters, context: Context
) -> Check:
    before, after = await gather(map(CountNulls, (real, synthetic)))
    if required and after.missing:
        message = (
            f"{out_of(after.missing, after.rows, 'value', 'is', 'are')} missing, "
            "and the metadata allows none."
        )
        violations = await FindViolations(IsMissing(synthetic))
        return blame_unless_real(
            violations, after.rows, message, NEW_MISSING, Rate(before.missing, before.rows)
        )
    found = await explain_missing(real, synthetic, clusters, context)
    if after.missing == after.rows and found.is_finding:
        message = (
            f"Every value is missing, against {before.missing:,} of {before.rows:,} real ones."
        )
        return judged("fail", message, 1.0, cause=EMPTIED)
    return replace(found, expected=None)
