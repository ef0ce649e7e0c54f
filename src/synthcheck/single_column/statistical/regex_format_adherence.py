"""RegexFormatAdherence."""

import warnings

from synthcheck.columns.patterns import Pattern
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import Markers
from synthcheck.findings.diagnosis import Score, require_rows
from synthcheck.findings.faults import explain_faults
from synthcheck.single_column.base import AsStored
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.text import Captures, Mismatches
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import counted, quote


class RegexFormatAdherence(AsStored):
    """The share of synthetic values that are missing or match `regex_format` in full.

    The best score is 1. A named group may capture only what it captures in some real value.

    >>> RegexFormatAdherence.compute(["A1"], ["B2", "B", None, "C3"], "[A-Z][0-9]")
    0.75
    """

    area = "validity"

    @staticmethod
    async def measure(
        real: Field,
        synthetic: Field,
        regex_format: str,
        markers: Markers = None,
        quiet: bool = False,
    ) -> Score:
        pattern = Pattern(regex_format)
        tidy = real.table.untyped or synthetic.table.untyped
        real, synthetic = (
            field.read(tidy=tidy, missing=markers or ()) for field in (real, synthetic)
        )
        allowed = await Captures(real, pattern) if pattern.has_named_groups else frozenset()
        test, real_test = Mismatches(synthetic, pattern, allowed), Mismatches(real, pattern)
        if not quiet and (real_failed := await CountViolations(real_test)):
            warnings.warn(
                f"The real data has {counted(real_failed, 'value')} of another pattern.",
                stacklevel=2,
            )
        failed, cells = await both(CountViolations(test), CountNulls(synthetic))
        require_rows(cells.rows)
        fault = f"not match the pattern {quote(regex_format)}"
        explain = explain_faults(
            failed,
            test,
            real_test,
            (f"does {fault}", f"do {fault}"),
            "Every value matches the pattern.",
        )
        return Score((cells.rows - failed) / cells.rows, explain=explain)
