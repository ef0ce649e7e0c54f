"""Dates that fall at other times of day, or on other days of the week, than the real ones."""

import itertools
from collections.abc import Iterator
from functools import cache

import numpy as np

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import may_show
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.checks.significance import HALVED, changed_groups, no_difference
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.results.plots import Plot, against
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.numeric.calendar import Calendar, calendar_cells
from synthcheck.wording import contrast, named

WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
LEAST_CHANGE = 0.1
"""A time's share matters if it moves by this much, or is about halved or doubled."""


class CalendarPattern(ColumnCheck):
    question = "Do dates fall on the usual days and hours?"
    group = Group.COLUMN_SHAPES
    cause = Cause(
        "Dates at other times of the day or week",
        "Model the time of day and the weekday as columns of their own, and keep the time when "
        "saving.",
    )
    scored = False

    async def applies(self) -> bool:
        if self.spec.sdtype != "datetime" or self.column.absent:
            return False
        sides = await self.column.read()
        kind, cells = await both(kind_of(sides[0]), gather(map(CountNulls, sides)))
        return kind == "datetime" and all(side.values for side in cells)

    async def measure(self) -> Score:
        words, masks = _times()
        counts = np.array(await gather(map(Calendar, await self.column.read()))).reshape(2, -1)
        (n, m), (real, synthetic) = counts.sum(axis=1).tolist(), counts @ masks.T
        change = np.abs(synthetic / m - real / n)

        async def explain(context: Context) -> Check:
            effect = await self._effects(masks)
            evidence = changed_groups(real, synthetic, n, m, 2 * context.alpha, effect=effect)
            halved = np.minimum(real / n, synthetic / m) < HALVED * np.maximum(
                real / n, synthetic / m
            )
            # What one to four real rows do is not told, but what none does is.
            telling = (
                evidence
                * (halved | (change >= LEAST_CHANGE))
                * (may_show(real, context.reveal) | (real == 0))
            )
            if not telling.any():
                return no_difference(None, bool(evidence.any()))
            at = int(telling.argmax())
            ours, theirs = float(synthetic[at] / m), float(real[at] / n)
            message = (
                f"{named(self.column.name)} is {words[at]} in {contrast(ours, theirs, 'values')}."
            )
            details = {"when": words[at], "real": theirs, "synthetic": ours}
            return judged("warn", message, abs(ours - theirs), details=details)

        return Score(1 - float(change.max()), explain=explain)

    async def _effects(self, masks: Array) -> Array:
        """Give the design effect of each time: a person may always come on a Monday."""
        sample = await self.clusters.sample()
        if sample is None:
            return np.ones(1)
        dates = sample.cells((await self.column.read())[0])
        present = sample.clustering.where(dates.is_not_null().to_numpy())
        cells = calendar_cells(dates.drop_nulls().to_physical().to_numpy(), dates.dtype)
        counts = present.counts(cells, masks.shape[1])
        return present.of_counts(counts.astype(float) @ masks.T).own

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        match check.details:
            case {"when": when, "real": real, "synthetic": synthetic}:
                gist = f"{when}: {against(synthetic, real)}"
                yield Plot.of_share(f"Share of values that are {when}", real, synthetic, gist)


@cache
def _times() -> tuple[list[str], Array]:
    """Give the times that are compared, in words and as masks over the cells of a `Calendar`."""
    day, hour, rounding = np.indices((7, 24, 4)).reshape(3, -1)
    times = {
        "at midnight": rounding == 0,
        "on the hour": rounding <= 1,
        "on the minute": rounding <= 2,
        "on a weekend": day >= 5,
    }
    times |= {f"on a {name}": day == number for number, name in enumerate(WEEKDAYS)}
    for length, start in itertools.product((12, 6, 3), range(0, 24, 3)):
        span = f"between {start:02}:00 and {(start + length) % 24:02}:00 (UTC, if it has a zone)"
        times[span] = (hour - start) % 24 < length
    return list(times), np.array(list(times.values()), np.int64)
