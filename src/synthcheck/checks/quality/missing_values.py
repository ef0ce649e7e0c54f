"""Numbers, dates and categories whose share of missing values has changed."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import INDEPENDENT, Clusters
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.checks.significance import matters, no_difference
from synthcheck.columns.table import Field
from synthcheck.results import Check
from synthcheck.results.plots import Plot, against
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import IsMissing
from synthcheck.wording import contrast

FEWEST_CLUSTERS = 5
"""With fewer clusters of real gaps, it is not known how large those of fresh data can be."""
MISSING_RATE = Cause(
    "Different share of missing values",
    "Have the generator model missing values as they are, without filling them in or dropping "
    "their rows first.",
)


class MissingValueSimilarity(ColumnCheck):
    question = "Are values missing as often as real ones?"
    group = Group.COLUMN_SHAPES
    cause = MISSING_RATE
    scored = False

    async def applies(self) -> bool:
        if not self.spec.statistical or self.column.absent:
            return False
        return any(c.missing for c in await gather(map(CountNulls, await self.column.read())))

    @property
    def place(self) -> tuple[float, ...]:
        """It comes after all the scored checks."""
        return (math.inf,)

    async def measure(self) -> Score:
        return await missing_value_similarity(*await self.column.read(), clusters=self.clusters)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        match check.details:
            case {"real": real, "synthetic": synthetic}:
                gist = against(synthetic, real)
                yield Plot.of_share("Share of values that are missing", real, synthetic, gist)


async def missing_value_similarity(
    real: Field, synthetic: Field, *, clusters: Clusters = INDEPENDENT
) -> Score:
    """Score one minus the difference between the shares of missing values."""
    before, after = await gather(map(CountNulls, (real, synthetic)))
    shares = {
        side: cells.missing / cells.rows if cells.rows else math.nan
        for side, cells in (("real", before), ("synthetic", after))
    }
    require_values(before.rows, after.rows, breakdown=shares)
    value = 1 - abs(shares["real"] - shares["synthetic"])
    return Score(value, shares, partial(explain_missing, real, synthetic, clusters))


async def explain_missing(
    real: Field, synthetic: Field, clusters: Clusters, context: Context
) -> Check:
    """Compare the shares of missing cells."""
    old, new = await gather(map(CountNulls, (real, synthetic)))
    n, m = old.rows, new.rows
    before, after = old.missing / n, new.missing / m
    effect = await clusters.missing_effect(real) if old.missing else 1.0
    expected = 1 - math.sqrt(2 / math.pi * before * (1 - before) * (1 / n + 1 / m) * effect)
    differ = partial(significance.rates_differ, old.missing, n, new.missing, m, context.alpha)
    beyond_chance = differ(effect)
    if beyond_chance and after > before:
        sample = await clusters.sample()
        if sample is not None and old.missing < FEWEST_CLUSTERS * sample.length:
            beyond_chance = differ(await clusters.violation_effect(IsMissing(synthetic)))
    groups = np.array([[before, 1 - before], [after, 1 - after]])
    if not beyond_chance or not matters(groups[0], groups[1]).any():
        return no_difference(expected, beyond_chance)
    message = (
        f"Values are missing too {'often' if after > before else 'seldom'}: in "
        f"{contrast(after, before)}."
    )
    details = {"real": before, "synthetic": after}
    return judged("warn", message, abs(after - before), expected, MISSING_RATE, details=details)
