"""DatetimeFormatAdherence."""

import warnings

from synthcheck.columns import dates
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import Markers, for_parsing
from synthcheck.findings.diagnosis import Score, Undefined, require_rows
from synthcheck.findings.faults import explain_faults
from synthcheck.single_column.base import AsStored
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.rows.predicates import IsInvalid
from synthcheck.wording import counted, quote


class DatetimeFormatAdherence(AsStored):
    """The share of synthetic values that are missing or parse with `datetime_format`.

    The best score is 1. Dates that are not stored as text have no format, and give NaN.

    >>> DatetimeFormatAdherence.compute(["2024-01-31"], ["2024-02-29", "2024-02-30"], "%Y-%m-%d")
    0.5
    """

    area = "validity"

    @staticmethod
    async def measure(
        real: Field,
        synthetic: Field,
        datetime_format: str,
        markers: Markers = None,
        quiet: bool = False,
    ) -> Score:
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
        fault = f"not a date in the format {quote(datetime_format)}"
        explain = explain_faults(
            cells.invalid,
            IsInvalid(synthetic),
            IsInvalid(real),
            (f"is {fault}", f"are {fault}"),
            "Every date is in the format.",
        )
        return Score((cells.rows - cells.invalid) / cells.rows, explain=explain)
