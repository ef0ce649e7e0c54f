"""Categories whose share of the rows has changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import INDEPENDENT, Clusters, Effects
from synthcheck.checks.labels import unless_label
from synthcheck.checks.redaction import VALUES_EXAMINED, common_values
from synthcheck.checks.score import Cause, Context, Fresh, Score, judged, require_values
from synthcheck.checks.significance import MATERIAL_SHARE, changed_groups, matters, no_difference
from synthcheck.checks.validity.categories import nameable
from synthcheck.checks.validity.corruptions import resemblances
from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.errors import IncomputableMetricError
from synthcheck.metadata.model import DISCRETE
from synthcheck.results import Check
from synthcheck.results.plots import Plot, Row, against
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.aligned import AlignedCounts, aligned_counts
from synthcheck.summaries.counts.values import known_counts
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
    question = "Is each category as common as in the real data?"
    group = Group.COLUMN_SHAPES
    cause = SHARES
    sdtypes = DISCRETE

    async def measure(self) -> Score:
        score = await tv_complement(*await self.column.read(), clusters=self.clusters)
        return unless_label(self, score)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        named = check.details.get("categories", ())
        if rows := [Row(each["value"], each["real"], each["synthetic"]) for each in named]:
            most = max(rows, key=lambda row: abs(row.synthetic - (row.real or 0)))
            gist = f"{quote(most.label)}: {against(most.synthetic, most.real or 0)}"
            yield Plot("The categories that differ most: share of values", rows, gist)


async def tv_complement(
    real: Field, synthetic: Field, *, clusters: Clusters = INDEPENDENT
) -> Score:
    """Score one minus the total variation distance between the shares of the categories."""
    every = await aligned_counts(real, synthetic)
    counts = every.present()
    sizes = counts.real_rows, every.real_rows, every.synthetic_rows

    def expected(effect: float) -> float:
        return significance.expected_overlap(counts, significance.fresh_values(*sizes), effect)

    async def fresh() -> Fresh | None:
        effect, gaps = await both(clusters.effect(real), clusters.missing_effect(real))
        return (
            Fresh(expected(effect), significance.chance_empty(*sizes, gaps)) if sizes[2] else None
        )

    async def explain(context: Context) -> Check:
        effects = await _effects(counts, real, clusters)
        return await _explain(counts, real, expected(effects.typical), effects, context)

    require_values(counts.real_rows, counts.synthetic_rows, IncomputableMetricError, fresh=fresh)
    return Score(counts.overlap(), explain=explain)


async def _effects(counts: AlignedCounts, real: Field, clusters: Clusters) -> Effects:
    """Give the design effect of each category."""
    sample = await clusters.sample()
    if sample is None:
        return Effects(np.ones(1), 1.0)
    values, found = sample.of_values(real)
    own = np.r_[found.own, 1.0][positions(counts.values, values)]
    # Which value stands for a pool is left open.
    return Effects(np.where(counts.weight == 1, own, 1.0), found.typical)


async def _explain(
    counts: AlignedCounts, field: Field, expected: float, effects: Effects, context: Context
) -> Check:
    """Name the categories that are lost, too common or too rare."""
    n, m, column = counts.real_rows, counts.synthetic_rows, field.name
    excess = 1 - counts.overlap() - significance.shuffled_distance(counts, effects.typical)
    overall = excess > significance.dkw_margin(n, m, context.alpha, effects.typical)
    real, synthetic = counts.real / n, counts.synthetic / m
    evidence = changed_groups(
        counts.real, counts.synthetic, n, m, context.alpha, counts.weight, effects.each
    )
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
    may_name = await _may_name(counts, telling, field, context)
    for kind, places in kinds.items():
        shown = places[may_name[places]]
        entries = pl.DataFrame(
            {"at": shown, "size": np.abs(change[shown]), "value": counts.values.gather(shown)}
        )
        largest = entries.sort("size", "value", descending=[True, False]).head(CATEGORIES_NAMED)
        parts: list[str] = []
        for at, value in zip(largest["at"], python_values(largest["value"]), strict=True):
            shares = float(synthetic[at]), float(real[at])
            words = " against ".join(percents(*shares))
            if not (parts or sentences):
                words = contrast(*shares, "values")
            parts.append(f"{quote(value)} ({words})")
            figures.append({"value": str(value), "real": shares[1], "synthetic": shares[0]})
        if rest := int(counts.weight[places].sum()) - len(parts):
            noun = "other" if parts else "rare or invented"
            others = np.setdiff1d(places, largest["at"].to_numpy())
            ours, theirs = (
                int(side[others] @ counts.weight[others])
                for side in (counts.synthetic, counts.real)
            )
            shares = ours / m, theirs / n
            words = " against ".join(percents(*shares))
            if not (parts or sentences):
                words = contrast(*shares, "values")
            together = "together " * (rest > 1)
            parts.append(
                f"{counted(rest, f'{noun} category', f'{noun} categories')} ({together}{words})"
            )
        where = "" if sentences or column is None else f" in {named(column)}"
        sentences += [f"{kind}{where}: {listed(parts)}."] * bool(parts)
    severity = max(excess, float(np.abs(change[telling]).max()))
    details = {"distance": 1 - counts.overlap(), "categories": figures}
    lost, thinned = (-change[kinds[kind]].sum() for kind in ("Lost", "Too rare"))
    cause = LOST if lost > thinned else SHARES
    return judged("warn", " ".join(sentences), severity, expected, cause, details=details)


async def _may_name(counts: AlignedCounts, places: Array, real: Field, context: Context) -> Array:
    """Mark the common categories, and the invented ones among some that give nothing away."""
    single = counts.weight == 1
    marks = await common_values(real, counts.values, counts.real * single, context.reveal) & single
    new = places[(counts.real[places] == 0) & single[places] & ~marks[places]]
    if len(new):
        entries = pl.DataFrame(
            {"at": new, "rows": counts.synthetic[new], "value": counts.values.gather(new)}
        )
        largest = entries.sort("rows", "value", descending=[True, False]).head(VALUES_EXAMINED)
        values, known = python_values(largest["value"]), await known_counts(real)
        alike = resemblances(values, known, 0.0)
        marks[largest["at"].to_numpy()] = await nameable(values, alike, real, known, context)
    return marks
