"""Texts that are far longer or shorter than the real ones."""

import numpy as np

from synthcheck.checks.quality.variety import TextCheck
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.checks.significance import dkw_margin
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.forms import LONGEST, Lengths
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.counts.values import ValueCounts

TEXT_FACTOR, MADE_UP_FACTOR = 1.5, 2
"""By what factor the mean length must change: in free text, and in ids and names."""
FEWEST_CHARACTERS = 3
MATERIAL_SHARE = 0.2
"""So many of the values must have moved, so that a few very long ones decide nothing."""
LENGTH = Cause(
    "Text of a different length",
    "Generate text of the real lengths, and look for a limit that cuts it or a step that pads it.",
)


class TextLength(TextCheck):
    question = "Are the texts as long as real ones?"
    cause = LENGTH

    async def applies(self) -> bool:
        """Keys and numeric ids are numbered anew, so their lengths say nothing."""
        if self.is_key or not await super().applies():
            return False
        return self.spec.sdtype != "id" or await kind_of((await self.column.read())[0]) != "number"

    async def measure(self) -> Score:
        real, synthetic = await gather(map(Lengths, await self.column.read()))
        gap = float(np.abs(_shares_up_to(real) - _shares_up_to(synthetic)).max())
        before, after = _mean(real), _mean(synthetic)

        async def explain(context: Context) -> Check:
            details = {"real": before, "synthetic": after, "distance": gap}
            figures = f"{after:,.1f} characters on average, against {before:,.1f} in the real data"
            sizes = await self.independent(real.rows, synthetic.rows)
            shorter, longer = sorted((before, after))
            factor = TEXT_FACTOR if self.spec.sdtype == "text" else MADE_UP_FACTOR
            if longer < max(factor * shorter, shorter + FEWEST_CHARACTERS) or gap <= max(
                MATERIAL_SHARE, dkw_margin(*sizes, context.alpha / 2)
            ):
                return judged("pass", f"The values have {figures}.", details=details)
            message = f"The values are much {'longer' if after > before else 'shorter'}: {figures}."
            return judged("warn", message, gap, details=details)

        return Score(1 - gap, explain=explain)


def _mean(lengths: ValueCounts) -> float:
    return round(int(lengths.values.to_numpy() @ lengths.counts) / lengths.rows, 1)


def _shares_up_to(lengths: ValueCounts) -> Array:
    counts = np.bincount(lengths.values.to_numpy(), lengths.counts, LONGEST + 1)
    return counts.cumsum() / lengths.rows
