"""Design effects: how many rows count as one, where the rows of an entity are alike.

A test against chance divides its counts by the design effect, which is measured on the real data:
1 for a column that varies freely within a person, and a person's rows for one that never does.
The method is described in docs/findings.md.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.checks.entities import entity_keys
from synthcheck.columns.coding import encode, run_bounds
from synthcheck.columns.column import Array, Column, to_floats
from synthcheck.columns.table import Batch, Field, Fields, MemoryTable
from synthcheck.dataset.database import Database, read_columns
from synthcheck.summaries.base import both, shared
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.keys.entities import SomeEntities, Violators
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.pairs.axes import Axis, groups
from synthcheck.summaries.rows.equality import row_hashes
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.sample import SeededSample

SAMPLE_ROWS = 30_000
FEWEST_SAMPLED, MOST_SAMPLED = 500, 4000
"""The entities in the sample, if the table has so many. Long ones are thinned to fit."""
QUANTILES = 16
FEWEST_ALIKE = 20
"""With fewer entities, counting only them would let any new value of a constant column pass."""


@dataclass(frozen=True, eq=False)
class Effects:
    """The design effects of some groups of rows: of each by itself, and their mean by size."""

    own: Array
    typical: float

    @property
    def each(self) -> Array:
        """What to test by. A small group shows too little of itself to be taken for less."""
        return np.maximum(self.own, self.typical)


@dataclass(frozen=True, eq=False)
class Clustering:
    """The entity of each row in a sample, numbered from 0, from which design effects follow.

    By Kish's formula, an effect less 1 grows with the other rows that a row's entity has. `scale`
    is how many times more of those the whole table has than the sample.
    """

    entities: Array
    scale: float

    @cached_property
    def sizes(self) -> Array:
        """The rows of each entity."""
        return np.bincount(self.entities).astype(float)

    def where(self, mask: Array) -> Clustering:
        """Keep the marked rows."""
        return self if mask.all() else Clustering(self.entities[mask], self.scale)

    def effects(self, by_entity: Array, by_row: Array) -> Effects:
        """Compare the squares of centred scores that are first summed by entity, and the rows'."""
        # Centring on the sample's own mean takes away a part of the variance between entities.
        left = 1 - self.sizes @ self.sizes / max(len(self.entities), 1) ** 2
        if left <= 0 or by_row.sum() <= 1e-9:
            return Effects(np.ones(by_row.shape), 1.0)
        ratios = np.divide(by_entity / left, by_row, out=np.ones(by_row.shape), where=by_row > 1e-9)
        typical = float(by_entity.sum() / left / by_row.sum())
        own = np.maximum(1 + self.scale * (ratios - 1), 1)
        return Effects(own, max(1 + self.scale * (typical - 1), 1))

    def of_mean(self, scores: Array) -> float:
        """Give the design effect of the mean of a number for each row."""
        centred = scores - scores.sum() / max(len(scores), 1)
        sums = np.bincount(self.entities, centred)
        return self.effects(np.array([sums @ sums]), np.array([centred @ centred])).typical

    def counts(self, codes: Array, size: int) -> Array:
        """Count each entity's rows in each of `size` groups, given each row's group."""
        cells = np.bincount(self.entities * size + codes, minlength=len(self.sizes) * size)
        return cells.reshape(len(self.sizes), size)

    def of_counts(self, counts: Array) -> Effects:
        """Give the effects of groups that may overlap, given each entity's rows in each."""
        rows = counts.sum(axis=0)
        shares = rows / max(len(self.entities), 1)
        deviations = counts - self.sizes[:, None] * shares
        return self.effects(np.square(deviations).sum(axis=0), rows * (1 - shares))

    def of_groups(self, codes: Array, size: int = 0) -> Effects:
        """Give the effects of any number of separate groups, given each row's group."""
        cells = np.sort(codes.astype(np.int64) * len(self.sizes) + self.entities)
        bounds = np.flatnonzero(run_bounds(cells))
        held = np.diff(bounds).astype(float)
        group, entity = np.divmod(cells[bounds[:-1]], max(len(self.sizes), 1))
        rows, squares, products = (
            np.bincount(group, held * factor, size) for factor in (1, held, self.sizes[entity])
        )
        shares = rows / max(len(cells), 1)
        by_entity = squares - 2 * shares * products + shares**2 * (self.sizes @ self.sizes)
        return self.effects(by_entity, rows * (1 - shares))


