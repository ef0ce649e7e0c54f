"""Numbers and dates whose distribution has changed: as a whole, in a tail or at one value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import INDEPENDENT, Clusters, EntitySample
from synthcheck.checks.labels import unless_label
from synthcheck.checks.quality.regions import FINE_QUANTILES, RankGrid, Region, grid_ranks
from synthcheck.checks.redaction import position, shareable
from synthcheck.checks.score import Cause, Context, Fresh, Score, Undefined, judged, require_values
from synthcheck.checks.significance import (
    MATERIAL_SHARE,
    expected_ks,
    log_likelihood_ratio,
    no_difference,
)
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field
from synthcheck.metadata.model import CONTINUOUS
from synthcheck.results import Check
from synthcheck.results.plots import Plot, against
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.aligned import side_by_side
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.numeric.extent import is_residue, noise_around, noise_at_zero
from synthcheck.summaries.numeric.order import (
    KSStatistic,
    Ranks,
    ks_from_ranks,
    ks_statistic,
    order_statistics,
)
from synthcheck.summaries.numeric.steps import STEPS, CommonSteps, IsUnrounded
from synthcheck.summaries.rows.violations import CountViolations
from synthcheck.wording import contrast, named

SHAPE = Cause(
    "Numbers or dates with another distribution",
    "Model the column by its observed quantiles instead of a standard curve, or train longer.",
)

SPIKES = Cause(
    "Single values that are too common or too rare",
    "Have the generator treat much-repeated values, such as 0, as cases of their own, and fill "
    "in no gaps.",
)
COARSER = Cause(
    "Numbers that have lost precision",
    "Have the generator keep the real decimals, and check that no later step rounds the numbers "
    "or stores them as integers.",
)
BUNCHED = "The values are bunched, as if rounded"
MOSTLY_ROUND = 0.9
TAILS = Cause(
    "Extremes that are cut off or inflated",
    "Turn off any clipping or removal of outliers, or model the column by its observed quantiles.",
)


class KSComplement(ColumnCheck):
    question = "Are the numbers or dates spread like the real ones?"
    picture = "distribution"
    group = Group.COLUMN_SHAPES
    cause = SHAPE
    sdtypes = CONTINUOUS

    async def measure(self) -> Score:
        real, synthetic = await self.column.read()
        if not self.scope.thorough:
            return await ks_complement(real, synthetic)
        # The grid that explains the score is counted in the same passes.
        measuring = ks_complement(real, synthetic, clusters=self.clusters)
        return unless_label(self, (await both(measuring, _prepare(real, synthetic)))[0])

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        return region_plots(check, "values that are")


def region_plots(check: Check, counted: str) -> Iterator[Plot]:
    """Draw each side's share in the part of the distribution that a finding names."""
    match check.details:
        case {"real": real, "synthetic": synthetic}:
            where, gist = check.details.get("where"), against(synthetic, real)
            caption = f"Share of {counted} {where or 'in the part that differs'}"
            if where:
                gist = f"{where} in {against(synthetic, real, of=counted.split()[0])}"
            yield Plot.of_share(caption, real, synthetic, gist)


async def ks_complement(
    real: Field, synthetic: Field, *, clusters: Clusters = INDEPENDENT
) -> Score:
    """Score one minus the two-sample Kolmogorov-Smirnov statistic."""
    before, after = await gather(map(CountNulls, (real, synthetic)))
    n, m, sizes = before.values, after.values, (before.values, before.rows, after.rows)

    async def usual(other: Field, size: float) -> float:
        grid, marks = await both(_grid(real, other), grid_marks(real))
        own = np.isin(grid.points, marks)  # So that a generator cannot move what is expected.
        effect = await clusters.effect(real, ordered=True)
        return expected_ks(
            grid.through[0, own] / n, grid.below[0, own] / n, n / effect, size / effect
        )

    async def fresh() -> Fresh | None:
        if not after.rows:
            return None
        expected = 1 - await usual(real, significance.fresh_values(*sizes))
        empty = significance.chance_empty(*sizes, await clusters.missing_effect(real))
        return Fresh(expected, 0.0 if after.invalid else empty)

    require_values(n, m, fresh=fresh)
    ks = await ks_statistic(real, synthetic)

    async def explain(context: Context) -> Check:
        grid, chance = await both(_grid(real, synthetic), usual(synthetic, m))
        subject, fields = named(real.name), (real, synthetic)
        check = await _judge(
            ks, chance, grid, subject, "values", context, fields, await clusters.sample()
        )
        if (size := significance.fresh_values(*sizes)) == m:
            return check
        return replace(check, expected=1 - await usual(synthetic, size))

    return Score(1 - ks.size, explain=explain)


