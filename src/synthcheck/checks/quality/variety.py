"""What the checks of variety share: their subjects, and how repeats are compared."""

import math
from dataclasses import dataclass, replace

import numpy as np

from synthcheck.checks.base import ColumnCheck, Group, Scope
from synthcheck.checks.clusters import Clusters
from synthcheck.checks.significance import log_likelihood_ratio, normal_margin
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.metadata import ColumnSpec, Name
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.counts.values import FewCounts, known_counts
from synthcheck.summaries.keys.entities import rarely_held
from synthcheck.summaries.numeric.extent import Extent, Range
from synthcheck.summaries.rows.repeats import Spectrum, value_spectrum

SPIKE_RATIO = 3
"""The commonest thing stands out if its share is so many times that of the commonest real one."""


def has_rows(table: MatchedTable) -> bool:
    """Tell whether both sides have the table, and rows in it. Other checks fail if not."""
    return bool(table.real_rows and table.synthetic_rows) and not table.absent


def is_compared(scope: Scope, column: MatchedColumn) -> bool:
    """Tell whether the metadata lists a column, and both sides have cells in it."""
    listed = column.name in scope.database.metadata.tables[column.table].columns
    return listed and not column.absent and has_rows(scope.database.tables[column.table])


def columns_in_keys(table: MatchedTable) -> set[Name]:
    """Give the columns of a table's own keys, composite ones included, and its sequence key."""
    names = {name for key in table.spec.keys for name in key}
    return names if table.spec.sequence_key is None else names | {table.spec.sequence_key}


def grouping_keys(scope: Scope, table: MatchedTable) -> list[tuple[Name, ...]]:
    """Give the keys that say which sequence or parent a row belongs to."""
    links = scope.database.metadata.relationships
    keys = [link.child_key for link in links if link.child == table.name]
    return keys if table.spec.sequence_key is None else [(table.spec.sequence_key,), *keys]


async def varies(field: Field, spec: ColumnSpec) -> bool:
    """Tell whether a column has two values that differ by more than rounding noise."""
    if spec.continuous:
        extent = await Extent(field)
        return not extent.empty and extent.high > Range(extent.low, extent.low).widened().high
    counts = await (known_counts(field) if spec.discrete else FewCounts(field, 2))
    return counts is None or len(counts.present().counts) > 1


class VarietyCheck(ColumnCheck):
    """A check of a column that leaves the quality score alone."""

    group = Group.VARIETY
    scored = False

    async def applies(self) -> bool:
        return is_compared(self.scope, self.column)


class TextCheck(VarietyCheck):
    """A check of ids, free text and personal identifiers that have values on both sides."""

    @property
    def is_key(self) -> bool:
        """Whether the column is part of a key of its own table, or of a foreign key."""
        references = self.scope.database.metadata.references(self.table.name)
        return self.column.name in columns_in_keys(self.table) | references

    async def applies(self) -> bool:
        if self.spec.statistical or not await super().applies():
            return False
        fields = await self.column.read()
        kind, cells = await both(kind_of(fields[0]), gather(map(CountNulls, fields)))
        return kind in ("text", "mixed", "number") and all(side.values for side in cells)

    async def independent(self, n: int, m: int) -> tuple[int, int]:
        """Give the sizes of two samples for a test: a value that an entity repeats counts once."""
        if not grouping_keys(self.scope, self.table):
            return n, m
        real = await value_spectrum((await self.column.read())[0])
        return real.distinct, math.ceil(m * real.distinct / n)


@dataclass(frozen=True)
class Repeats:
    """How often rows or values repeat on each side.

    Fresh rows drawn one by one repeat more in a larger sample. Rows that come in `clusters`, such
    as the visits of one patient, may instead repeat at one rate in any sample, and either is fair.
    `between` is the variance that entities add to the number of different things, and `effect` is
    the design effect on the share of one thing.
    """

    real: Spectrum
    synthetic: Spectrum
    clusters: bool
    between: float = 0.0
    effect: float = 1.0

    async def by_entity(self, fields: Fields, clusters: Clusters) -> Repeats:
        """Allow for entities that each bring things of their own, and repeat them.

        By Efron and Stein, the variance is at most the sum of the squared numbers of such things.
        """
        keys, sample = await both(clusters.keys(), clusters.sample())
        repeats = self.real.rows - self.real.distinct
        if keys is None or sample is None or not repeats:
            return self
        rare = await rarely_held(fields, keys[0])
        each = max(sample.length * rare.once / self.real.rows, 1)
        between = min(rare.once, rare.once_rows - rare.once + rare.twice) * each
        return replace(self, between=between, effect=sample.of_rows(fields))

    @property
    def count(self) -> int:
        """The synthetic rows that repeat an earlier one."""
        return self.synthetic.rows - self.synthetic.distinct

    @property
    def expected_distinct(self) -> tuple[int, int]:
        """The fewest and the most different things that the real side predicts at this size."""
        size = self.synthetic.rows
        ends = [self.real.distinct_in(size)]
        ends += [self.real.distinct * size / self.real.rows] * self.clusters
        return max(round(min(ends)), 1), max(round(max(ends)), 1)

    @property
    def expected(self) -> int:
        """The most repeats that the real side predicts at this size."""
        return self.synthetic.rows - self.expected_distinct[0]

    @property
    def kept(self) -> float:
        """The different things, as a share of the fewest that are predicted."""
        return self.synthetic.distinct / self.expected_distinct[0]

    @property
    def details(self) -> dict[str, int]:
        """The figures, as plain data."""
        return {
            "rows": self.synthetic.rows,
            "distinct": self.synthetic.distinct,
            "repeats": self.count,
            "expected_repeats": self.expected,
            "commonest": self.synthetic.commonest,
            "real_rows": self.real.rows,
            "real_distinct": self.real.distinct,
            "real_commonest": self.real.commonest,
        }

    def direction(self, alpha: float) -> int:
        """Give 1 if the synthetic side repeats more beyond chance, -1 if less, and otherwise 0.

        Both sides are rarefied to the smaller size. The number of different things in a sample
        varies no more than a binomial count of those that it holds once.
        """
        size, larger = sorted((self.real.rows, self.synthetic.rows))
        real, real_single = self.real.rarefied(size)
        synthetic, synthetic_single = self.synthetic.rarefied(size)
        single = (real_single + synthetic_single) / 2
        between = self.between * size / self.real.rows
        variance = (single * (1 - single / size) + 1 + between) * (1 + size / larger)
        margin = normal_margin(variance, alpha) - math.log(alpha) / 3
        return (real - synthetic > margin) - (synthetic - real > margin)

    def has_spike(self, least_share: float, alpha: float) -> bool:
        """Tell whether one thing has so large a share, and far more than any real one could."""
        n, m = self.real.rows, self.synthetic.rows
        real, synthetic = self.real.commonest, self.synthetic.commonest
        # A smaller sample of clusters has clusters of the same size.
        usual = real * (max(m / n, 1) if self.clusters else m / n)
        if synthetic < max(least_share * m, SPIKE_RATIO * usual):
            return False
        ratio = log_likelihood_ratio(np.array(real), np.array(synthetic), n, m)
        return bool(ratio > self.effect * math.log(self.real.distinct / alpha))
