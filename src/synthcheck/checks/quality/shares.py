"""Categories whose share of the rows has changed."""

import math
from functools import partial

import numpy as np

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import may_show
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.checks.significance import MATERIAL_GAP, MATERIAL_SHARE, matters, no_difference
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.errors import IncomputableMetricError
from synthcheck.metadata.model import DISCRETE
from synthcheck.results import Check
from synthcheck.summaries.counts.aligned import AlignedCounts, aligned_counts
from synthcheck.wording import counted, listed, percent, quote

CATEGORIES_NAMED = 3
SHARES = Cause(
    "Categories in other proportions",
    "Train longer or on more rows, or resample the output to the real proportions.",
)


class TVComplement(ColumnCheck):
    group = Group.COLUMN_SHAPES
    cause = SHARES
    sdtypes = DISCRETE

    async def measure(self) -> Score:
        return await tv_complement(*await self.column.read())


async def tv_complement(real: Field, synthetic: Field) -> Score:
    """Score one minus the total variation distance between the shares of the categories."""
    counts = (await aligned_counts(real, synthetic)).present()
    require_values(counts.real_rows, counts.synthetic_rows, IncomputableMetricError)
    return Score(counts.overlap(), explain=partial(_explain, counts))


async def _explain(counts: AlignedCounts, context: Context) -> Check:
    """Name the categories that are over-represented, under-represented or lost."""
    n, m = counts.real_rows, counts.synthetic_rows
    expected = significance.expected_overlap(counts)
    excess = 1 - counts.overlap() - significance.shuffled_distance(counts)
    beyond_chance = excess > significance.dkw_margin(n, m, context.alpha)
    real, synthetic = counts.real / n, counts.synthetic / m
    odd = matters(real, synthetic)
    tested = int(np.count_nonzero(np.maximum(real, synthetic) >= MATERIAL_SHARE))
    bar = math.log(2 * max(tested, 1) / context.alpha)
    odd[odd] = (
        significance.log_likelihood_ratio(counts.real[odd], counts.synthetic[odd], n, m) > bar
    )
    if not odd.any() and not (beyond_chance and excess >= MATERIAL_GAP):
        return no_difference(expected, beyond_chance)

    change = synthetic - real
    telling = odd if odd.any() else np.abs(change) >= np.abs(change).max() / 2
    order = [i for i in np.argsort(-np.abs(change), kind="stable")[:1000].tolist() if telling[i]]

    def describe(places: list[int]) -> str:
        named = [i for i in places if may_show(counts.real[i], context.reveal)]
        named.sort(key=lambda i: (-abs(change[i]), str(counts.values[i])))
        named = named[:CATEGORIES_NAMED]
        parts = [
            f"{quote(value)} ({percent(real[i])} real, {percent(synthetic[i])} synthetic)"
            for i, value in zip(named, python_values(counts.values.gather(named)), strict=True)
        ]
        if rest := int(counts.weight[places].sum()) - len(named):
            noun = "other" if named else "rare or invented"
            parts.append(counted(rest, f"{noun} category", f"{noun} categories"))
        return listed(parts)

    kinds = {
        "Lost": [i for i in order if not counts.synthetic[i]],
        "Over-represented": [i for i in order if change[i] > 0],
        "Under-represented": [i for i in order if change[i] < 0 and counts.synthetic[i]],
    }
    sentences = [f"{kind}: {describe(places)}." for kind, places in kinds.items() if places]
    severity = max(excess, float(np.abs(change[order]).max()))
    return judged("warn", " ".join(sentences), severity, expected)
