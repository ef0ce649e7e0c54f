"""Categories whose share of the rows has changed."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import common_values
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.checks.significance import MATERIAL_SHARE, changed_groups, matters, no_difference
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.errors import IncomputableMetricError
from synthcheck.metadata.model import DISCRETE
from synthcheck.results import Check
from synthcheck.summaries.counts.aligned import AlignedCounts, aligned_counts
from synthcheck.wording import contrast, counted, listed, named, percents, quote

CATEGORIES_NAMED = 2
LOST = Cause(
    "Categories that are lost",
    "Turn off any pooling or filtering of rare categories, or give their rows more weight in "
    "training.",
)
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
    return Score(counts.overlap(), explain=partial(_explain, counts, real))


async def _explain(counts: AlignedCounts, field: Field, context: Context) -> Check:
    """Name the categories that are lost, too common or too rare."""
    n, m, column = counts.real_rows, counts.synthetic_rows, field.name
    expected = significance.expected_overlap(counts)
    excess = 1 - counts.overlap() - significance.shuffled_distance(counts)
    overall = excess > significance.dkw_margin(n, m, context.alpha)
    real, synthetic = counts.real / n, counts.synthetic / m
    evidence = changed_groups(counts.real, counts.synthetic, n, m, context.alpha, counts.weight)
    changed = (evidence > 0) & matters(real, synthetic)
    if not changed.any() and not (overall and excess >= MATERIAL_SHARE):
        return no_difference(expected, overall or bool(evidence.any()))
    change = synthetic - real
    telling = np.flatnonzero(
        changed if changed.any() else np.abs(change) >= np.abs(change).max() / 2
    )
    kinds = {
        "Lost": telling[counts.synthetic[telling] == 0],
        "Too common": telling[change[telling] > 0],
        "Too rare": telling[(change[telling] < 0) & (counts.synthetic[telling] > 0)],
    }
    sentences: list[str] = []
    figures: list[dict[str, Any]] = []
    single = counts.weight == 1
    common = await common_values(field, counts.values, counts.real * single, context.reveal)
    for kind, places in kinds.items():
        shown = places[(common & single)[places]]
        entries = pl.DataFrame(
            {"at": shown, "size": np.abs(change[shown]), "value": counts.values.gather(shown)}
        )
        largest = entries.sort("size", "value", descending=[True, False]).head(CATEGORIES_NAMED)
        parts: list[str] = []
        for at, value in zip(largest["at"], python_values(largest["value"]), strict=True):
            shares = float(synthetic[at]), float(real[at])
            words = " against ".join(percents(*shares)) if figures else contrast(*shares, "values")
            parts.append(f"{quote(value)} ({words})")
            figures.append({"value": str(value), "real": shares[1], "synthetic": shares[0]})
        if rest := int(counts.weight[places].sum()) - len(parts):
            noun = "other" if parts else "rare or invented"
            parts.append(counted(rest, f"{noun} category", f"{noun} categories"))
        where = "" if sentences or column is None else f" in {named(column)}"
        sentences += [f"{kind}{where}: {listed(parts)}."] * bool(parts)
    severity = max(excess, float(np.abs(change[telling]).max()))
    details = {"distance": 1 - counts.overlap(), "categories": figures}
    lost, thinned = (-change[kinds[kind]].sum() for kind in ("Lost", "Too rare"))
    cause = LOST if lost > thinned else SHARES
    return judged("warn", " ".join(sentences), severity, expected, cause, details=details)
