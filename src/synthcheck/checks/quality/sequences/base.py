"""What the quality checks of sequences share: comparing rates, and grouping a column's values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks.base import Group
from synthcheck.checks.redaction import common_values, may_show
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.sequences import FEWEST_SEQUENCES, SequenceCheck
from synthcheck.checks.significance import HALVED, log_likelihood_ratio, no_difference
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check
from synthcheck.results.charts import Bar, Grid
from synthcheck.summaries.base import both, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.numeric.order import Ranks
from synthcheck.summaries.pairs.axes import Bins, quantile_axes
from synthcheck.summaries.rows.lookups import ByValue
from synthcheck.summaries.sequences.sums import Sums
from synthcheck.wording import quote

LEAST_CHANGE = 0.05
"""A rate matters if it moves by this much, or if it or its opposite is about halved or doubled."""
MOST_CATEGORIES = 7
RANK_BINS = 20
LOST_MEMORY = Cause(
    "Rows that follow one another differently",
    "Use a generator for sequences, give it the sequence key and index, and keep each row with its "
    "own key and time afterwards.",
)


@dataclass(frozen=True)
class Difference:
    """A figure on both sides.

    Attributes:
        evidence: About minus the log of the chance of so large a difference, judged by sequence.
        weight: About the share of all rows that the figure is about.
        words: Writes the sentence, given the synthetic and the real figure.
    """

    name: str
    real: float
    synthetic: float
    evidence: float
    matters: bool
    weight: float
    words: Callable[[float, float], str]

    @property
    def size(self) -> float:
        """About the share of rows affected."""
        return min(abs(self.real - self.synthetic) * self.weight, 1.0)


def compare_rates(
    sides: Sequence[Sums],
    hits: Array,
    among: Array,
    name: str,
    words: Callable[[float, float], str],
    names_values: bool = True,
) -> list[Difference]:
    """Compare the share that some counts have among others. Both are masks over the figures.

    The counts are first divided by their design effect, as in Rao and Scott's test. That is the
    largest of each side's and of both together, so that one long sequence is never much evidence.
    If the sentence `names_values`, a rate that one to four real sequences give is left out.
    """
    real, synthetic = sides
    (a, n), (b, m) = ((int(side.totals @ hits), int(side.totals @ among)) for side in sides)
    held = [real.holders[cells].max(initial=0) for cells in (hits, among & ~hits)]
    if not (n and m) or (names_values and any(count and not may_show(count) for count in held)):
        return []

    def design_effect(products: Array, count: float, trials: float) -> float:
        rate = count / trials
        residual = hits - rate * among
        return float(residual @ products @ residual) / (count * (1 - rate)) if 0 < rate < 1 else 1.0

    effect = max(
        1.0,
        design_effect(real.products, a, n),
        design_effect(synthetic.products, b, m),
        design_effect(real.products + synthetic.products, a + b, n + m),
    )
    evidence = float(log_likelihood_ratio(np.array(a), np.array(b), n, m)) / effect
    low, high = sorted((a / n, b / m))
    matters = high - low >= LEAST_CHANGE or low < HALVED * high or 1 - high < HALVED * (1 - low)
    weight = float(n / real.totals.sum())
    return [Difference(name, a / n, b / m, evidence, matters, weight, words)]


class SequenceQuality(SequenceCheck):
    """Warns of the largest of some `differences` that is beyond chance and matters."""

    group = Group.SEQUENCES
    cause = LOST_MEMORY

    async def differences(self) -> list[Difference]:
        """Compare the sides."""
        raise NotImplementedError

    async def measure(self) -> Score:
        if not self.sequences.ordered:
            reason = "Rows have no order on Spark. Name a sequence_index in the metadata."
            raise Undefined("neither", reason)
        found = await self.differences()
        if not found:
            raise Undefined("neither", "The sequences have too few values to compare here.")
        size = max(each.size for each in found)
        return Score(round(1 - size, 9), explain=partial(_explain, found))

    @staticmethod
    def require_sequences(sides: Sequence[Sums], having: str) -> None:
        """Stop unless both sides have enough sequences to tell chance from a difference."""
        for side, sums in zip(("real", "synthetic"), sides, strict=True):
            if sums.sequences < FEWEST_SEQUENCES:
                reason = f"Fewer than {FEWEST_SEQUENCES} {side} sequences have {having}."
                raise Undefined("neither", reason)


async def _explain(found: Sequence[Difference], context: Context) -> Check:
    needed = math.log(len(found) / context.alpha)
    beyond = [each for each in found if each.evidence > needed]
    telling = [each for each in beyond if each.matters]
    if not telling:
        return no_difference(None, bool(beyond))
    worst = max(telling, key=lambda each: round(each.size, 9))
    real, synthetic = round(worst.real, 9), round(worst.synthetic, 9)
    details = {"measure": worst.name, "real": real, "synthetic": synthetic}
    return judged("warn", worst.words(synthetic, real), round(worst.size, 9), details=details)


@dataclass(frozen=True, eq=False)
class CategoryStates:
    """The states of a column on each side: missing, its commonest real values, and the rest."""

    sides: tuple[ByValue, ByValue]
    values: list[Any]

    @property
    def words(self) -> list[str]:
        """Each state, for a sentence."""
        return ["missing", *map(quote, self.values), "one of the rarer values"]

    @property
    def labels(self) -> list[str]:
        """Each state, for an axis."""
        return ["missing", *(quote(value).strip("'") for value in self.values), "all others"]


@shared
async def categories(column: MatchedColumn) -> CategoryStates:
    """Group a column by its commonest values, of those that may be named."""
    real, synthetic = await column.read()
    counts, values = await known_counts(real), pl.Series()
    if counts is not None:
        counts = counts.present().in_order()
        top = np.sort(np.argsort(-counts.counts, kind="stable")[:MOST_CATEGORIES])
        values = counts.values.gather(top)
        values = values.filter(await common_values(real, values, counts.counts[top]))
    return CategoryStates(
        (ByValue(real, values), ByValue(synthetic, values)), python_values(values)
    )


@dataclass(frozen=True, eq=False)
class Ranking:
    """Bins of a column on each side. `bounds` has the share of real values below each, and 1."""

    sides: tuple[Bins, Bins]
    bounds: Array

    @property
    def middles(self) -> Array:
        """The middle rank of each bin, from 0 to 1."""
        return np.asarray(self.bounds[:-1] + self.bounds[1:]) / 2


@shared
async def ranking(column: MatchedColumn, bins: int = RANK_BINS) -> Ranking:
    """Cut a column of numbers or dates into slices of the real values."""
    real, synthetic = await column.read()
    edges = (await quantile_axes(real, synthetic, bins))[0].edges  # type: ignore[union-attr]
    (below, _), cells = await both(Ranks(real, edges, edges), CountNulls(real))
    bounds = np.r_[0, below / max(cells.values, 1), 1]
    return Ranking((Bins(real, edges), Bins(synthetic, edges)), bounds)


def _shares(counts: Array, shown: Array | bool = True) -> Array:
    return np.round(counts * shown / max(counts.sum(), 1), 5)


def bars(labels: Sequence[str], counts: Sequence[Array], holders: Array, reveal: bool) -> list[Bar]:
    """Give each side's shares. A group that few real sequences hold reads as none."""
    real, synthetic = _shares(counts[0], may_show(holders, reveal)), _shares(counts[1])
    return [
        Bar(*bar)
        for bar in zip(labels, real.tolist(), synthetic.tolist(), strict=True)
        if any(bar[1:])
    ]


def step_grid(labels: Sequence[str], size: int, sides: Sequence[Sums], reveal: bool) -> Grid:
    """Draw the `Transitions` between the first of `size` states, without those that no step has."""
    tables = []
    for sums, shown in zip(sides, (may_show(sides[0].holders, reveal), True), strict=True):
        shares = _shares(sums.totals, shown)
        shares[-2] += shares[-1]
        tables.append(shares[:-1].reshape(size, size)[: len(labels), : len(labels)])
    used = np.flatnonzero(np.any(tables, axis=(0, 1)) | np.any(tables, axis=(0, 2)))
    names = [labels[at] for at in used.tolist()]
    return Grid(names, names, *(table[np.ix_(used, used)].tolist() for table in tables))
