"""DatetimeFormatAdherence."""

import warnings

from synthcheck.dataset.settle import Markers, for_parsing
from synthcheck.findings.diagnosis import Score, Undefined, require_rows
from synthcheck.findings.faults import explain_faults
from synthcheck.single_column.base import AsStored
from synthcheck.sources import dates
from synthcheck.sources.table import Field
from synthcheck.summaries.base import gather
from synthcheck.summaries.census import Census, kind_of
from synthcheck.summaries.rows import IsStray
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
        spelling = dates.declared(datetime_format)
        if await kind_of(synthetic) == "datetime":
            raise Undefined("neither", "The dates are stored as dates, so they have no format.")
        real, synthetic = (
            for_parsing(field, markers).read(spelling=spelling, kind="datetime")
            for field in (real, synthetic)
        )
        real_cells, cells = await gather(map(Census, (real, synthetic)))
        if real_cells.strays and not quiet:
            warnings.warn(
                f"The real data has {counted(real_cells.strays, 'date')} in another format.",
                stacklevel=2,
            )
        require_rows(cells.rows)
        fault = f"not a date in the format {quote(datetime_format)}"
        explain = explain_faults(
            cells.strays,
            IsStray(synthetic),
            IsStray(real),
            (f"is {fault}", f"are {fault}"),
            "Every date is in the format.",
        )
        return Score((cells.rows - cells.strays) / cells.rows, explain=explain)