async def _prepare(real: Field, synthetic: Field) -> None:
    with suppress(Undefined):  # The score says why.
        await _grid(real, synthetic)


@shared
async def grid_marks(field: Field) -> Array:
    """Give a column's values at the ranks of the grid, and each one that many rows hold."""
    n = (await CountNulls(field)).values
    coarse, fine = grid_ranks(n), grid_ranks(n, 2 * FINE_QUANTILES)
    values = np.array(await order_statistics(field, fine))
    is_tied = np.r_[values[1:] == values[:-1], False]
    return np.asarray(values[is_tied | np.isin(fine, coarse)])


@shared
async def _grid(real: Field, synthetic: Field) -> RankGrid:
    sides = real, synthetic
    counts, shape = await both(gather(map(CountNulls, sides)), Dtype(real))
    require_values(counts[0].values, counts[1].values)
    marks = await gather(map(grid_marks, sides))
    points, zero = np.unique(np.concatenate(marks)), 0.0
    if points.dtype.kind == "f":
        near = noise_at_zero(*points[np.isfinite(points)].tolist())
        tiny = np.abs(points) <= near
        if points[tiny].any() and is_residue(points[tiny]).all():
            points, zero = np.unique(np.where(tiny, 0.0, points)), near

    async def rank_of(points: Array) -> Array:
        slack = noise_around(points, zero)
        with np.errstate(over="ignore"):
            lows, highs = points - slack, points + slack
        return np.array(await gather(Ranks(field, lows, highs) for field in sides))

    return RankGrid(points, await rank_of(points), rank_of, shape.values.dtype, real)


def compare_sizes(real: ValueCounts, synthetic: ValueCounts, subject: str, noun: str) -> Score:
    """Give the KSComplement of two counted sets of group sizes. `noun` names the groups."""
    require_values(real.rows, synthetic.rows)
    counts = side_by_side(real, synthetic)
    sizes = counts.values.to_numpy()
    through = np.array([counts.real, counts.synthetic]).cumsum(axis=1)
    ks = ks_from_ranks(sizes, through)

    async def rank_of(points: Array) -> Array:
        places = [sizes.searchsorted(points, "left"), sizes.searchsorted(points, "right")]
        return np.pad(through, ((0, 0), (1, 0)))[:, np.array(places)]

    async def explain(context: Context) -> Check:
        points = np.unique(
            [size for s in (real, synthetic) for size in s.at_ranks(grid_ranks(s.rows))]
        )
        grid = RankGrid(points, await rank_of(points), rank_of, pl.Int64())
        usual = expected_ks(
            through[0] / grid.n, (through[0] - counts.real) / grid.n, grid.n, grid.m
        )
        return await _judge(ks, usual, grid, subject, noun, context)

    return Score(1 - ks.size, explain=explain)


async def _judge(
    ks: KSStatistic,
    usual: float,
    grid: RankGrid,
    subject: str,
    noun: str,
    context: Context,
    fields: tuple[Field, Field] | None = None,
    sample: EntitySample | None = None,
) -> Check:
    """Test the whole distribution and its regions, and describe the plainest difference.

    `usual` is the KS statistic that chance alone would give. Group sizes have no `fields`.
    """
    n, m, alpha = grid.n, grid.m, context.alpha / 2
    effect = float(grid.effects([None], [ks.at], sample).max())
    if sample is not None and fields is not None:
        effect = max(effect, sample.of_order(fields[0]))
    overall = ks.size > significance.dkw_margin(n, m, alpha / 2, effect)
    values, tails, stretches = (f(alpha, sample) for f in (grid.values, grid.tails, grid.stretches))
    if overall and ks.size - usual >= MATERIAL_SHARE:
        evidence = float(
            log_likelihood_ratio(np.array(ks.real * n), np.array(ks.synthetic * m), n, m)
        )
        tails.append(Region(ks.at, None, 1 - ks.real, 1 - ks.synthetic, evidence / effect))
    if not (values or tails or stretches):
        return no_difference(1 - usual, overall or grid.beyond_chance)
    lead, region, cause = _plainest(grid, values, tails, stretches, ks)
    region, place = await grid.describe(region, context.reveal)
    severity = max(ks.size - usual, abs(region.change))
    if lead == BUNCHED and fields and (rounding := await _rounding(*fields, grid)):
        lead, place, share = rounding
        message = f"{lead}: {subject} is {place} in {contrast(1, share, noun)}."
        figures = {"distance": ks.size, "real": share, "synthetic": 1.0, "where": place}
        return judged("warn", message, severity, 1 - usual, COARSER, details=figures)
    if place is None and region.is_value and region.low is not None:
        place = await _invented(region.low, grid, fields, context)
    details: dict[str, Any] = {
        "distance": ks.size,
        "real": region.real,
        "synthetic": region.synthetic,
    }
    shares = contrast(region.synthetic, region.real, noun)
    if place is None:
        message = f"{lead}: {grid.locate(region, subject)} has {shares}."
    else:
        message = f"{lead}: {subject} is {place} in {shares}."
        ends = {"low": region.low, "high": region.high}
        details |= {"where": place} | {
            end: None if at is None else position(at, grid.dtype) for end, at in ends.items()
        }
    return judged("warn", message, severity, 1 - usual, cause, details=details)


