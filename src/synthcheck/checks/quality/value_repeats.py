"""Ids, texts and personal identifiers that repeat far more or far less than the real ones."""

from dataclasses import replace

from synthcheck.checks.quality.variety import Repeats, TextCheck, varies
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.repeats import value_spectrum
from synthcheck.wording import counted, percent

FACTOR = 2
"""The number of different values matters once it is halved or doubled."""
SPIKE_SHARE = 0.05
HANDFUL = 10
COLLAPSED_VARIETY = 0.2
TOO_FEW = Cause(
    "Too few different values",
    "Draw these values from a larger pool, and look for a default that fills in for failures.",
)
COLLAPSED = replace(TOO_FEW, sweeping=True)
TOO_MANY = Cause(
    "Values that no longer repeat",
    "Model the column as a category or as a key to a table of its own, so that rows share values.",
)


class ValueRepeats(TextCheck):
    question = "Do ids and texts repeat as real ones do?"
    cause = TOO_FEW

    async def applies(self) -> bool:
        """Keys and constant columns have their own checks."""
        if self.is_key or not await super().applies():
            return False
        return await varies((await self.column.read())[1], self.spec)

    async def measure(self) -> Score:
        real, synthetic = await gather(map(value_spectrum, await self.column.read()))
        repeats = Repeats(real, synthetic, clusters=True)
        value = min(1.0, repeats.kept, repeats.expected_distinct[1] / synthetic.distinct)

        async def explain(context: Context) -> Check:
            found = _judge(repeats, 1 - value, context)
            if not found.is_finding:
                return found
            fields = (await self.column.read())[:1]
            return _judge(await repeats.by_entity(fields, self.clusters), 1 - value, context)

        return Score(value, explain=explain)


def _judge(repeats: Repeats, gap: float, context: Context) -> Check:
    real, synthetic, details = repeats.real, repeats.synthetic, repeats.details
    (fewest, most), direction = repeats.expected_distinct, repeats.direction(context.alpha)
    found = f"{counted(synthetic.distinct, 'different value')} in {counted(synthetic.rows, 'row')}"
    figures = f"{found}, against {real.distinct:,} in {counted(real.rows, 'real row')}"
    if direction > 0 and FACTOR * synthetic.distinct <= fewest:
        if synthetic.distinct <= HANDFUL and repeats.kept <= COLLAPSED_VARIETY:
            message = f"Only a handful of values is left: {figures}."
            return judged("fail", message, gap, cause=COLLAPSED, details=details)
        message = f"Values repeat far more than the real ones: {figures}."
        return judged("warn", message, gap, details=details)
    if direction < 0 and synthetic.distinct >= FACTOR * most:
        message = f"Values repeat far less than the real ones: {figures}."
        return judged("warn", message, gap, cause=TOO_MANY, details=details)
    if repeats.has_spike(SPIKE_SHARE, context.alpha):
        share = synthetic.commonest / synthetic.rows
        message = (
            f"One value makes up {percent(share)} of the values; no real one makes up more than "
            f"{percent(real.commonest / real.rows, 2)}."
        )
        return judged("warn", message, share, details=details)
    return judged("pass", f"The column has {figures}.", details=details)
