"""The samples that all attacks on a table share, coded for searching in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from synthcheck.checks.privacy.base import read_sides
from synthcheck.checks.score import Undefined, require_values
from synthcheck.columns.coding import encode_together
from synthcheck.columns.column import Array, to_floats
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.neighbours.distances import Pairs, closest_pairs
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.rows.sample import SeededSample
from synthcheck.wording import counted

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 100_000, 10_000, 2_000_000
"""The size of each side's sample. A wide table gives fewer rows."""
TARGETS = 2000


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column of the training, holdout and synthetic samples, end to end.

    Attributes:
        levels: Its distinct values in order, after a missing one.
        codes: Each row's place in `levels`.
        real_rows: How many of the rows are training or holdout rows.
    """

    column: MatchedColumn
    levels: pl.Series
    codes: Array
    real_rows: int

    @classmethod
    def of(cls, column: MatchedColumn, sides: list[pl.Series]) -> Attribute:
        """Code the three sides by rank, which no container or order changes."""
        found, codes = encode_together(sides)
        if found.dtype == pl.Null:
            found = found.cast(pl.Int8)
        ranks = found.rank("dense").fill_null(0).to_numpy().astype(np.int32)
        levels = pl.concat([found.clear(1), found.drop_nulls().unique().sort()])
        return cls(column, levels, ranks[np.concatenate(codes)], len(sides[0]) + len(sides[1]))

    @property
    def name(self) -> str:
        """The column's name."""
        return str(self.column.name)

    @cached_property
    def real_counts(self) -> Array:
        """The training and holdout rows at each level."""
        return np.bincount(self.codes[: self.real_rows], minlength=len(self.levels))

    @cached_property
    def entropy(self) -> float:
        """How much a real value tells about its row."""
        shares = self.real_counts[self.real_counts > 0] / self.real_rows
        return round(float(-(shares * np.log(shares)).sum()), 9)

    @cached_property
    def numbers(self) -> Array:
        """The levels of a continuous column, as floats."""
        return to_floats(self.levels.to_physical())

    @cached_property
    def extent(self) -> Range | None:
        """The finite real range, or None if values are only ever equal or unequal."""
        if not self.column.spec.continuous or self.levels.dtype == pl.String:
            return None
        seen = self.numbers[(self.real_counts > 0) & np.isfinite(self.numbers)]
        low, high = (float(seen[0]), float(seen[-1])) if len(seen) else (0.0, 0.0)
        return Range(low, high) if 0 < high - low < np.inf else None

    def binned(self, bins: int) -> Array:
        """Give each row's quantile bin among the real rows, or its code if it is a category."""
        if self.extent is None:
            return self.codes
        counts = self.real_counts[1:]
        middles = (counts.cumsum() - counts / 2) / counts.sum()
        return np.r_[0, 1 + (middles * bins).astype(np.int64).clip(max=bins - 1)][self.codes]

    def searchable(self, rows: Array) -> pl.Series:
        """Give some rows for a search. Numbers are clipped, so that an outlier shrinks no gap."""
        if self.extent is None:
            return pl.Series(self.codes[rows])
        return pl.Series(self.numbers[self.codes[rows]].clip(self.extent.low, self.extent.high))


def combine(columns: Iterable[Array]) -> Array:
    """Number the distinct combinations of some columns of codes, from 0 and in their order."""
    first, *others = columns
    keys = first.astype(np.int64)
    for codes in others:
        if int(keys.max()) >= 2**62 // (size := int(codes.max()) + 1):
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + codes
    if keys.max() < 4 * len(keys):
        return ((np.bincount(keys) > 0).cumsum() - 1)[keys]
    return np.unique(keys, return_inverse=True)[1]


