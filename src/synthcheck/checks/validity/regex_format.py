"""Ids that do not match their declared pattern."""

import warnings

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.violations import judge_violations, passing
from synthcheck.columns.patterns import Pattern
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import Markers
from synthcheck.results import Check
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.text import Captures, Mismatches
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import counted, quote

WRONG_PATTERN = Cause(
    "Keys in the wrong format",
    "Generate the ids from the declared pattern, or correct regex_format in the metadata.",
)


class RegexFormatAdherence(ColumnCheck):
    question = "Do the values fit their declared pattern?"
    group = Group.DATA_VALIDITY
    cause = WRONG_PATTERN

    async def applies(self) -> bool:
        return self.spec.sdtype == "id" and self.spec.regex_format is not None

    async def measure(self) -> Score:
        column, declared = self.column, str(self.spec.regex_format)
        return await regex_format_adherence(
            column.real, column.synthetic, declared, column.markers, quiet=True
        )


async def regex_format_adherence(
    real: Field, synthetic: Field, regex_format: str, markers: Markers = None, quiet: bool = False
) -> Score:
    """Score the share of synthetic cells that match. Unless `quiet`, warn of bad real ones."""
    pattern = Pattern(regex_format)
    tidy = real.table.untyped or synthetic.table.untyped
    real, synthetic = (field.read(tidy=tidy, missing=markers or ()) for field in (real, synthetic))
    allowed = await Captures(real, pattern) if pattern.has_named_groups else frozenset()
    test, real_test = Mismatches(synthetic, pattern, allowed), Mismatches(real, pattern)
    if not quiet and (real_failed := await CountViolations(real_test)):
        warnings.warn(
            f"The real data has {counted(real_failed, 'value')} of another pattern.", stacklevel=2
        )
    failed, cells = await both(CountViolations(test), CountNulls(synthetic))
    require_rows(cells.rows)

    async def explain(context: Context) -> Check:
        if not failed:
            return passing("Every value matches the pattern.")
        fault = f"not match the pattern {quote(regex_format)}"
        return await judge_violations(
            test, real_test, (f"does {fault}", f"do {fault}"), WRONG_PATTERN
        )

    return Score((cells.rows - failed) / cells.rows, explain=explain)
