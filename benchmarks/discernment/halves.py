"""A table split at random in two, and its columns sorted into the kinds that defects ask for."""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from benchmarks.discernment import tables

# Numbers that name a person or a place have no tail or spread that anyone would miss.
CODE_NAME = re.compile(r"(id|nr|code|fips|puma|student|flight|household)$", re.IGNORECASE)


def generator(*key):
    """Give random numbers that depend on the key alone, not on what else is run."""
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def split(name, seed, most_columns=None):
    """Split a table into random halves, keeping a random choice of columns if it has too many."""
    table, rng = tables.load(name), generator(name, seed)
    table = table.iloc[rng.permutation(len(table))]
    if most_columns:
        table = table.iloc[:, np.sort(rng.permutation(table.shape[1])[:most_columns])]
    return Halves.of(table)


def is_whole(values):
    return bool((values.dropna() % 1 == 0).all())


@dataclass(frozen=True)
class Halves:
    """Two samples of one table. Defects are planted in copies of `fresh`."""

    real: pd.DataFrame
    fresh: pd.DataFrame

    @classmethod
    def of(cls, table):
        middle = len(table) // 2
        parts = table.iloc[:middle], table.iloc[middle:]
        return cls(*(part.reset_index(drop=True) for part in parts))

    @cached_property
    def both(self):
        return pd.concat([self.real, self.fresh], ignore_index=True)

    @cached_property
    def distinct(self):
        """The number of values of each column that is at least half filled, but for row labels."""
        filled = self.both.loc[:, self.both.notna().mean() >= 0.5]
        return filled.drop(columns="rownames", errors="ignore").nunique().to_dict()

    @cached_property
    def varied(self):
        """Columns in which at least a tenth of the values differ from the commonest."""
        return [c for c in self.distinct if self.real[c].value_counts(normalize=True).max() <= 0.9]

    @cached_property
    def numbers(self):
        """Numeric columns of 20 values or more, but for those that look like keys or codes."""
        return [
            column
            for column in self.both.select_dtypes("number")
            if self.distinct.get(column, 0) >= 20
            and not CODE_NAME.search(column)
            and not (self.distinct[column] > 0.9 * len(self.both) and is_whole(self.both[column]))
        ]

    @cached_property
    def measures(self):
        """Numbers that no single value dominates."""
        return [c for c in self.numbers if self.real[c].value_counts(normalize=True).max() <= 0.3]

    @cached_property
    def amounts(self):
        """Numbers that are never negative."""
        return [column for column in self.numbers if self.both[column].min() >= 0]

    @cached_property
    def labels(self):
        """Text columns of 2 to 60 values, each with a letter in it."""
        return [
            column
            for column in self.both.select_dtypes(exclude=["number", "bool"])
            if 2 <= self.distinct.get(column, 0) <= 60
            and all(
                isinstance(value, str) and any(map(str.isalpha, value))
                for value in self.both[column].dropna().unique()
            )
        ]

    @cached_property
    def categories(self):
        """Labels, and other columns of 2 to 10 values."""
        return [c for c, count in self.distinct.items() if c in self.labels or 2 <= count <= 10]

    @cached_property
    def flags(self):
        """Columns of two values, each with its rarer value."""
        columns = (column for column, count in self.distinct.items() if count == 2)
        return [(column, self.both[column].value_counts().index[-1]) for column in columns]

    @cached_property
    def classes(self):
        """Each value of each category column, with its rows in the half that has fewer."""
        found = []
        for column in self.categories:
            real, fresh = self.real[column].value_counts(), self.fresh[column].value_counts()
            found += [(column, value, min(n, fresh.get(value, 0))) for value, n in real.items()]
        return found

    @cached_property
    def correlations(self):
        """Rank correlations of the numbers, and of the two-valued columns read as 0 and 1."""
        table = self.real[self.numbers].copy()
        for column, rarer in self.flags:
            table[column] = (self.real[column] == rarer).where(self.real[column].notna()) * 1.0
        return table.astype(float).rank().corr(min_periods=200)

    def related(self, least):
        """List the pairs of measures whose rank correlation is at least this strong."""
        pairs = permutations(self.measures, 2)
        return [(a, b) for a, b in pairs if abs(self.correlations.at[a, b]) >= least]

    def dependence(self, column):
        """Give the column's strongest rank correlation with another."""
        return self.correlations[column].drop(column).abs().max()

    @cached_property
    def unique_share(self):
        """The share of rows that have no twin."""
        return 1 - self.both.duplicated(keep=False).mean()