class Search:
    """Finds the nearest of some reference rows. Equal ones are pooled into `groups`."""

    def __init__(self, attributes: Sequence[Attribute], reference: Array) -> None:
        self._attributes = attributes
        self.groups = combine(each.codes[reference] for each in attributes)
        self.sizes = np.bincount(self.groups)
        self._examples = np.empty(len(self.sizes), np.int64)
        self._examples[self.groups] = reference

    def pairs(self, rows: Array, among: slice = slice(None)) -> Iterator[Pairs]:
        """Pair each row with its nearest groups, by their places `among` those searched."""
        return closest_pairs(
            [each.searchable(rows) for each in self._attributes],
            [each.searchable(self._examples[among]) for each in self._attributes],
            [each.extent for each in self._attributes],
        )

    def distances(self, rows: Array) -> Array:
        """Give each row's distance to its nearest group."""
        found = np.empty(len(rows))
        for pairs in self.pairs(rows):
            found[pairs.query] = pairs.distance
        return found


@dataclass(frozen=True, eq=False)
class Study:
    """Samples of `n` training, `h` holdout and `m` synthetic rows, each in a random order.

    Attributes:
        owners: The keys that say which parent or entity a row belongs to.
        totals: The rows of the three whole tables.
        entities: A number for each row, equal for those of one entity, if chance is judged so.
    """

    attributes: dict[MatchedColumn, Attribute]
    owners: list[Attribute]
    n: int
    h: int
    m: int
    totals: tuple[int, ...]
    entities: Array | None

    def of(self, columns: Iterable[MatchedColumn]) -> list[Attribute]:
        """Give some columns in the order of their names."""
        return sorted((self.attributes[column] for column in columns), key=lambda a: a.name)

    def first(self, training: int, control: int) -> Array:
        """Give the first so many training rows, and then the first so many holdout rows."""
        return np.r_[:training, self.n : self.n + control]

    @property
    def targets(self) -> Array:
        """The training and holdout rows that a search is made for."""
        return self.first(min(self.n, TARGETS), min(self.h, TARGETS))

    @property
    def synthetic(self) -> Array:
        """The synthetic rows."""
        return np.arange(self.m) + self.n + self.h

    def split(self, values: Array) -> tuple[Array, Array]:
        """Divide a figure for each target into those of the training and the holdout rows."""
        return values[: min(self.n, TARGETS)], values[min(self.n, TARGETS) :]

    @property
    def coverage(self) -> float:
        """The share of a full leak that the synthetic sample would still hold."""
        return min(1.0, self.m / min(self.totals[0], self.totals[2]))

    def sampling(self, training: int, control: int) -> str:
        """Say which sides were sampled, if so many training and holdout rows were tried."""
        sides = zip(
            (training, control, self.m),
            self.totals,
            ("training row", "holdout row", "synthetic row"),
            strict=True,
        )
        parts = [f"{k:,} of the {counted(total, noun)}" for k, total, noun in sides if k < total]
        if not parts:
            return ""
        caveat = " The risk from all synthetic rows may be higher." * (self.m < self.totals[2])
        return f" A seeded sample was used: {', '.join(parts)}.{caveat}"


@shared
async def study_of(
    columns: tuple[MatchedColumn, ...],
    owners: tuple[MatchedColumn, ...],
    key: tuple[MatchedColumn, ...],
) -> Study:
    """Sample the three sides of some columns. `key` is that of the entity, if any."""
    every = list(dict.fromkeys((*columns, *owners, *key)))
    fields = await read_sides(every)
    if len(fields) < 3:
        raise Undefined("real", "The holdout has no rows.")
    sides = fields[0], fields[2], fields[1]
    size = min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // len(every)))
    # With one seed, equal rows would be drawn together, and chance matches would favour one side.
    totals, samples = await both(
        gather(height(side[0].table) for side in sides),
        gather(SeededSample(side, size, seed) for seed, side in enumerate(sides)),
    )
    require_values(totals[0], totals[2])
    attributes = {
        column: Attribute.of(column, [sample.columns[place] for sample in samples])
        for place, column in enumerate(every)
    }
    n, h, m = map(len, samples)
    entities = _entities([attributes[column].codes for column in key], (n, h, m)) if key else None
    by_owner = [attributes[column] for column in owners]
    return Study(attributes, by_owner, n, h, m, tuple(totals), entities)


def _entities(key: list[Array], sizes: tuple[int, int, int]) -> Array:
    """Number the entities. An equal key joins no two sides, and a blank one no two rows."""
    blank = ~np.any(key, axis=0)
    return combine([np.repeat(np.arange(3), sizes), *key, blank.cumsum() * blank])
