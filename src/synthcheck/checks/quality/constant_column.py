"""Columns that are constant or empty, or all but, where fresh real data would not be."""

import math

import numpy as np

from synthcheck.checks.quality.distribution import grid_marks
from synthcheck.checks.quality.variety import VarietyCheck, varies
from synthcheck.checks.redaction import shareable
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import chance_constant, log_likelihood_ratio
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, NullCounts
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.rows.repeats import Spectrum, value_spectrum
from synthcheck.wording import contrast, counted, out_of, quote

CONSTANT = Cause(
    "Columns that hold one value",
    "Check that the generator models the column as the right type, and that no step before or "
    "after it drops rare values or fills in a default.",
    sweeping=True,
)
EMPTY = Cause(
    "Columns that are empty",
    "Check that the generator models the column, and that no conversion turns its values into "
    "missing ones.",
    sweeping=True,
)
ALMOST_CONSTANT = Cause("Columns that almost always hold one value", CONSTANT.advice, sweeping=True)
ALMOST_EMPTY = Cause("Columns that are almost empty", EMPTY.advice, sweeping=True)
REMNANT = 0.05
"""A column has collapsed if it keeps at most this part of its values, or of its unusual ones."""


class ConstantColumn(VarietyCheck):
    question = "Does the column vary, as the real one does?"
    cause = CONSTANT

    async def measure(self) -> Score:
        real, synthetic = await self.column.read()
        (before, after), varied = await both(
            gather(map(CountNulls, (real, synthetic))), varies(synthetic, self.spec)
        )
        if _is_remnant(after.rows - after.missing, after.rows, before.values, before.rows):
            return self._almost_empty(before, after)
        if varied:
            if await self._has_dominant_value(synthetic):
                old, new = await gather(map(self._spectrum, (real, synthetic)))
                if _is_remnant(
                    new.rows - new.commonest, new.rows, old.rows - old.commonest, old.rows
                ):
                    return self._almost_constant(old, new, before, after)
            return _fine("The column holds more than one value.", before, after)
        if not before.values:
            raise Undefined("real", "The real column is empty, so it has no variety to lose.")
        if after.missing == after.rows:
            return self._empty(before, after)
        if not after.values:
            raise Undefined("neither", "No synthetic cell holds a value of the column's type.")
        if await varies(real, self.spec):
            return self._constant(await value_spectrum(real), before, after)
        if not after.missing and before.missing > before.values:  # A flag that is usually blank.
            return self._constant(Spectrum({before.missing: 1, before.values: 1}), before, after)
        return _fine("The column holds one value, as the real one does.", before, after)

    async def _has_dominant_value(self, field: Field) -> bool:
        """Tell, from what other checks count anyway, whether one value may hold most rows."""
        if not self.spec.statistical:
            return False
        if self.spec.continuous:
            marks = await grid_marks(field)
            return bool(marks[len(marks) // 4] == marks[len(marks) * 3 // 4])
        counts = await known_counts(field)
        return counts is not None and 2 * counts.present().counts.max() > counts.present().rows

    async def _spectrum(self, field: Field) -> Spectrum:
        counts = await known_counts(field) if self.spec.discrete else None
        if counts is None:
            return await value_spectrum(field)
        times, things = np.unique(counts.present().counts, return_counts=True)
        return Spectrum(dict(zip(times.tolist(), things.tolist(), strict=True)))

    def _almost_empty(self, before: NullCounts, after: NullCounts) -> Score:
        held = after.rows - after.missing
        shares = contrast(held / after.rows, before.values / before.rows)
        message = f"The column is almost empty: it has a value in {shares}."
        counts = before.values, held, before.rows, after.rows
        return self._remnant(counts, message, ALMOST_EMPTY, _details(before, after))

    def _almost_constant(
        self, real: Spectrum, synthetic: Spectrum, before: NullCounts, after: NullCounts
    ) -> Score:
        theirs, ours = (side.rows - side.commonest for side in (real, synthetic))
        message = (
            "The column is almost constant: "
            f"{out_of(ours, synthetic.rows, 'synthetic value', 'differs', 'differ')} from the "
            f"commonest one, against {theirs:,} of {counted(real.rows, 'real one')}."
        )
        details = _details(before, after) | {"minority": ours, "real_minority": theirs}
        counts = theirs, ours, real.rows, synthetic.rows
        return self._remnant(counts, message, ALMOST_CONSTANT, details)

    def _remnant(
        self, counts: tuple[int, int, int, int], message: str, cause: Cause, details: dict[str, int]
    ) -> Score:
        """Fail if so few are left beyond chance. `counts` are each side's part, then its whole."""
        real, synthetic, n, m = counts

        async def explain(context: Context) -> Check:
            evidence = float(log_likelihood_ratio(np.array(real), np.array(synthetic), n, m))
            needed = -math.log(context.alpha)
            if evidence <= needed * await self._effect(cause is ALMOST_EMPTY):
                return judged(
                    "pass", f"{message} Fresh real data could be so too.", details=details
                )
            return judged("fail", message, 1.0, cause=cause, details=details)

        return Score(synthetic * n / (real * m), explain=explain)

    def _empty(self, before: NullCounts, after: NullCounts) -> Score:
        async def explain(context: Context) -> Check:
            details = _details(before, after)
            if await self._is_chance({before.missing: 1}, before.rows, after.rows, context, True):
                message = "The column is empty, as so few fresh real rows could be."
                return judged("pass", message, details=details)
            real = out_of(before.values, before.rows, "real row", "has", "have")
            message = f"The column is empty in every synthetic row, but {real} a value."
            return judged("fail", message, 1.0, cause=EMPTY, details=details)

        return Score(0.0, explain=explain)

    def _constant(self, real: Spectrum, before: NullCounts, after: NullCounts) -> Score:
        others = real.rows - real.commonest

        async def explain(context: Context) -> Check:
            details = _details(before, after) | {
                "real_distinct": real.distinct,
                "real_minority": others,
            }
            is_flag = real.rows > before.values
            if await self._is_chance(real.things, real.rows, after.values, context, is_flag):
                message = "The column holds one value, as so few fresh real rows could."
                return judged("pass", message, details=details)
            rows = "Every synthetic row"
            if after.values < after.rows:
                rows += " with a value"
            if is_flag:
                other = f"{before.missing:,} of {counted(before.rows, 'real row')} are empty"
            elif others < real.commonest:
                differ = out_of(others, real.rows, "real value", "differs", "differ")
                other = f"{differ} from the usual one"
            else:
                other = f"the real column has {real.distinct:,} different values"
            message = f"{rows} holds {await self._value(context)}, but {other}."
            return judged("fail", message, 1.0, details=details)

        return Score(0.0, explain=explain)

    async def _is_chance(
        self, things: dict[int, int], n: int, m: int, context: Context, gaps: bool
    ) -> bool:
        """Tell whether m fresh rows could all be one of the `things` that n real rows hold."""
        return chance_constant(things, n, m, await self._effect(gaps)) > context.alpha

    async def _effect(self, gaps: bool) -> float:
        """Give the design effect on the column's missing cells, or else on its values."""
        real, _ = await self.column.read()
        if gaps:
            return await self.clusters.missing_effect(real)
        return await self.clusters.effect(real)

    async def _value(self, context: Context) -> str:
        real, synthetic = await self.column.read()
        known, held = await gather(map(known_counts, (real, synthetic)))
        if held is None:
            return "the same value"
        value = python_values(held.present().in_order().values.head(1))[0]
        shown = context.reveal or (await shareable([value], real, known, context.private))[0]
        return quote(value) if shown else "the same value"


def _is_remnant(synthetic: int, m: int, real: int, n: int) -> bool:
    """Tell whether some of m synthetic rows are a mere trace of the share among n real ones."""
    return synthetic > 0 and real > 0 and synthetic * n <= REMNANT * real * m


def _details(real: NullCounts, synthetic: NullCounts) -> dict[str, int]:
    return {
        "rows": synthetic.rows,
        "values": synthetic.values,
        "real_rows": real.rows,
        "real_values": real.values,
    }


def _fine(message: str, real: NullCounts, synthetic: NullCounts) -> Score:
    async def explain(context: Context) -> Check:
        return judged("pass", message, details=_details(real, synthetic))

    return Score(1.0, explain=explain)