class EntitySample:
    """The real rows of some entities, and the `sizes` of all entities."""

    def __init__(self, fields: Fields, columns: list[pl.Series], sizes: ValueCounts) -> None:
        entities = np.unique(columns[-1].to_numpy(), return_inverse=True)[1]
        self._table = MemoryTable([f.name for f in fields], columns.__getitem__, len(entities), "")
        self._places = {field.stored: place for place, field in enumerate(fields)}
        self._columns, self._batch = columns, Batch()
        lengths = sizes.values.to_numpy().astype(float)
        self.count, self.longest = sizes.rows, float(lengths.max())
        self.length = float(lengths**2 @ sizes.counts / (lengths @ sizes.counts))
        """The rows of an entity, averaged over rows: the effect of a column that never varies."""
        sampled = np.square(np.bincount(entities)).sum() / max(len(entities), 1)
        self.clustering = Clustering(entities, (self.length - 1) / (sampled - 1 or 1))

    def cells(self, field: Field) -> pl.Series:
        """Give a real column's cells."""
        return self._columns[self._places[field.stored]]

    def numbers(self, field: Field) -> Array:
        """Give a column of numbers or dates as floats, with NaN where it has no value."""
        return to_floats(self.cells(field).to_physical())

    def groups(self, axis: Axis) -> Array:
        """Give each row's group on a real axis."""
        own = self._table.field(self._places[axis.field.stored])
        return groups(self._batch, replace(axis, field=own)).astype(np.int64).clip(0, axis.size - 1)

    def of_values(self, field: Field) -> tuple[pl.Series, Effects]:
        """Give the values that a column has in the sample, and the effect of each."""
        cells = self.cells(field)
        values, codes = encode(cells.drop_nulls())
        present = self.clustering.where(cells.is_not_null().to_numpy())
        if len(values) == 1 and self.count >= FEWEST_ALIKE:
            # Nothing varies, so a value that fresh entities bring may fill all their rows.
            return values, Effects(np.ones(1), self.length)
        return values, present.of_groups(codes, len(values))

    def of_rows(self, fields: Fields) -> float:
        """Give the typical effect on the share of one combination of some columns' values."""
        hashes = row_hashes([Column(self.cells(field)) for field in fields])
        return self.clustering.of_groups(np.unique(hashes, return_inverse=True)[1]).typical

    def of_ranges(self, field: Field, lows: Array, highs: Array) -> Effects:
        """Give the effects of the values above each of `lows` and up to each of `highs`."""
        numbers = self.numbers(field)
        present = self.clustering.where(~np.isnan(numbers))
        edges = np.unique(np.r_[lows, highs])
        counts = present.counts(edges.searchsorted(numbers[~np.isnan(numbers)]), len(edges) + 1)
        through = counts.cumsum(axis=1)
        return present.of_counts(
            through[:, edges.searchsorted(highs)] - through[:, edges.searchsorted(lows)]
        )

    def of_order(self, field: Field) -> float:
        """Give the typical effect of a share of values up to some number."""
        numbers = self.numbers(field)
        ordered = np.sort(numbers[~np.isnan(numbers)])
        if not len(ordered):
            return 1.0
        cuts = ordered[np.arange(QUANTILES) * len(ordered) // QUANTILES]
        return self.of_ranges(field, np.full(QUANTILES, -np.inf), cuts).typical


@dataclass(frozen=True)
class Clusters:
    """The entities of a table's rows. Nothing is read until a check asks.

    Without a `database`, or if the table has no entity, rows are independent and every effect is 1.
    """

    database: Database | None = None
    table: str = ""

    async def keys(self) -> tuple[Fields, Fields] | None:
        """Give the real and the synthetic key of the entities."""
        return await entity_keys(self.database, self.table) if self.database else None

    async def sample(self) -> EntitySample | None:
        """Give the real rows that effects are measured on; None if rows are independent."""
        return await _table_sample(self) if self.database else None

    async def effect(self, field: Field, ordered: bool = False) -> float:
        """Give a real column's typical effect: on its values' shares, or on its quantiles."""
        sample = await self.sample()
        if sample is None:
            return 1.0
        return sample.of_order(field) if ordered else sample.of_values(field)[1].typical

    async def missing_effect(self, field: Field) -> float:
        """Give the effect on a real column's share of missing cells."""
        sample = await self.sample()
        if sample is None:
            return 1.0
        return sample.clustering.of_mean(sample.cells(field).is_null().to_numpy())

    async def violation_effect(self, test: RowTest, effect: float | None = None) -> float:
        """Give how many of the synthetic rows that fail a test count as one.

        The real data has no such rows to measure, so the entities that hold them are counted. Each
        counts once if the `effect` of their column is full, and for all its rows if that is 1. In
        between, and without an effect, it counts for little: oddities cluster more than the rest.
        """
        keys, sample = await both(self.keys(), self.sample())
        if keys is None or sample is None:
            return 1.0
        found = await Violators(test, keys[1])
        rows = found["rows"].to_numpy()
        alike = 0.5 if effect is None else math.sqrt(min((effect - 1) / (sample.length - 1), 1))
        counted = rows / (1 + (rows - 1) * alike * found["entity"].is_not_null().to_numpy())
        return min(float(rows.sum() / counted.sum()), sample.longest) if len(rows) else 1.0


INDEPENDENT = Clusters()


@shared
async def _table_sample(clusters: Clusters) -> EntitySample | None:
    if clusters.database is None or (keys := await clusters.keys()) is None:
        return None
    columns = clusters.database.tables[clusters.table].columns.values()
    real, _ = await read_columns(columns)
    return await entity_sample(keys[0], real)


@shared
async def entity_sample(key: Fields, fields: Fields) -> EntitySample | None:
    """Sample the fields of a real table by entity; None if no entity has two rows."""
    sizes = await GroupSizes(key)
    rows = int(sizes.values.to_numpy() @ sizes.counts)
    if rows == sizes.rows:
        return None
    share = max(min(SAMPLE_ROWS / rows, MOST_SAMPLED / sizes.rows), FEWEST_SAMPLED / sizes.rows)
    sample = await SeededSample(SomeEntities(key, fields, share).fields(), SAMPLE_ROWS)
    return EntitySample(fields, sample.columns, sizes)