async def _rounding(real: Field, synthetic: Field, grid: RankGrid) -> tuple[str, str, float] | None:
    """Word a step that all synthetic values keep to, and give the share of real ones that do."""
    if grid.dtype == pl.Datetime:
        return None
    whole = (await Dtype(synthetic)).values.dtype.is_integer()
    found = await CommonSteps(synthetic, tuple(s for s in STEPS if s.denominator == 1 or not whole))
    if found is None:
        return None
    step = found.steps[0]
    share = 1 - await CountViolations(IsUnrounded(real, step)) / grid.n
    if share > MOSTLY_ROUND:
        return None
    if step == 1:
        return "The values are bunched, as if their decimals were dropped", "a whole number", share
    return BUNCHED, f"a multiple of {float(step):,.12g}", share


async def _invented(
    at: float, grid: RankGrid, fields: tuple[Field, Field] | None, context: Context
) -> str | None:
    """Write a number that is far from every real one, unless it is a rare cell elsewhere."""
    if not await grid.is_isolated(at):
        return None
    if fields is not None:
        value = int(at) if float(at).is_integer() else at
        nothing = ValueCounts(pl.Series(dtype=pl.Float64), np.zeros(0, np.int64))
        if not (await shareable([value], fields[0], nothing, context.private))[0]:
            return None
    return position(at, grid.dtype)


def _plainest(
    grid: RankGrid,
    values: list[Region],
    tails: list[Region],
    stretches: list[Region],
    ks: KSStatistic,
) -> tuple[str, Region, Cause]:
    """Choose what a person would say first, and the region that shows it."""
    evidence = attrgetter("evidence")
    clearest, tail = (
        max((*tails, *stretches, *values), key=evidence),
        max(tails, key=evidence, default=None),
    )
    if values and values[0].synthetic == 1:
        return "Every synthetic value is the same", values[0], SPIKES
    if tail and not tail.synthetic and tail.real < 0.25 and tail.evidence >= clearest.evidence / 2:
        return f"The {'lowest' if tail.low is None else 'highest'} values are cut off", tail, TAILS
    if values and (lead := _spikes(values, tail, ks)):
        return lead, values[0], SPIKES
    if tail is None or (clearest in stretches and clearest.evidence > 3 * tail.evidence):
        return (
            f"Part of the range is too {'full' if clearest.change > 0 else 'empty'}",
            clearest,
            SHAPE,
        )
    other = next((each for each in tails if (each.low is None) != (tail.low is None)), None)
    if other and other.change * tail.change > 0 and other.evidence > tail.evidence / 5:
        return f"The values vary too {'much' if tail.change > 0 else 'little'}", tail, SHAPE
    end = (("low", "high"), ("early", "late"))[grid.dtype == pl.Datetime][tail.high is None]
    extreme = max(tail.real, tail.synthetic) < 0.1
    lead = f"Too {'many' if tail.change > 0 else 'few'} values are {'very ' * extreme}{end}"
    return lead, tail, TAILS if extreme else SHAPE


def _spikes(values: list[Region], tail: Region | None, ks: KSStatistic) -> str | None:
    """Word a change in the shares of single values, unless it is only the trace of a shift."""
    first = values[0]
    along = [value for value in values if value.change * first.change > 0]
    moved, back = (abs(sum(v.change for v in some)) for some in (along, set(values) - set(along)))
    if moved > 3 * back and moved > ks.size and along[2:]:
        return BUNCHED if first.change > 0 else "Common values are smeared out"
    if tail is None or (first.evidence >= tail.evidence / 2 and abs(first.change) >= ks.size / 2):
        return f"One value is too {'common' if first.change > 0 else 'rare'}"
    return None
