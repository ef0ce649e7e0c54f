"""Columns that are constant or empty, where fresh real data would not be."""

import math

from synthcheck.checks.quality.variety import VarietyCheck, entity_keys, varies
from synthcheck.checks.redaction import shareable
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.columns.tagged import python_values
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, NullCounts
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.rows.repeats import Spectrum, log_choose, row_spectrum, value_spectrum
from synthcheck.wording import counted, out_of, quote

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


class ConstantColumn(VarietyCheck):
    cause = CONSTANT

    async def measure(self) -> Score:
        real, synthetic = await self.column.read()
        (before, after), varied = await both(
            gather(map(CountNulls, (real, synthetic))), varies(synthetic, self.spec)
        )
        if varied:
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

    def _empty(self, before: NullCounts, after: NullCounts) -> Score:
        async def explain(context: Context) -> Check:
            details = _details(before, after)
            if await self._is_chance({before.missing: 1}, before.rows, after.rows, context):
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
            if await self._is_chance(real.things, real.rows, after.values, context):
                message = "The column holds one value, as so few fresh real rows could."
                return judged("pass", message, details=details)
            rows = "Every synthetic row"
            if after.values < after.rows:
                rows += " with a value"
            if real.rows > before.values:
                contrast = f"{before.missing:,} of {counted(before.rows, 'real row')} are empty"
            elif others < real.commonest:
                differ = out_of(others, real.rows, "real value", "differs", "differ")
                contrast = f"{differ} from the usual one"
            else:
                contrast = f"the real column has {real.distinct:,} different values"
            message = f"{rows} holds {await self._value(context)}, but {contrast}."
            return judged("fail", message, 1.0, details=details)

        return Score(0.0, explain=explain)

    async def _is_chance(self, things: dict[int, int], n: int, m: int, context: Context) -> bool:
        """Tell whether m fresh rows could all be one of the `things` that n real rows hold.

        That is the chance that all other rows fall on the real side, if the rows are dealt anew.
        """

        def chance(unit: float) -> float:
            fresh = m / unit
            ways = log_choose(n / unit + fresh, fresh)
            return sum(
                count * math.exp(log_choose(rows / unit + fresh, fresh) - ways)
                for rows, count in things.items()
            )

        return chance(1) > context.alpha or chance(await self._rows_per_entity()) > context.alpha

    async def _rows_per_entity(self) -> float:
        """Give the rows of a sequence or parent, if the column describes those and not the rows."""
        real, _ = await self.column.read()

        async def rows_per(names: tuple[object, ...]) -> float:
            sides = await gather(self.table.columns[name].read() for name in names)
            key = tuple(side[0] for side in sides)
            entities, pairs = await gather(map(row_spectrum, (key, (*key, real))))
            return entities.rows / entities.distinct if pairs.distinct == entities.distinct else 1

        keys = (key for key in entity_keys(self.scope, self.table) if self.column.name not in key)
        return max(await gather(map(rows_per, keys)), default=1)

    async def _value(self, context: Context) -> str:
        real, synthetic = await self.column.read()
        known, held = await gather(map(known_counts, (real, synthetic)))
        if held is None:
            return "the same value"
        value = python_values(held.present().in_order().values.head(1))[0]
        shown = context.reveal or (await shareable([value], real, known, context.private))[0]
        return quote(value) if shown else "the same value"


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
