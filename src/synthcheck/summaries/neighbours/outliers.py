"""The rows that are least like the usual real row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.columns.coding import encode_together
from synthcheck.columns.column import Array, finite_floats, look_up
from synthcheck.columns.table import Batch, Fields
from synthcheck.summaries.counts.values import coded
from synthcheck.summaries.rows.chosen import Choice, lowest
from synthcheck.summaries.rows.distinct import Rows


@dataclass(frozen=True, eq=False)
class Unusual(Choice):
    """Ranks rows by their likelihood under independent columns, fitted to a real `sample`.

    Numbers and dates follow a Laplace distribution, and categories their shares.
    """

    sample: Rows
    continuous: Sequence[bool]

    def rank(self, batch: Batch, fields: Fields, size: int) -> tuple[Array, Array]:
        ranks = np.zeros(len(batch.column(fields[0])))
        for field, known, continuous in zip(
            fields, self.sample.columns, self.continuous, strict=True
        ):
            if continuous:
                column = batch.column(field)
                ranks -= column.spread(_of_numbers(column.values, known))
            else:
                values, codes = coded(batch, field)
                ranks -= look_up(_of_categories(values, known), codes)
        rows = lowest(ranks, size)
        return rows, ranks[rows]


def _of_numbers(values: pl.Series, sample: pl.Series) -> Array:
    known = finite_floats(sample)
    present = known[~np.isnan(known)]
    centre = np.median(present) if len(present) else 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        spread = np.abs(present - centre).mean() if len(present) else 0.0
        surprise = np.abs(finite_floats(values) - centre) / (spread or 1.0)
    surprise[~np.isfinite(surprise)] = -np.log((len(known) - len(present) + 1) / (len(known) + 1))
    return np.asarray(surprise)


def _of_categories(values: pl.Series, sample: pl.Series) -> Array:
    levels, (codes, known) = encode_together([values, sample])
    shares = (np.bincount(known, minlength=len(levels)) + 0.5) / (len(known) + 1)
    return np.asarray(-np.log(shares).take(codes))
