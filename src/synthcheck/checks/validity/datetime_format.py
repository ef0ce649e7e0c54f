"""Dates that are not written in their declared format."""

import warnings

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.score import Cause, Context, Score, Undefined, require_rows
from synthcheck.checks.violations import judge_violations, passing
from synthcheck.columns import dates
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import Markers, for_parsing
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.rows.predicates import IsInvalid
from synthcheck.wording import counted, quote

WRONG_FORMAT = Cause(
    "Dates in the wrong format",
    "Write the dates in the declared format, or correct datetime_format in the metadata.",
)


class DatetimeFormatAdherence(ColumnCheck):
    question = "Are the dates written in the real format?"
    group = Group.DATA_VALIDITY
    cause = WRONG_FORMAT

    async def applies(self) -> bool:
        is_index = self.column.name == self.table.spec.sequence_index
        return (
            self.spec.sdtype == "datetime"
            and self.spec.datetime_format is not None
            and not is_index
        )

    async def measure(self) -> Score:
        column, declared = self.column, str(self.spec.datetime_format)
        return await datetime_format_adherence(
            column.real, column.synthetic, declared, column.markers, quiet=True
        )


async def datetime_format_adherence(
    real: Field,
    synthetic: Field,
    datetime_format: str,
    markers: Markers = None,
    quiet: bool = False,
) -> Score:
    """Score the share of synthetic cells that parse. Unless `quiet`, warn of bad real ones."""
    text_format = dates.declared(datetime_format)
    if await kind_of(synthetic) == "datetime":
        raise Undefined("neither", "The dates are stored as dates, so they have no format.")
    real, synthetic = (
        for_parsing(field, markers).read(text_format=text_format, kind="datetime")
        for field in (real, synthetic)
    )
    real_cells, cells = await gather(map(CountNulls, (real, synthetic)))
    if real_cells.invalid and not quiet:
        warnings.warn(
            f"The real data has {counted(real_cells.invalid, 'date')} in another format.",
            stacklevel=2,
        )
    require_rows(cells.rows)

    async def explain(context: Context) -> Check:
        if not cells.invalid:
            return passing("Every date is in the format.")
        fault = f"not a date in the format {quote(datetime_format)}"
        return await judge_violations(
            IsInvalid(synthetic), IsInvalid(real), (f"is {fault}", f"are {fault}"), WRONG_FORMAT
        )

    return Score((cells.rows - cells.invalid) / cells.rows, explain=explain)
