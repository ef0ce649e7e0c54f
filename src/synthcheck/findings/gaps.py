"""Missing cells in ids, text and PII, whose values no other check looks at."""

from dataclasses import replace

from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.findings.chance import about_as_common
from synthcheck.findings.diagnosis import Context, Diagnosis, Score, blaming, out_of, require_values
from synthcheck.findings.shapes import explain_missing
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import IsMissing
from synthcheck.summaries.rows.violations import FindViolations


async def measure_gaps(column: MatchedColumn) -> Score:
    """Compare the missing rates as stored. Only a difference pays for reading the cells."""
    real, synthetic = (
        field.read(missing=column.markers or ()) for field in (column.real, column.synthetic)
    )
    before, after = await gather(map(CountNulls, (real, synthetic)))
    require_values(before.rows, after.rows)
    required = column.spec.range_is_nullable is False

    async def explain(context: Context) -> Diagnosis:
        found = await _diagnose(real, synthetic, required, context)
        if found.status == "pass":
            return found
        return await _diagnose(*await column.read(), required, context)

    return Score(1 - abs(before.missing / before.rows - after.missing / after.rows), {}, explain)


async def _diagnose(real: Field, synthetic: Field, required: bool, context: Context) -> Diagnosis:
    before, after = await gather(map(CountNulls, (real, synthetic)))
    if required and after.missing:
        message = (
            f"{out_of(after.missing, after.rows, 'value', 'is', 'are')} missing, "
            "and the metadata allows none."
        )
        usual = bool(before.missing) and about_as_common(
            before.missing, before.rows, after.missing, after.rows
        )
        message += " The real data has such gaps too." * usual
        return blaming(
            await FindViolations(IsMissing(synthetic)), after.rows, message, warn_only=usual
        )
    found = await explain_missing(before, after, context)
    if after.missing == after.rows and (found.status == "warn" or not before.missing):
        message = (
            f"Every value is missing, against {before.missing:,} of {before.rows:,} real ones."
        )
        return Diagnosis("fail", message, 1.0)
    return replace(found, expected=None)
