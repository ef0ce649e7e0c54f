"""Faulty rows of which the real data may have its share: keys, references and formats."""

from synthcheck.findings.chance import about_as_common
from synthcheck.findings.diagnosis import Context, Diagnosis, Explainer, blaming, out_of, passing
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import CountViolations, FindViolations
from synthcheck.wording import percent


def explain_faults(
    failed: int, synthetic: RowTest, real: RowTest | None, fault: tuple[str, str], fine: str
) -> Explainer:
    """Explain `failed` rows. `fault` says what one such row does, and what several do."""

    async def explain(context: Context) -> Diagnosis:
        if not failed:
            return passing(fine)
        violations, cells = await both(FindViolations(synthetic), CountNulls(synthetic.shown[0]))
        message = f"{out_of(failed, cells.rows, 'row', *fault)}."
        usual = False
        if real is not None:
            real_failed, real_cells = await both(CountViolations(real), CountNulls(real.shown[0]))
            usual = about_as_common(real_failed, real_cells.rows, failed, cells.rows)
            if real_failed:
                message += (
                    f" That is {percent(failed / cells.rows)}, and the real data has the same "
                    f"defect in {percent(real_failed / real_cells.rows)} of its rows."
                )
        return blaming(violations, cells.rows, message, warn_only=usual)

    return explain
